package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// Refuse answers a request that was not read with a JSON-RPC error that has no id.
func Refuse(w http.ResponseWriter, status int, message string) {
	refuse(w, status, nil, failure(wire.InvalidRequest, "%s", message))
}

func refuse(w http.ResponseWriter, status int, id json.RawMessage, err *sdk.Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Write(encode(wire.Message{Version: "2.0", ID: id, Error: encode(err)}))
}

func failure(code int64, format string, args ...any) *sdk.Error {
	return &sdk.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func withData(err *sdk.Error, data any) *sdk.Error {
	err.Data = encode(data)
	return err
}

// encode is for values that are decoded JSON, or made of strings and numbers.
func encode(value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(data.Bytes(), []byte("\n"))
}

// delegate lets the SDK answer, and turns its plain-text refusals and its silences into JSON-RPC errors.
func delegate(handler http.Handler, w http.ResponseWriter, r *http.Request, id json.RawMessage) {
	w.Header().Set("X-Accel-Buffering", "no")
	answer := &sdkAnswer{ResponseWriter: w}
	// The SDK counts on the context to end with the request, as it does only behind a real listener.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	handler.ServeHTTP(answer, r.WithContext(ctx))
	switch {
	case answer.refusal != 0:
		refuse(w, answer.refusal, id, failure(wire.InvalidRequest, "%.300s", strings.TrimSpace(answer.cause.String())))
	case !answer.begun && r.Context().Err() == nil:
		refuse(w, http.StatusNotFound, id, sessionEnded())
	}
}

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

func (a *sdkAnswer) Write(p []byte) (int, error) {
	if a.refusal != 0 {
		return a.cause.Write(p)
	}
	a.begun = true
	return a.ResponseWriter.Write(p)
}
