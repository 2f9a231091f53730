package faults

import (
	"bytes"
	"io"
	"net/http"
)

// Call is one request on its way to the reference server.
type Call struct {
	Request *http.Request
	Next    http.Handler
	Memory  *Memory
}

// heldBody is a request body that was read ahead. It replays the bytes and
// then the error that ended them, so an oversized body is still refused.
type heldBody struct {
	data []byte
	rest bytes.Reader
	err  error
}

func (b *heldBody) Read(p []byte) (int, error) {
	if b.rest.Len() == 0 && b.err != nil {
		return 0, b.err
	}
	return b.rest.Read(p)
}

func (*heldBody) Close() error { return nil }

// Body returns the request's body, which the server can still read afterwards.
func (c *Call) Body() []byte {
	held, ok := c.Request.Body.(*heldBody)
	if !ok {
		held = &heldBody{}
		if c.Request.Body != nil {
			held.data, held.err = io.ReadAll(c.Request.Body)
		}
		c.Request.Body = held
	}
	held.rest.Reset(held.data)
	return held.data
}

// SetBody replaces the body that the server will read.
func (c *Call) SetBody(data []byte) {
	held := &heldBody{data: data}
	held.rest.Reset(data)
	c.Request = c.Request.Clone(c.Request.Context())
	c.Request.Body, c.Request.ContentLength = held, int64(len(data))
}

// Forward lets the server answer as it would.
func (c *Call) Forward(w http.ResponseWriter) { c.Next.ServeHTTP(w, c.Request) }

// Record lets the server answer into a buffer.
func (c *Call) Record() *Answer {
	buffer := &recorder{Answer{Status: http.StatusOK, Header: http.Header{}}}
	c.Forward(buffer)
	return &buffer.answer
}
