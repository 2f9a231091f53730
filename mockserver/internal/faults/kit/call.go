package kit

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// LongestStall frees the connection of a client that never gives up.
const LongestStall = 10 * time.Minute

// Call is one request on its way to the reference server.
type Call struct {
	Request *http.Request
	Next    http.Handler
	// Memory is what faults remember between the requests of one session.
	Memory *sync.Map
}

// heldBody is a request body that was read ahead.
type heldBody struct {
	io.ReadCloser
	data []byte
}

// Body returns the request's body, which the server can still read afterwards.
func (c *Call) Body() []byte {
	if held, ok := c.Request.Body.(*heldBody); ok {
		return held.data
	}
	source := cmp.Or[io.Reader](c.Request.Body, http.NoBody)
	data, _ := io.ReadAll(source) // The server reads on, and so meets the same error.
	c.Request.Body = &heldBody{io.NopCloser(io.MultiReader(bytes.NewReader(data), source)), data}
	return data
}

// SetBody replaces the body that the server will read, in a copy of the request.
func (c *Call) SetBody(data []byte) {
	c.Request = c.Request.Clone(c.Request.Context())
	c.Request.Body, c.Request.ContentLength = &heldBody{io.NopCloser(bytes.NewReader(data)), data}, int64(len(data))
}

// Field returns the value at a path in the request's JSON, or nil.
func (c *Call) Field(path ...string) any { return Field(Decode(c.Body()), path...) }

// Forward lets the server answer as it would.
func (c *Call) Forward(w http.ResponseWriter) { c.Next.ServeHTTP(w, c.Request) }

// Record lets the server answer into a buffer.
func (c *Call) Record() *Answer {
	return wire.Tap(c.Forward, func(a *Answer) wire.Sink { return a.Append })
}

// Wait returns early when the client leaves.
func (c *Call) Wait(duration time.Duration) { _ = core.Sleep(c.Request.Context(), duration) }

// Counter returns the session's counter of that name, which starts at 0.
func (c *Call) Counter(name string) *atomic.Int64 {
	counter, _ := c.Memory.LoadOrStore(name, new(atomic.Int64))
	return counter.(*atomic.Int64)
}
