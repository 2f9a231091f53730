package faults

import (
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// Answer is a whole response that has not been sent yet.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send writes the answer.
func (a *Answer) Send(w http.ResponseWriter) {
	a.declareLength()
	a.sendHead(w)
	_, _ = w.Write(a.Body)
}

func (a *Answer) isJSON() bool {
	return strings.HasPrefix(a.Header.Get("Content-Type"), "application/json")
}

func (a *Answer) declareLength() { a.Header.Set("Content-Length", strconv.Itoa(len(a.Body))) }

func (a *Answer) sendHead(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.Header)
	w.WriteHeader(a.Status)
}

type recorder struct{ answer Answer }

func (r *recorder) Header() http.Header    { return r.answer.Header }
func (r *recorder) WriteHeader(status int) { r.answer.Status = status }
func (*recorder) Flush()                   {}

func (r *recorder) Write(p []byte) (int, error) {
	r.answer.Body = append(r.answer.Body, p...)
	return len(p), nil
}
