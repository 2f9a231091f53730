package checks

import (
	"fmt"
	"net/http"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const noSuchMethod = "mcpconform/unknown"

var (
	unknownMethod = ask(conversations, "unknown", func(*conversation) request {
		return request{Step: "unknown method", Method: noSuchMethod}
	}).In(phaseUnknown)
	// The stateless revision does not say what headers a posted notification has.
	unknownNotification = ask(conversations.Where(func(c *conversation) bool { return c.Shared() || !c.Stateless() }, "a stateless client posts no notifications"),
		"notification", func(*conversation) request {
			return request{Step: "unknown notification", Method: "notifications/mcpconform/unknown", Notification: true}
		}).In(phaseUnknown)

	awaited = everyCall.Where((*call).AwaitsResponse, "").Beside(unusualIDs)
	idCheck = awaited.Must("context.messages.id", "A response has the id of its request, be that a string, a number or 0.",
		"A client matches responses to requests by id, and MUST get the same one back.",
		func(g *engine.G, c *call) {
			// A call that timed out counts, since over stdio a wrong id can be the cause.
			if c.Answered() && (c.Usable() || g.Corrected(2)) {
				g.Expect(c).To(HaveJSON("/id", beTheID(c.Outgoing.ID())))
			}
		})
	notificationCheck = ordinary(everyCall).Beside(unknownNotification).Must("context.messages.notification",
		"A notification, known or not, gets no response.",
		"The receiver of a notification MUST NOT send a response. Over HTTP it may refuse one with an error status.",
		judgeNotification).With(page("basic#notifications"))
)

func messageChecks() []engine.Check {
	// A client may not write anything but messages to stdin.
	notJSON := mistakes(overHTTP(conversations), "messages", func(c *conversation) []request {
		return when(c.Newest, request{Step: "malformed JSON", Method: c.HarmlessMethod(), Body: []byte(`{"jsonrpc":"2.0","id":`)})
	})
	return page("basic#messages").Checks(
		onTheWire().Must("context.messages.envelope",
			`Each message has "jsonrpc": "2.0", and a response has either an object as its result or an error with an integer code and a message.`,
			"All messages MUST follow JSON-RPC 2.0, with the narrower types that the protocol gives.", judgeEnvelopes),
		awaited.Must("context.messages.answered", "Each well-formed request gets exactly one response.",
			"JSON-RPC 2.0 says that the server MUST reply to every request. "+
				"An HTTP error page is no reply, nor is a stream that ends with no event id from which to resume it.",
			func(g *engine.G, c *call) {
				if c.Ask.Method != noSuchMethod {
					g.Require(c)
					g.Expect(c).To(And(respond("a JSON-RPC response", (*call).Answered), New(repeatedResponses)))
				}
			}).Blocking(),
		idCheck,
		unknownMethod.Must("context.messages.unknown-method", "A request for an unknown method gets a JSON-RPC error.",
			"It is a well-formed request, so it MUST get a response, and there is no result to give.", expect(haveError())).Blocking(),
		unknownMethod.Where(func(c *call) bool { return !inStatelessHTTP(c) }, "context.http.unknown-method covers it").
			Should("context.messages.unknown-method-code", "The error for an unknown method has the code -32601.",
				"JSON-RPC 2.0 gives the code this meaning, without a MUST. Clients use it to detect optional methods.",
				expect(haveError(client.CodeMethodNotFound))).With(page("basic#error-codes")),
		notificationCheck,
		notJSON.Should("context.messages.parse-error", "A body that is not JSON gets a 4xx status or the error -32700.",
			"JSON-RPC 2.0 has a code for it, and the mistake is the client's. The transport does not name a status.",
			refused(respond("a 4xx status or the error -32700", func(c *call) bool {
				return c.Status()/100 == 4 || c.Code() == client.CodeParseError
			}))).With(page("basic#error-codes")),
	)
}

func inStatelessHTTP(c *call) bool { return c.Conversation.Stateless() && !c.Conversation.Shared() }

// beTheID matches an id, or a token, as a JSON value.
func beTheID(key string) Matcher {
	return Described(key, Satisfy(func(id any) bool { return id != Nothing && client.IDKey(id) == key }))
}

func judgeEnvelopes(g *engine.G, c *call) {
	for _, m := range c.Messages() {
		// Other things on stdout, and the bodies of HTTP errors, are not meant as messages.
		meant := c.OK() && c.Outgoing.IsRequest() || m.Has("jsonrpc") || c.Conversation.Shared() && m.IsMessage()
		switch {
		case m.NotJSON != nil || !meant:
		case m.Batched && !c.Conversation.Version.Batches():
			g.Expect(c).To(Mismatching("body", "one message", "a batch"))
		default:
			g.Expect(c).To(fit(c, "", m.Value, "message"))
		}
	}
}

func repeatedResponses(c *call) []Mismatch {
	// One without an id answers a notification, which is that check's finding.
	responses := keep(c.Responses(), func(m client.Message) bool { return m.ID() != "" })
	if len(responses) < 2 {
		return nil
	}
	return Differs("response", "one response", Words(fmt.Sprintf("%d, with the ids %s and %s", len(responses), responses[0].ID(), responses[1].ID())))
}

func judgeNotification(g *engine.G, c *call) {
	responses := c.Responses()
	unasked := keep(responses, func(m client.Message) bool {
		// Over stdio the response to a notification can turn up during any later call.
		if c.Conversation.Shared() {
			return m.ID() == "" && c.Status() < http.StatusMultipleChoices && (len(responses) > 1 || !c.Outgoing.IsRequest())
		}
		return c.Ask.Notification && c.OK()
	})
	if len(unasked) > 0 {
		g.Expect(c).To(Mismatching("response", "no response to a notification", unasked[0].Outcome()))
	} else if c.Ask.Notification {
		g.Expect(c).To(AllOf())
	}
}
