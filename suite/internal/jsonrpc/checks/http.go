package checks

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	httpPage = "basic/transports/streamable-http"
	// foreignOrigin is only ever a header's value. The .invalid domain cannot be anyone's.
	foreignOrigin = "https://mcpconform-foreign.invalid"
	// glance is how long a stream that has no end is read.
	glance = 10 * time.Millisecond
)

var gets = ask(overHTTP(handshakes), "get", func(*conversation) request {
	return request{Step: "GET", Verb: http.MethodGet, Patience: glance, Malformed: true}
})

var getCheck = gets.Must("context.http.get", "A GET of the endpoint gets 405, or opens an event stream that does not begin with a response.",
	"The server MUST do one or the other, so that a client knows whether to listen. It MUST NOT send a response there, unless it resumes a stream.",
	judgeGet)

// withHeader is a conversation's plainest request, but for one header.
func withHeader(c *conversation, step, header, value string) request {
	return request{Step: step, Method: c.HarmlessMethod(), Header: map[string]string{header: value}, Malformed: true}
}

func httpChecks() []engine.Check {
	foreign := mistakes(overHTTP(conversations), "transport", func(c *conversation) []request {
		return one(withHeader(c, "foreign origin", "Origin", foreignOrigin))
	})
	versioned := overHTTP(handshakes).Where(func(c *conversation) bool { return c.Version.VersionHeader() }, "the server offers no handshake from 2025-06-18 on")
	wrongVersion := mistakes(versioned, "transport", func(c *conversation) []request {
		return one(withHeader(c, "unsupported version header", client.HeaderVersion, string(client.UnknownHandshake)))
	})
	notifications := engine.Merge(overHTTP(handshakes).Part(func(c *conversation) *call { return c.Initialized }),
		unknownNotification.Where(func(c *call) bool { return !c.Conversation.Shared() }, ""))
	replies := target.Everything().Select(func(s *engine.Step, server *client.Server) []*engine.Exchange {
		s.NotApplicable("the server sent no request over Streamable HTTP")
		return keep(s.Exchanges(), func(x *engine.Exchange) bool {
			return x.Asked().Nested && x.Request.Method == http.MethodPost && x.Whole() && !server.OldTransport
		})
	}).Beside(unusualIDs)
	streams := onTheWire().Where(func(c *call) bool {
		return !c.Conversation.Stateless() && !c.Conversation.Shared() && c.MediaType() == client.EventStream
	}, noEventIDs)
	olderClient := send(statelessOnly(overHTTP(stateless)), "transport", engine.Read, func(c *client.Client) []*call {
		const step = "verb of the handshake era"
		return c.SendAll(withHeader(c.Conversation, "invented session", client.HeaderSession, "mcpconform-invented"),
			request{Step: step, Subject: http.MethodGet, Verb: http.MethodGet, Patience: glance, Malformed: true},
			request{Step: step, Subject: http.MethodDelete, Verb: http.MethodDelete, Malformed: true})
	})
	inHandshakes := func(section string) engine.About {
		return engine.About{Page: "basic/transports#" + section, Until: lastHandshake}
	}

	return []engine.Check{
		foreign.Must("context.http.origin", "A request from a foreign Origin gets 403, or before 2025-11-25 any 4xx.",
			"The server MUST validate Origin, or any web page can reach it through DNS rebinding. "+
				"For a public HTTPS target it is a should, since its policy may allow every origin.",
			refused(For(func(c *call) Matcher {
				if c.Revision() < november2025 && c.Response != nil {
					return HaveStatus(BeInClass(4))
				}
				return haveStatus(http.StatusForbidden)
			}))).LevelBy(originLevel).With(page(httpPage + "#security-&-endpoint")),
		notifications.Must("context.http.notification-accepted", "A notification gets 202 with no body, or, if the server cannot accept it, an error status.",
			"Both are a MUST. No server can turn down notifications/initialized, which is part of the handshake.",
			expect(For(beAccepted))).After(notificationCheck).With(inHandshakes("sending-messages-to-the-server")),
		replies.Must("context.http.response-accepted", "The client's response to a request of the server's gets 202 with no body, or an error status.",
			"The server MUST do one or the other.",
			func(g *engine.G, x *engine.Exchange) {
				g.Expect(x).To(Or(HaveStatus(BeNumerically(">=", http.StatusBadRequest)), And(HaveStatus(http.StatusAccepted), Have("body", x.Body(), Described("no body", BeEmpty())))))
			}).With(inHandshakes("sending-messages-to-the-server")),
		getCheck.With(inHandshakes("listening-for-messages-from-the-server")),
		wrongVersion.Must("context.http.version-header", "After the handshake, a request with an unsupported MCP-Protocol-Version gets 400.",
			"From 2025-06-18 the server MUST refuse it.",
			refused(haveStatus(http.StatusBadRequest))).With(engine.About{From: june2025}).With(inHandshakes("protocol-version-header")),
		engine.All(streams).Must("context.http.event-ids", "No two events of a session have the same id.",
			"An id MUST be unique across the session's streams, since a client resumes from it.",
			judgeEventIDs).With(inHandshakes("resumability-and-redelivery")),
		unknownMethod.Where(inStatelessHTTP, "the server offers no stateless revision over HTTP").
			Must("context.http.unknown-method", "A stateless request for an unknown method gets 404 and the error -32601.",
				"Both are a MUST: together they tell a missing method from a missing endpoint.",
				expect(And(haveError(client.CodeMethodNotFound), haveStatus(http.StatusNotFound)))).
			With(engine.About{Page: httpPage + "#protocol-version-header", From: firstStateless}),
		olderClient.Should("context.http.stateless-only", "A server with no handshake answers GET and DELETE with 405, and ignores a session id.",
			"That is how it SHOULD meet the traffic of older clients.",
			expect(For(func(c *call) Matcher {
				if c.Ask.Verb != "" {
					return haveStatus(http.StatusMethodNotAllowed)
				}
				return AllOf(haveStatus(c.Conversation.Opening.Status()), HaveHeader(client.HeaderSession, Nothing))
			}))).With(engine.About{Page: httpPage + "#earlier-streamable-http-revisions", From: firstStateless}),
	}
}

func originLevel(s *engine.Session) reports.Level {
	if isPublicHTTPS(s.Target()) {
		return formerMust(s)
	}
	return reports.Must
}

// isPublicHTTPS goes by the URL alone, so that a replay agrees.
func isPublicHTTPS(target string) bool {
	address, err := url.Parse(target)
	if err != nil || address.Scheme != "https" {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	}
	return strings.Contains(host, ".") && !strings.HasSuffix(host, ".localhost")
}

func beAccepted(c *call) Matcher {
	accepted := And(haveStatus(http.StatusAccepted), Have("body", c.Body(), Described("no body", BeEmpty())))
	if c.Ask.Method == client.MethodInitialized {
		return accepted
	}
	return Or(HaveStatus(BeNumerically(">=", http.StatusBadRequest)), accepted)
}

func judgeGet(g *engine.G, c *call) {
	switch {
	case c.Response == nil && c.TimedOut():
		g.NotRun("GET got no headers in time; the server may be holding them back until its first event")
	case c.Response == nil:
		g.Expect(c).To(BeComplete())
	case c.OK():
		g.Expect(c).To(And(HaveMediaType(Noting(Equal(client.EventStream), "or the status 405")),
			respond("only requests and notifications", func(c *call) bool { return !c.Answered() })))
	default:
		g.Expect(c).To(HaveStatus(Noting(Equal(http.StatusMethodNotAllowed), "or an event stream")))
	}
}

const noEventIDs = "no event had an id"

func judgeEventIDs(g *engine.G, streams []*call) {
	type event struct {
		in *conversation
		id string
	}
	g.NotApplicable(noEventIDs)
	used := map[event]bool{}
	for _, c := range streams {
		for _, id := range c.EventIDs(g.Corrected(2)) {
			// A resumed stream may prime the client with the id that it came back with.
			fresh := !used[event{c.Conversation, id}] || id == c.Request.Header.Get(client.HeaderLastEvent)
			used[event{c.Conversation, id}] = true
			g.Expect(c).To(Have("event id", id, Provided(fresh, "one that the session has not used")))
		}
	}
}
