package checks

import (
	"cmp"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

func oldTransportChecks() []engine.Check {
	const (
		notOld  = "the server is not reached over HTTP+SSE"
		oldPage = "/2024-11-05/basic/transports"
		newPage = "/2026-07-28/basic/transports/streamable-http#http+sse-transport-2024-11-05"
	)
	// The first stream shows the transport, whether or not a conversation came of it.
	stream := target.Select(func(s *engine.Step, server *client.Server) []*call {
		if conversations.Results(s); !server.OldTransport {
			s.NotApplicable(notOld)
			return nil
		}
		return one(server.Openings()[0].Conversation.Stream())
	}).Beside(conversations.Optional())
	newest := conversations.Where(func(c *conversation) bool { return c.Stream() != nil && c.Newest }, notOld)
	foreignPost := mistakes(newest, "transport", func(c *conversation) []request {
		return one(withHeader(c, "foreign origin", "Origin", foreignOrigin))
	})
	foreignGet := target.Probes("transport", engine.Read, func(s *engine.Step, server *client.Server) []mistake {
		if conversations.Results(s); !server.OldTransport || server.Handshake == nil {
			return nil
		}
		c := server.NewClient(s, "web page", server.Handshake.Version)
		defer c.Close()
		c.OpenStream("foreign origin", map[string]string{"Origin": foreignOrigin})
		return one(mistake{call: c.Stream(), correct: one(server.Handshake.Opening)})
	}).In(phaseForeignStream)

	return []engine.Check{
		stream.Should("context.sse.deprecated", "The server speaks Streamable HTTP at this URL, and not only HTTP+SSE.",
			"HTTP+SSE has been deprecated since 2025-03-26, and servers SHOULD migrate. One that keeps it for old clients has another URL to check.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(Mismatching("transport", "Streamable HTTP", "the deprecated HTTP+SSE"))
			}).With(engine.About{Page: newPage, Layer: -1}),
		stream.Should("context.sse.endpoint-first", "The endpoint event is the first of the stream.",
			"A client that speaks both transports tells them apart by the first event.",
			func(g *engine.G, c *call) {
				for first := range sse.Events(c.Body()) {
					g.Expect(c).To(Have("first event", cmp.Or(first.Name, "message"), Equal(client.EndpointEvent)))
					break
				}
			}).With(engine.About{Page: newPage, Layer: -1}),
		stream.Must("context.sse.endpoint", "The data of the endpoint event is a URI.",
			"The server MUST send one, to which the client posts its messages.",
			func(g *engine.G, c *call) {
				data, _ := c.EndpointData()
				g.Expect(c).To(Have("body", data, Provided(c.HasEndpoint(), "a URI in the endpoint event")))
			}).Blocking().With(engine.About{Page: oldPage + "#http-with-sse", Layer: -1}),
		engine.Merge(foreignGet, foreignPost).Must("context.sse.origin", "Over HTTP+SSE, a GET and a POST from a foreign Origin are both refused.",
			"The server MUST validate Origin on all connections, or any web page can reach it through DNS rebinding. "+
				"For a public HTTPS target it is a should, since its policy may allow every origin.",
			judgeForeignOrigin).LevelBy(originLevel).With(page(oldPage + "#security-warning")),
	}
}

// judgeForeignOrigin takes any refusal, since the transport names no status.
func judgeForeignOrigin(g *engine.G, wrong mistake) {
	if wrong.TimedOut() {
		g.NotRun("a request from a foreign Origin was neither served nor refused: " + wrong.Failure())
		return
	}
	served := wrong.HasEndpoint() || wrong.Succeeded()
	wrong.expect(g, Have("status", wrong.Status(), Provided(!served, "a refusal, such as 403")))
}
