package jsonrpc

import (
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

const maxBatch = 1000

// batch answers the messages one by one, as the SDK would refuse them all for one that is wrong.
func (e *endpoint) batch(w http.ResponseWriter, r *http.Request, c *client, messages []wire.Message) {
	switch {
	// The first revision does not mention batches, and JSON-RPC has them.
	case !c.revision.Batches() && c.revision != revisions.V20241105:
		Refuse(w, http.StatusBadRequest, "protocol version "+string(c.revision)+" has no batches")
		return
	case len(messages) == 0 || len(messages) > maxBatch:
		refuse(w, http.StatusBadRequest, nil, failure(wire.InvalidRequest, "a batch must have 1 to %d messages", maxBatch))
		return
	}
	separator := "["
	for i := 0; i < len(messages) && r.Context().Err() == nil; i++ {
		var response []byte
		answer := newUnframer(func(_ int, message []byte) { response = message })
		e.message(answer, r, &messages[i], nil)
		answer.finish()
		if response != nil {
			w.Header().Set("Content-Type", "application/json")
			w.Write([]byte(separator))
			w.Write(response)
			separator = ","
		}
	}
	if separator == "[" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Write([]byte("]"))
}
