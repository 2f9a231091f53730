package jsonrpc

import (
	"bytes"
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// unframer is a ResponseWriter that hands on the messages of an answer: those
// of an event stream as they come, and any other body whole, at finish.
type unframer struct {
	header  http.Header
	status  int
	pending []byte
	emit    func(status int, message []byte)
}

func newUnframer(emit func(status int, message []byte)) *unframer {
	return &unframer{header: http.Header{}, status: http.StatusOK, emit: emit}
}

func (u *unframer) Header() http.Header    { return u.header }
func (u *unframer) WriteHeader(status int) { u.status = status }
func (*unframer) Flush()                   {}

func (u *unframer) Write(p []byte) (int, error) {
	u.pending = append(u.pending, p...)
	if u.header.Get("Content-Type") == wire.EventStream {
		whole := bytes.LastIndexByte(u.pending, '\n') + 1
		for line := range bytes.Lines(u.pending[:whole]) {
			if message := wire.EventData(line); len(message) > 0 {
				u.emit(u.status, message)
			}
		}
		u.pending = bytes.Clone(u.pending[whole:])
	}
	return len(p), nil
}

func (u *unframer) finish() {
	if len(u.pending) > 0 {
		u.emit(u.status, u.pending)
	}
}
