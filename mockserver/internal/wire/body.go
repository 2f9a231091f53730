package wire

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

const (
	// ByteOrderMark is put before text by Windows tools, and RFC 8259 lets a reader ignore it.
	ByteOrderMark = "\uFEFF"
	// MaxBody is the usual limit of a body that is not an upload.
	MaxBody = 4 << 20
	// maxUpload bounds a multipart body, which is read as it arrives and never held.
	maxUpload = 100 << 20

	// smallBody is what any request may hold; larger bodies share maxHeld.
	smallBody = 64 << 10
	maxHeld   = 128 << 20
)

// IsUpload reports whether a request's body is a multipart form.
func IsUpload(r *http.Request) bool {
	const prefix = "multipart/"
	values := r.Header["Content-Type"]
	return len(values) > 0 && len(values[0]) >= len(prefix) && strings.EqualFold(values[0][:len(prefix)], prefix)
}

// Body is a request body that has been read whole. Its zero value is ready for Hold.
type Body struct {
	bytes.Reader
	source   io.LimitedReader
	data     bytes.Buffer
	reserved int64
}

// Hold reads a body of up to limit bytes and takes its place, so that the journal, the faults
// and the endpoint all see it. An upload only gets its limit. held counts the bytes of a server's
// large bodies. Call Release afterwards.
func (b *Body) Hold(w http.ResponseWriter, r *http.Request, limit int, held *atomic.Int64) error {
	switch {
	case r.Body == nil || r.Body == http.NoBody:
		return nil
	case IsUpload(r) && r.ContentLength > maxUpload:
		return tooLarge(maxUpload)
	case IsUpload(r):
		r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
		return nil
	case r.ContentLength > int64(limit):
		return tooLarge(int64(limit))
	}
	if err := b.read(r.Body, smallBody); err != nil {
		return err
	}
	if b.data.Len() > smallBody {
		b.reserved = cmp.Or(max(r.ContentLength, 0), int64(limit))
		if held.Add(b.reserved) > maxHeld {
			return core.Errorf(http.StatusServiceUnavailable, "overloaded", "too many large requests are in progress: try again in a second")
		}
		b.data.Grow(max(0, int(r.ContentLength)-b.data.Len()) + bytes.MinRead)
		if err := b.read(r.Body, limit); err != nil {
			return err
		}
	}
	if b.data.Len() > limit {
		return tooLarge(int64(limit))
	}
	b.Reset(b.data.Bytes())
	r.Body = b
	return nil
}

// read goes on until the body ends or more than limit bytes of it are held.
func (b *Body) read(from io.Reader, limit int) error {
	b.source = io.LimitedReader{R: from, N: int64(limit + 1 - b.data.Len())}
	_, err := b.data.ReadFrom(&b.source)
	b.source.R = nil
	return ReadFailure(err, "the body")
}

// Bytes returns what Hold read.
func (b *Body) Bytes() []byte { return b.data.Bytes() }

// Close does nothing.
func (*Body) Close() error { return nil }

// Release makes the body ready for another request.
func (b *Body) Release(held *atomic.Int64) {
	if b.reserved > 0 {
		held.Add(-b.reserved)
		*b = Body{}
	}
	b.data.Reset()
}

// ReadBody returns the bytes of a body that is not an upload. They are valid until the request ends.
func ReadBody(r *http.Request) (data []byte, err error) {
	if held, ok := r.Body.(*Body); ok {
		data = held.Bytes()
	} else if IsUpload(r) {
		return nil, core.Errorf(http.StatusUnsupportedMediaType, "unsupported_media_type", "the body must be JSON, not a multipart form")
	} else if r.Body != nil {
		data, err = io.ReadAll(r.Body)
	}
	return bytes.TrimPrefix(data, []byte(ByteOrderMark)), ReadFailure(err, "the body")
}

// ReadFailure words an error in reading part of a request, such as "the body". Nil and a refusal stay as they are.
func ReadFailure(err error, what string) error {
	if _, worded := errors.AsType[*core.Error](err); worded || err == nil {
		return err
	}
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(limit.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return core.Errorf(http.StatusRequestTimeout, "request_timeout", "%s did not arrive in time", what)
	}
	return core.Invalid("%s is broken or cut short: %.200v", what, err)
}

func tooLarge(limit int64) error {
	return core.Errorf(http.StatusRequestEntityTooLarge, "body_too_large", "the body is larger than the limit of %d MiB", limit>>20)
}
