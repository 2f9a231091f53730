package wire

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

const (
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

// Budget counts the bytes of the large bodies that a server holds.
type Budget struct{ held atomic.Int64 }

// Body is a request body that has been read whole. Its zero value is ready for Hold.
type Body struct {
	source   io.LimitedReader
	reader   bytes.Reader
	data     bytes.Buffer
	reserved int64
}

// Hold reads a body of up to limit bytes and takes its place, so that the journal, the faults
// and the endpoint all see it. An upload only gets its limit. Call Release afterwards.
func (b *Body) Hold(w http.ResponseWriter, r *http.Request, limit int, budget *Budget) error {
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
		if b.reserved = r.ContentLength; b.reserved <= 0 {
			b.reserved = int64(limit)
		}
		if budget.held.Add(b.reserved) > maxHeld {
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
	b.reader.Reset(b.data.Bytes())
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

// Read reads what Hold read.
func (b *Body) Read(p []byte) (int, error) { return b.reader.Read(p) }

// Close does nothing.
func (*Body) Close() error { return nil }

// Release makes the body ready for another request.
func (b *Body) Release(budget *Budget) {
	if b.reserved > 0 {
		budget.held.Add(-b.reserved)
		*b = Body{}
	}
	b.data.Reset()
}

// ReadBody returns the bytes of a body that is not an upload. They are valid until the request ends.
func ReadBody(r *http.Request) ([]byte, error) {
	if held, ok := r.Body.(*Body); ok {
		return held.Bytes(), nil
	}
	if r.Body == nil || r.Body == http.NoBody {
		return nil, nil
	}
	if IsUpload(r) {
		return nil, core.Errorf(http.StatusUnsupportedMediaType, "unsupported_media_type", "the body must be JSON, not a multipart form")
	}
	data, err := io.ReadAll(r.Body)
	return data, ReadFailure(err, "the body")
}

// ReadFailure words an error in reading part of a request, such as "the body". Nil stays nil.
func ReadFailure(err error, what string) error {
	if err == nil {
		return nil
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
