package checks

import (
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// releasePause is how long a server with room for one session gets to let go of the last.
const releasePause = time.Second

// initializations are some of the answers to initialize. One that turns a revision down and cannot be read holds up no check.
func initializations(wanted func(*call) bool, otherwise string) engine.Probe[*call] {
	return target.Select(func(_ *engine.Step, server *client.Server) []*call {
		return keep(server.Openings(), func(c *call) bool {
			return c.Ask.Method == client.MethodInitialize && (c.Usable() || c.Conversation.Judged)
		})
	}).Beside(conversations).Where(func(c *call) bool { return wanted(c) || !c.Usable() }, otherwise)
}

var (
	nextClient = target.Probes("next-client", engine.Read, func(s *engine.Step, server *client.Server) []*call {
		conversations.Results(s)
		return initializeAgain(s, server)
	}).In(phaseNextClient).Beside(handshakes)
	nextClientCheck = nextClient.Must("context.lifecycle.next-client", "After one client's session has ended, the server completes initialize with another.",
		"It MUST answer a version that it supports with that version and its capabilities. One that does so only once serves nobody else until it is restarted.",
		expect(respond("a result, as the same request got before", (*call).Succeeded)))
)

func lifecycleChecks() []engine.Check {
	const none = "the server offers no revision with a handshake"
	agreed := initializations(func(c *call) bool { return c.Conversation.Judged && hasResult(c) }, none)
	unknown := func() engine.Probe[*call] {
		return initializations(func(c *call) bool { return c.Conversation.Asked == client.UnknownHandshake }, none)
	}
	named := initializations(func(c *call) bool {
		server, asked := c.Conversation.Server, c.Conversation.Asked
		return slices.Contains(server.Named(), asked) && slices.Contains(server.Handshakes(), asked)
	}, none)

	return engine.About{Endpoint: client.MethodInitialize, Page: "basic/lifecycle#version-negotiation", Until: lastHandshake}.Checks(
		agreed.Must("context.lifecycle.initialize", "The result of initialize has the protocol version, the capabilities, and the server's name and version.",
			"The server MUST respond with its own capabilities and information.",
			expect(haveResult("initializeResult"))).With(page("basic/lifecycle#initialization")),
		unknown().Must("context.lifecycle.version-unknown", "Asked for a version that does not exist, the server names one that it supports, or returns an error.",
			"It MUST respond with another version that it supports. The specification's own example is an error, so that passes too.",
			expect(And(respond("another version or a JSON-RPC error", (*call).Answered),
				HaveJSON("/result/protocolVersion", Described("a version that the server supports", Not(Equal(string(client.UnknownHandshake)))))))),
		named.Must("context.lifecycle.version-echo", "Asked for a version that it says it supports, the server answers with that version.",
			"If the server supports the requested version, it MUST respond with the same one.", judgeVersionEcho),
		unknown().Should("context.lifecycle.version-latest", "The version that the server falls back to is the latest handshake that it supports.",
			"A client newer than the server SHOULD get the best that the two have in common.", judgeFallback),
		nextClientCheck,
		agreed.Should("context.lifecycle.no-early-requests", "Before notifications/initialized, the server sends no request but ping.",
			"It SHOULD NOT, since the client is not ready to answer.",
			expect(inEachMessage(func(_ *call, m client.Message) Matcher {
				return Have("/method", m.Method(), Provided(!m.IsRequest() || m.Method() == client.MethodPing, "no request but ping"))
			}))).With(page("basic/lifecycle#initialization")),
		pings.Must("context.lifecycle.ping", "ping gets an empty result.",
			"The receiver MUST respond with an empty response. The stateless revision has no ping.",
			expect(haveResult("emptyResult"))).With(engine.About{Endpoint: client.MethodPing, Page: "basic/utilities/ping#behavior-requirements"}),
	)
}

// initializeAgain repeats the initialize that worked, now that its session has ended, unless another has worked since.
func initializeAgain(s *engine.Step, server *client.Server) []*call {
	first := server.Handshake
	if first == nil {
		return nil
	}
	later := keep(server.Openings(), func(c *call) bool {
		return c.Ask.Method == client.MethodInitialize && c.ID > first.Opening.ID && c.Succeeded()
	})
	if len(later) > 0 {
		return later[:1]
	}
	attempt := func(number int) *call {
		c := server.NewClient(s, "next client "+strconv.Itoa(number), first.Asked)
		defer c.Close()
		return c.Open(request{Step: "next client"})
	}
	again := attempt(1)
	if again.Whole() && !again.Succeeded() {
		s.Pause(releasePause)
		again = attempt(2)
	}
	return one(again)
}

func judgeVersionEcho(g *engine.G, c *call) {
	asked := string(c.Conversation.Asked)
	switch {
	case c.Conversation.Agreed() != "":
		g.Expect(c).To(HaveJSON("/result/protocolVersion", asked))
	// A server with room for one session turns the later ones away for another reason, which context.lifecycle.next-client judges.
	case !hasResult(c) && (c.Conversation.Server.Handshake == nil || c.Code() == client.CodeInvalidParams):
		g.Expect(c).To(respond("a result in "+asked+", which the server names as supported", hasResult))
	}
}

func judgeFallback(g *engine.G, c *call) {
	agreed, latest := c.Conversation.Agreed(), c.Conversation.Server.LatestHandshake()
	switch {
	case agreed.Known():
		g.Expect(c).To(HaveJSON("/result/protocolVersion", string(max(agreed, latest))))
	case agreed == client.UnknownHandshake && g.Corrected(2):
		g.BlockedBy(c)
	default:
		g.NotApplicable("the server named no fallback version")
	}
}
