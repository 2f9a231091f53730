// Package wire reads request bodies and writes answers, for every part of the mock.
package wire

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

// Object is a JSON object to answer with.
type Object = map[string]any

var jsonType = []string{"application/json"}

// autoLength is the size up to which net/http works out Content-Length itself, unless the answer is flushed.
const autoLength = 2048

// Send answers with JSON that is already encoded, in one write.
func Send(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header["Content-Type"] = jsonType
	if len(body) > autoLength || status != http.StatusOK {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	w.WriteHeader(status)
	w.Write(body)
}

// Refusal returns what a client is to be told of an error.
func Refusal(err error) *core.Error {
	if refusal, ok := errors.AsType[*core.Error](err); ok {
		return refusal
	}
	return &core.Error{Status: http.StatusInternalServerError, Code: "internal_error", Message: err.Error()}
}

// Fail answers with the error envelope, and the header that its status calls for.
func Fail(w http.ResponseWriter, err error) {
	refusal := Refusal(err)
	switch header := w.Header(); refusal.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", cmp.Or(header.Get("WWW-Authenticate"), `Bearer realm="mcpconform"`))
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", cmp.Or(header.Get("Retry-After"), "1"))
	}
	Send(w, refusal.Status, jsonvalue.Marshal(Object{"error": refusal}))
}

// OtherMethod deals with a method that a path does not serve: OPTIONS is
// answered, and any other is refused with the error that it returns.
func OtherMethod(w http.ResponseWriter, r *http.Request, served ...string) error {
	allow := strings.Replace(strings.Join(served, ", "), "GET", "GET, HEAD", 1) + ", OPTIONS"
	w.Header().Set("Allow", allow)
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return core.Errorf(http.StatusMethodNotAllowed, "method_not_allowed", "%.20s is not served here: use %s", r.Method, strings.Join(served, " or "))
}

// Method returns the method to route a request by. HEAD is served as GET.
func Method(sent string) string {
	if sent == http.MethodHead {
		return http.MethodGet
	}
	return sent
}

// Buffer is reusable room in which to build an answer.
type Buffer struct{ Bytes []byte }

// maxPooled keeps one large request from holding on to its memory.
const maxPooled = 128 << 10

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// NewBuffer returns an empty buffer, to be released after use.
func NewBuffer() *Buffer { return buffers.Get().(*Buffer) }

// Release hands the buffer back.
func (b *Buffer) Release() {
	if cap(b.Bytes) <= maxPooled {
		b.Bytes = b.Bytes[:0]
		buffers.Put(b)
	}
}

// Raw appends text as it is.
func (b *Buffer) Raw(text string) *Buffer {
	b.Bytes = append(b.Bytes, text...)
	return b
}

// Quoted appends text as a JSON string.
func (b *Buffer) Quoted(text string) *Buffer {
	b.Bytes, _ = jsontext.AppendQuote(b.Bytes, text) // Invalid UTF-8 is replaced, which will do.
	return b
}

// Int appends a number.
func (b *Buffer) Int(n int64) *Buffer {
	b.Bytes = strconv.AppendInt(b.Bytes, n, 10)
	return b
}
