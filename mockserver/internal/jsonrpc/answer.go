package jsonrpc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// rpcError is the error of a response.
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
	// status, unless it is 0, replaces the HTTP status that the revision gives the code.
	status int
}

func (e *rpcError) Error() string { return e.Message }

func (e *rpcError) with(status int) *rpcError {
	e.status = status
	return e
}

func failure(code int, format string, args ...any) *rpcError {
	return &rpcError{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *rpcError {
	return failure(wire.InvalidParams, format, args...)
}

// refusal is the error for a request that reaches no method.
func refusal(status int, format string, args ...any) *rpcError {
	return failure(wire.InvalidRequest, format, args...).with(status)
}

// Refuse answers a request that was not read with a JSON-RPC error that has no id.
func Refuse(w http.ResponseWriter, status int, message string) {
	(&call{w: w}).fail(refusal(status, "%s", message))
}

// encode is for values that are decoded JSON, or made of strings and numbers.
func encode(value any) json.RawMessage { return jsonvalue.Marshal(value) }

// fail answers with an error, unless it is nil.
func (c *call) fail(err error) {
	if err == nil {
		return
	}
	failed, ok := errors.AsType[*rpcError](err)
	if !ok {
		failed = failure(wire.InternalError, "%v", err)
	}
	response := struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Error   *rpcError       `json:"error"`
	}{"2.0", c.id, failed}
	c.respond(cmp.Or(failed.status, wire.StatusOf(failed.Code, c.stateless)), encode(response))
}

// answer sends a result. A member that is already encoded, as a page of a list is, is not scanned again.
func (c *call) answer(result object) error {
	if c.revision.Stateless() {
		result["resultType"], result["_meta"] = "complete", c.tag(object{wire.MetaPrefix + "serverInfo": c.identity()})
	}
	response := wire.NewBuffer()
	defer response.Release()
	response.Raw(`{"jsonrpc":"2.0","id":`).Raw(string(c.id)).Raw(`,"result":{`)
	separator := ""
	for _, name := range slices.Sorted(maps.Keys(result)) {
		value, encoded := result[name].(json.RawMessage)
		if !encoded {
			value = encode(result[name])
		}
		response.Raw(separator).Quoted(name).Raw(":")
		response.Bytes = append(response.Bytes, value...)
		separator = ","
	}
	c.respond(http.StatusOK, response.Raw("}}").Bytes)
	return nil
}

// answerCacheable adds hints that the result is stale at once, as a module may be switched at any time,
// and private, as it depends on the mock's session and may be behind authentication.
func (c *call) answerCacheable(result object) error {
	if c.revision.Stateless() {
		result["ttlMs"], result["cacheScope"] = 0, "private"
	}
	return c.answer(result)
}

// respond sends the response: as plain JSON, unless a notification has gone ahead of it.
func (c *call) respond(status int, response []byte) {
	if c.streaming {
		c.sendEvent(response)
		return
	}
	c.w.Header().Set("Cache-Control", noCache)
	wire.Send(c.w, status, response)
}

func (c *call) notify(method string, params object) {
	if meta := c.tag(object{}); len(meta) > 0 {
		params["_meta"] = meta
	}
	c.sendEvent(encode(object{"jsonrpc": "2.0", "method": method, "params": params}))
}

// tag puts the id of a subscription in the _meta of each of its messages.
func (c *call) tag(meta object) object {
	if c.method == wire.Listen {
		meta[wire.MetaPrefix+"subscriptionId"] = c.id
	}
	return meta
}

const noCache = "no-cache, no-transform"

func (c *call) sendEvent(message []byte) { c.stream("event: message\ndata: %s\n\n", message) }

// stream sends a piece of an event stream at once. It fails only when the client has left, which ends the request's context.
func (c *call) stream(format string, args ...any) {
	if !c.streaming {
		c.streaming = true
		c.w.Header().Set("Content-Type", wire.EventStream)
		c.w.Header().Set("Cache-Control", noCache)
		c.w.Header().Set("X-Accel-Buffering", "no")
	}
	fmt.Fprintf(c.w, format, args...)
	_ = http.NewResponseController(c.w).Flush()
}
