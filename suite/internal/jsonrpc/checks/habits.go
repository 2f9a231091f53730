package checks

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	// largeMessage is past the 64 KiB that many readers of lines stop at, and under the 100 kB that Express takes.
	largeMessage = 80_000
	// smallList is the size up to which a list is asked for more often than it need be.
	smallList = 64 << 10
)

// habit is something that real clients do, between two plain requests.
type habit struct {
	before, after *call
	calls         []*call
}

var newest = conversations.Where(func(c *conversation) bool { return c.Newest }, "")

// habitOf is a probe that makes its requests with nothing else in flight, so that a server which dies of one shows it.
func habitOf(in engine.Probe[*conversation], name string, do func(c *client.Client, send func(request) *call)) engine.Probe[habit] {
	return send(in, "habits", engine.Read, func(c *client.Client) []habit {
		h := habit{before: plainest(c)[0]}
		if !h.before.Succeeded() {
			c.BlockedBy(h.before)
			return nil
		}
		alone := func(r request) *call {
			r.Step, r.Unusual, r.Alone = name, true, true
			return c.Send(r)
		}
		do(c, func(r request) *call {
			h.calls = append(h.calls, alone(r))
			return h.calls[len(h.calls)-1]
		})
		if len(h.calls) == 0 {
			return nil
		}
		h.after = alone(request{Subject: "afterwards", Method: c.HarmlessMethod()})
		return one(h)
	}).Alone().In(phaseHabits)
}

// each is the whole of a check that holds each request of a habit to one matcher.
func each(m Matcher) func(*engine.G, habit) {
	return func(g *engine.G, h habit) {
		g.Require(h.before)
		g.ExpectEach(h.calls, m)
	}
}

func beServed() Matcher { return respond("a result, as the plain request got", hasResult) }

func beServedUnderItsID() Matcher {
	return And(beServed(), For(func(c *call) Matcher { return HaveJSON("/id", beTheID(c.Outgoing.ID())) }))
}

func beNoServerError() Matcher {
	return And(BeComplete(), HaveStatus(Described("no server error", Or(BeNumerically("<", 500), Equal(http.StatusNotImplemented)))))
}

// smallListOf is the first of a conversation's lists that is served and small, if any is.
func smallListOf(s *engine.Step) []client.Kind {
	for _, l := range []list{tools, prompts, resources} {
		for _, listing := range l.served.Results(s) {
			if len(listing.Pages[0].Body()) <= smallList {
				return one(l.Kind)
			}
		}
	}
	return nil
}

func habitChecks() []engine.Check {
	spelled := habitOf(newest, "other spelling", func(c *client.Client, send func(request) *call) {
		send(request{Method: c.HarmlessMethod(), Body: respell(c.Compose(request{Method: c.HarmlessMethod(), Params: object{}}), c.Shared())})
	})
	ids := habitOf(newest, "id", func(c *client.Client, send func(request) *call) {
		for _, id := range []any{"7", int64(1_893_456_000_000), `é "世" \ 😀`} {
			send(request{Subject: fmt.Sprint(id), Method: c.HarmlessMethod(), ID: id})
		}
	})
	pieces := habitOf(newest, "in pieces", func(c *client.Client, send func(request) *call) {
		body := c.Compose(request{Method: c.HarmlessMethod(), ID: "pieces-é"})
		send(request{Method: c.HarmlessMethod(), Body: body, Cuts: []int{bytes.Index(body, []byte("é")) + 1}})
	})
	pipelined := habitOf(overStdio(newest), "two in one write",
		func(c *client.Client, send func(request) *call) {
			plain := request{Method: c.HarmlessMethod()}
			send(request{Method: plain.Method, Body: fmt.Appendf(nil, "%s\n%s", c.Compose(plain), c.Compose(request{Method: plain.Method, ID: "mcpconform-second"}))})
		})
	large := habitOf(newest, "large", func(c *client.Client, send func(request) *call) {
		send(request{Method: c.HarmlessMethod(), Meta: object{"invalid.mcpconform/padding": strings.Repeat("padding ", largeMessage/len("padding "))}})
	})
	annotated := habitOf(newest, "with _meta", func(c *client.Client, send func(request) *call) {
		meta := object{"progressToken": 7, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "invalid.mcpconform/user": object{"n": 1}}
		send(request{Method: c.HarmlessMethod(), Meta: meta})
		for _, kind := range smallListOf(c.Step) {
			send(request{Subject: kind.Member, Method: kind.Method, Meta: meta})
		}
	})
	headers := habitOf(overHTTP(newest), "other headers", func(c *client.Client, send func(request) *call) {
		for _, header := range [][2]string{{"Content-Type", "application/json; charset=utf-8"}, {"Accept", "text/event-stream,application/json"}} {
			send(request{Subject: header[0], Method: c.HarmlessMethod(), Header: map[string]string{header[0]: header[1]}})
		}
		send(request{Subject: "lower case", Method: c.HarmlessMethod(), LowerCase: true})
	})
	// Over stateless HTTP a client cancels by leaving.
	cancelled := habitOf(newest.Where(func(c *conversation) bool { return c.Shared() || !c.Stateless() }, "a stateless client posts no notifications"),
		"cancel", func(c *client.Client, send func(request) *call) {
			c.Send(request{Step: "to be cancelled", Method: c.HarmlessMethod(), ID: "mcpconform-done", Unusual: true, Alone: true})
			for _, id := range []string{"mcpconform-done", "mcpconform-unknown"} {
				send(request{Subject: id, Method: "notifications/cancelled", Notification: true, Params: object{"requestId": id, "reason": "timed out"}})
			}
		})
	mistyped := habitOf(newest, "mistyped", func(c *client.Client, send func(request) *call) {
		c.NotApplicable("the server declares no resources or prompts")
		for _, named := range [][3]string{{"resources", client.MethodReadResource, "uri"}, {"prompts", client.MethodGetPrompt, "name"}} {
			for _, wrong := range []any{7, nil, []any{}, object{}} {
				if c.Declares(named[0]) {
					send(request{Subject: named[2] + " " + Show(wrong), Method: named[1], Params: object{named[2]: wrong}, Malformed: true})
				}
			}
		}
	})
	// A client may not write anything but messages to stdin.
	noMessage := habitOf(overHTTP(newest), "no message", func(c *client.Client, send func(request) *call) {
		for _, body := range []string{`null`, `"ping"`, `[]`, `{}`, `{"jsonrpc":"2.0","id":1,"method":7}`} {
			send(request{Subject: body, Method: c.HarmlessMethod(), Body: []byte(body), Malformed: true, Patience: glance})
		}
	})
	verbs := habitOf(overHTTP(newest), "other verb", func(_ *client.Client, send func(request) *call) {
		for _, verb := range []string{http.MethodHead, http.MethodOptions} {
			send(request{Subject: verb, Verb: verb, Malformed: true, OutsideSession: true, Patience: glance})
		}
	})
	returning := habitOf(overHTTP(newest), "come back", func(c *client.Client, send func(request) *call) {
		c.NotApplicable("the server opens no stream on GET")
		for _, left := range keep(gets.Results(c.Step), isStream) {
			again := left.Ask
			again.Settled = func(x *engine.Exchange) bool { return x.Status() != http.StatusConflict }
			send(again)
		}
	})

	const plainly = "It is the same JSON-RPC request as the plain one, so it MUST get its response."
	return page("basic#messages").Checks(
		engine.Merge(spelled, ids, pieces, pipelined, large, annotated, headers, cancelled, mistyped, noMessage, verbs, returning).
			Must("context.clients.survives", "The server goes on serving after each thing that clients ordinarily do.",
				"The next request is well formed, and MUST get its response.", judgeSurvival).Blocking(),
		spelled.Must("context.clients.json", "A request is served however its JSON is spelled: with spaces, escapes, and its members in any order.",
			plainly, each(beServed())),
		ids.Must("context.clients.ids", "An id comes back as it was: digits in a string, a number past 32 bits, or text outside ASCII.",
			"A response MUST have the id of its request, which is any string or integer.", each(beServedUnderItsID())).After(idCheck),
		pieces.Must("context.clients.pieces", "A request that arrives in pieces, cut inside a character, is served.",
			"Pipes, networks and proxies cut anywhere, and the request MUST still get its response. HTTP lets a server ask for a length with 411.",
			each(Or(HaveStatus(http.StatusLengthRequired), beServedUnderItsID()))).After(idCheck),
		pipelined.Must("context.clients.pipelined", "Two requests that arrive in one write are both served.",
			"Messages are delimited by newlines and not by reads, and each request MUST get its response.",
			each(respond("a result for each", func(c *call) bool {
				return len(keep(client.Parse(c.Request.Body), func(sent client.Message) bool { return c.AnswerTo(sent).Result() == nil })) == 0
			}))).With(page("basic/transports/stdio")),
		large.Should("context.clients.large", "A request of 80 kB is served, or over HTTP gets 413.",
			"No rule sets a size, but a tool's arguments often hold a whole file.", each(Or(HaveStatus(http.StatusRequestEntityTooLarge), beServed()))),
		annotated.Must("context.clients.meta", "A request is served with a progress token, a trace context and a vendor's key in its _meta.",
			"Any request may carry them, and it MUST still get its response.", each(beServed())).With(page("basic#_meta")),
		headers.Must("context.clients.headers", "A request is served with a charset in its Content-Type, with Accept in any order, and with header names in lower case.",
			"HTTP gives them the meaning of the plain headers, so the request MUST get its response.", each(beServed())).With(page(httpPage+"#sending-messages")),
		cancelled.Must("context.clients.late-cancellation", "A cancellation of a request that is finished, or unknown, gets no response and no server error.",
			"A cancellation can always cross the response, and both parties MUST handle that gracefully.",
			each(And(beNoServerError(), respond("no response", func(c *call) bool {
				return c.Status()/100 == 4 || len(keep(c.Responses(), func(m client.Message) bool { return m.ID() == "" || !c.Conversation.Shared() })) == 0
			})))).With(page("basic/patterns/cancellation#timing-considerations")),
		mistyped.Should("context.clients.mistyped", "A name or URI that is a number, null, an array or an object gets a JSON-RPC error or a 4xx status.",
			"The mistake is the client's, and it should hear so.",
			each(And(beNoServerError(), Or(HaveStatus(BeInClass(4)), haveError())))).With(page("basic#error-codes")),
		noMessage.Should("context.clients.no-message", "A body that is JSON, but no message, gets no server error.",
			"The mistake is the client's, and a 5xx has clients and proxies try again.", each(beNoServerError())).With(page("basic#error-codes")),
		verbs.Should("context.clients.other-verbs", "HEAD and OPTIONS get no server error.",
			"Browsers, proxies and health checks send them.", each(beNoServerError())).With(page(httpPage)),
		returning.Should("context.clients.come-back", "A client that has left its GET stream can open another.",
			"Connections drop, and a client that is turned away then hears of no change for the rest of its session.",
			each(respond("an event stream, as the first time", isStream))).
			With(engine.About{Page: "basic/transports#listening-for-messages-from-the-server", Until: lastHandshake}),
	)
}

func isStream(c *call) bool { return c.OK() && c.MediaType() == client.EventStream }

// judgeSurvival looks at the first request that the server broke off, and else at the plain one that followed.
func judgeSurvival(g *engine.G, h habit) {
	g.Require(h.before)
	if !h.after.Sent() {
		g.ExpectEach(keep(h.calls, (*call).Sent), BeComplete())
		return
	}
	g.Expect(h.after).To(respond("a result, as before the request "+Show(h.calls[0].Ask.Step), hasResult))
}

// respell writes a request as other encoders would. Over stdio it stays on one line.
func respell(message []byte, oneLine bool) []byte {
	value := jsontext.Value(message)
	_ = value.Format(jsontext.ReorderRawObjects(true), jsontext.WithIndent("\t")) // Our own request is valid.
	spelled := strings.NewReplacer("/", `\/`, "p", `\u0070`).Replace(string(value))
	if oneLine {
		return []byte(strings.ReplaceAll(spelled, "\n", " ") + "\r")
	}
	return []byte(strings.ReplaceAll(spelled, "\n", "\r\n") + "\r\n")
}
