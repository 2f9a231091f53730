package wire

import (
	"bytes"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// Answer is a response that has not been sent yet.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// IsStream reports whether the answer is an event stream.
func (a *Answer) IsStream() bool { return strings.HasPrefix(a.Header.Get("Content-Type"), EventStream) }

// Append adds to the body.
func (a *Answer) Append(p []byte) { a.Body = append(a.Body, p...) }

// Send writes the whole answer.
func (a *Answer) Send(w http.ResponseWriter) {
	a.Header.Set("Content-Length", strconv.Itoa(len(a.Body)))
	maps.Copy(w.Header(), a.Header)
	w.WriteHeader(a.Status)
	w.Write(a.Body)
}

// Begin writes the status and the headers, and returns what sends each piece of the body at once.
func (a *Answer) Begin(w http.ResponseWriter) Sink {
	maps.Copy(w.Header(), a.Header)
	w.WriteHeader(a.Status)
	send := func(p []byte) {
		w.Write(p)
		http.NewResponseController(w).Flush()
	}
	if a.IsStream() {
		send(nil)
	}
	return send
}

// A Sink takes a body piece by piece.
type Sink func([]byte)

func (s Sink) Write(p []byte) (int, error) {
	s(p)
	return len(p), nil
}

// Split returns a sink that hands on whatever stands before each separator.
func Split(separator string, next Sink) Sink {
	var pending []byte
	return func(p []byte) {
		parts := bytes.Split(append(pending, p...), []byte(separator))
		for _, part := range parts[:len(parts)-1] {
			next(part)
		}
		pending = parts[len(parts)-1]
	}
}

// Tap takes the answer that serve writes: open gets its status and headers, and returns where its body goes.
func Tap(serve func(http.ResponseWriter), open func(*Answer) Sink) *Answer {
	t := &tap{answer: &Answer{Header: http.Header{}}, open: open}
	serve(t)
	t.WriteHeader(http.StatusOK)
	return t.answer
}

type tap struct {
	answer *Answer
	open   func(*Answer) Sink
	body   Sink
}

func (t *tap) Header() http.Header { return t.answer.Header }

func (t *tap) WriteHeader(status int) {
	if t.body == nil {
		t.answer.Status = status
		t.body = t.open(t.answer)
	}
}

func (t *tap) Write(p []byte) (int, error) {
	t.WriteHeader(http.StatusOK)
	return t.body.Write(p)
}
