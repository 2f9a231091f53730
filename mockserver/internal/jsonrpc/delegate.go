package jsonrpc

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// delegate lets the SDK answer, and turns its plain-text refusals and its silences into JSON-RPC errors.
func (e *endpoint) delegate(handler http.Handler, w http.ResponseWriter, r *http.Request, message *wire.Message) {
	// The SDK counts on the context to end with the request, as it does only behind a real listener.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	answer := &sdkAnswer{ResponseWriter: w}
	r = r.WithContext(ctx)
	if strings.HasSuffix(message.Method, "/list") {
		var done func()
		answer.slot, done = e.bypass.reserve(r)
		defer done()
	}
	handler.ServeHTTP(answer, r)
	switch {
	case answer.refusal != 0:
		refuse(w, answer.refusal, message.ID, failure(wire.InvalidRequest, "%.300s", strings.TrimSpace(answer.cause.String())))
	case !answer.begun && r.Context().Err() == nil:
		refuse(w, http.StatusNotFound, message.ID, sessionEnded())
	}
}

// sdkAnswer holds back the SDK's refusals, and sends a response that nothing went
// ahead of as plain JSON. The SDK chooses a framing once for all requests.
type sdkAnswer struct {
	http.ResponseWriter
	slot    *pageSlot
	begun   bool
	refusal int
	cause   strings.Builder
}

func (a *sdkAnswer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func (a *sdkAnswer) WriteHeader(status int) {
	if strings.HasPrefix(a.Header().Get("Content-Type"), "text/plain") {
		a.refusal = status
		return
	}
	a.begun = true
	a.ResponseWriter.WriteHeader(status)
}

// Write gets one whole event at a time.
func (a *sdkAnswer) Write(p []byte) (int, error) {
	if a.refusal != 0 {
		return a.cause.Write(p)
	}
	event := a.slot.fill(p)
	// The mock sends no requests, so a message with an id is the response.
	message := wire.EventData(bytes.TrimPrefix(event, []byte("event: message\n")))
	if !a.begun && bytes.HasPrefix(message, []byte(`{"jsonrpc":"2.0","id":`)) {
		event = message
		a.Header().Set("Content-Type", "application/json")
		a.Header().Set("Content-Length", strconv.Itoa(len(message)))
		a.Header().Del("X-Accel-Buffering")
	}
	a.begun = true
	_, err := a.ResponseWriter.Write(event)
	return len(p), err
}
