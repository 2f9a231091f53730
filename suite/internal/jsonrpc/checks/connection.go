package checks

import (
	"net/http"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// connectionChecks come first, since nothing else can be judged in an answer that cannot be read.
func connectionChecks() []engine.Check {
	const notHTTP = "the server is not reached over HTTP"
	stdout := everyCall.Where(func(c *call) bool {
		return c.Conversation.Stdio() && c.Conversation.Judged && c.Response != nil
	},
		"the server is not reached over stdio")
	// A request that gets 202 or an empty body has no response at all, which is another check's finding.
	typed := ordinary(everyCall).Where(func(c *call) bool {
		return !c.Conversation.Shared() && c.Outgoing.IsRequest() && c.OK() && c.Status() != http.StatusAccepted && len(c.Body()) > 0
	}, notHTTP)
	framed := ordinary(everyCall).Where(func(c *call) bool { return c.OK() && (c.Outgoing.IsRequest() || c.MediaType() == client.EventStream) }, notHTTP)

	return []engine.Check{
		stdout.Must("context.stdio.clean-stdout", "Every line that the server writes to stdout is one JSON-RPC message.",
			"The server MUST NOT write anything else to stdout, and a message MUST NOT span lines. Logs belong on stderr.",
			expect(inEachMessage(beAMessage))).With(page("basic/transports/stdio")),
		typed.Must("context.http.content-type", "A request is answered as application/json or text/event-stream.",
			"The server MUST use one of the two; a client reads nothing else.",
			expect(HaveMediaType(BeElementOf("application/json", client.EventStream)))).Blocking().With(page(httpPage + "#sending-messages")),
		framed.Must("context.messages.json", "Each body, and each event of a stream, is one JSON value in UTF-8.",
			"Messages are JSON-RPC and MUST be encoded in UTF-8.",
			expect(inEachMessage(func(_ *call, m client.Message) Matcher {
				return Have("body", m.NotJSON, Described("JSON in UTF-8", BeNil()))
			}))).Blocking().With(page("basic/transports")),
		target.Beside(conversations.Optional()).Must("context.lifecycle.offered",
			"The server completes initialize, or answers server/discover, in a published revision.",
			"Every implementation MUST support the base protocol and the way in which its revision begins.",
			judgeOffered).Blocking().With(page("basic/versioning")),
	}
}

func beAMessage(_ *call, m client.Message) Matcher {
	switch {
	case m.BeyondLimits() || m.IsMessage():
		return nil
	case m.NotJSON != nil:
		return Mismatching("stdout", "a JSON-RPC message", m.Text+" ("+m.NotJSON.Error()+")")
	}
	return Mismatching("stdout", "a JSON-RPC message", Show(m.Value))
}

// judgeOffered fails a server that speaks JSON-RPC but begins no conversation. The other checks are then not run.
func judgeOffered(g *engine.G, server *client.Server) {
	for _, c := range keep(server.Openings(), func(c *call) bool { return c.Conversation.Judged }) {
		begun := len(server.Newest()) > 0
		if !begun {
			g.Require(c)
		}
		g.Expect(c).Regardless().To(respond("a result in a published revision", func(*call) bool { return begun }))
	}
}
