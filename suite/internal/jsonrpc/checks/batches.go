package checks

import (
	"fmt"
	"net/http"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// batchPatience is how long a batch may trail the request that was sent behind it.
const batchPatience = time.Second

func batchChecks() []engine.Check {
	withThem := conversations.Where(func(c *conversation) bool { return c.Version.Batches() }, "the server does not offer 2025-03-26, the one revision with batches")
	batches := ask(withThem, "batch", func(c *conversation) request {
		ping := func(id string) []byte { return c.Compose(request{Method: client.MethodPing, ID: id}) }
		batch := request{Step: "batch", Method: client.MethodPing, Malformed: true, Batch: 2}
		batch.Body = fmt.Appendf(nil, "[%s,%s]", ping("mcpconform-batch-1"), ping("mcpconform-batch-2"))
		if c.Shared() {
			batch.Body, batch.Patience = fmt.Appendf(batch.Body, "\n%s", ping("mcpconform-after-batch")), batchPatience
		}
		return batch
	}).In(phaseBatch)
	superseded := func(c *call) bool { return !c.Conversation.Server.LatestHandshake().Batches() }

	return engine.About{Page: "basic#batching", From: march2025, Until: march2025}.Checks(
		batches.Where(func(c *call) bool { return !superseded(c) }, "2025-03-26 is not the server's newest revision with a handshake").
			Must("context.messages.batch", "A server whose newest handshake is 2025-03-26 answers each request of a batch.",
				"In that revision an implementation MUST support receiving batches.", expect(New(unansweredInBatch))),
		batches.Where(superseded, "the server offers no handshake later than 2025-03-26").
			Should("context.messages.batch-superseded",
				"A server that agrees to 2025-03-26 beside later handshakes answers each request of a batch in that revision.",
				"That revision says MUST, but the next one withdrew batches. "+
					"A server that has moved on is warned, and not failed, for what the specification itself dropped.",
				expect(New(unansweredInBatch))),
	)
}

func unansweredInBatch(c *call) []Mismatch {
	actual := "none"
	if c.Status() >= http.StatusBadRequest {
		actual = c.Outcome()
		if c.Succeeded() { // Over HTTP+SSE, that is the request behind the batch.
			actual = fmt.Sprint("status ", c.Status())
		}
	}
	for _, sent := range client.Parse(c.Request.Body) {
		if sent.Batched && c.AnswerTo(sent).Value == nil {
			return Differs("response", "a result for the batched request "+sent.ID(), Words(actual))
		}
	}
	return nil
}
