package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// delegate lets the SDK answer, and turns its plain-text refusals and its silences into JSON-RPC errors.
func delegate(handler http.Handler, w http.ResponseWriter, r *http.Request, id json.RawMessage) {
	// The SDK counts on the context to end with the request, as it does only behind a real listener.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	answer := &sdkAnswer{ResponseWriter: w}
	handler.ServeHTTP(answer, r.WithContext(ctx))
	switch {
	case answer.refusal != 0:
		refuse(w, answer.refusal, id, failure(wire.InvalidRequest, "%.300s", strings.TrimSpace(answer.cause.String())))
	case !answer.begun && r.Context().Err() == nil:
		refuse(w, http.StatusNotFound, id, sessionEnded())
	}
}

// sdkAnswer holds back the SDK's refusals, and sends a response that nothing went
// ahead of as plain JSON. The SDK chooses a framing once for all requests.
type sdkAnswer struct {
	http.ResponseWriter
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
	first := !a.begun
	a.begun = true
	// The mock sends no requests, so a message with an id is the response.
	if message := wire.EventData(bytes.TrimPrefix(p, []byte("event: message\n"))); first && bytes.HasPrefix(message, []byte(`{"jsonrpc":"2.0","id":`)) {
		a.Header().Set("Content-Type", "application/json")
		a.Header().Set("Content-Length", strconv.Itoa(len(message)))
		a.Header().Del("X-Accel-Buffering")
		_, err := a.ResponseWriter.Write(message)
		return len(p), err
	}
	return a.ResponseWriter.Write(p)
}
