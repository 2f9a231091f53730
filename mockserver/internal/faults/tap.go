package faults

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"time"
)

// tap lets the server answer, and hands over the answer as it is written:
// head gets the status and headers, and returns what takes the body.
func (c *Call) tap(w http.ResponseWriter, head func(status int, header http.Header) func([]byte)) {
	writer := &tapWriter{outer: w, header: http.Header{}, head: head}
	c.Forward(writer)
	writer.WriteHeader(http.StatusOK)
}

type tapWriter struct {
	outer  http.ResponseWriter
	header http.Header
	head   func(int, http.Header) func([]byte)
	body   func([]byte)
}

func (t *tapWriter) Header() http.Header { return t.header }

func (t *tapWriter) WriteHeader(status int) {
	if t.body == nil {
		t.body = t.head(status, t.header)
	}
}

func (t *tapWriter) Write(p []byte) (int, error) {
	t.WriteHeader(http.StatusOK)
	t.body(p)
	return len(p), nil
}

// Flush has nothing to do: what passes a tap is flushed with each write, or held on purpose.
func (*tapWriter) Flush() {}

// SetWriteDeadline lets the server keep its guard against clients that stop reading.
func (t *tapWriter) SetWriteDeadline(deadline time.Time) error {
	return http.NewResponseController(t.outer).SetWriteDeadline(deadline)
}

// SetReadDeadline does the same for clients that stop sending.
func (t *tapWriter) SetReadDeadline(deadline time.Time) error {
	return http.NewResponseController(t.outer).SetReadDeadline(deadline)
}

func isStream(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "text/event-stream")
}

// begin sends a head, and returns what sends each piece of the body at once.
func begin(w http.ResponseWriter, status int, header http.Header) func([]byte) {
	(&Answer{Status: status, Header: header}).sendHead(w)
	send := func(p []byte) {
		_, _ = w.Write(p)
		_ = http.NewResponseController(w).Flush()
	}
	if isStream(header) {
		send(nil)
	}
	return send
}

// rehead changes the status and headers of any answer, and lets its body flow.
func rehead(apply rewriting) action {
	return func(w http.ResponseWriter, c *Call) {
		c.tap(w, func(status int, header http.Header) func([]byte) {
			head := &Answer{Status: status, Header: header}
			apply(head, c)
			return begin(w, head.Status, head.Header)
		})
	}
}

// event is one event of the reference server's stream.
type event struct {
	index int
	data  string
}

// midway is the index of the event at which a stream goes wrong, unless it ends sooner.
const midway = 5

func (e event) String() string { return "data: " + e.data + "\n\n" }

func (e event) done() bool { return e.data == "[DONE]" }

// reframe sends what frame returns in place of each event, as the events come.
func reframe(frame func(event) string) action {
	return func(w http.ResponseWriter, c *Call) {
		c.tap(w, func(status int, header http.Header) func([]byte) {
			send := begin(w, status, header)
			if !isStream(header) {
				return send
			}
			var pending []byte
			index := 0
			return func(p []byte) {
				pending = append(pending, p...)
				for {
					block, rest, whole := bytes.Cut(pending, []byte("\n\n"))
					if !whole {
						return
					}
					send([]byte(frame(event{index, strings.TrimPrefix(string(block), "data: ")})))
					pending, index = rest, index+1
				}
			}
		})
	}
}

// repay changes the JSON payload of each event.
func repay(apply change) action {
	return reframe(func(e event) string {
		if payload := decode([]byte(e.data)); payload != nil {
			e.data = string(encode(apply(payload)))
		}
		return e.String()
	})
}

// cutShort ends a stream midway with tail, and then does what then does.
func cutShort(tail string, then action) action {
	return func(w http.ResponseWriter, c *Call) {
		inner, stop := c.cancellable()
		defer stop()
		cut := false
		reframe(func(e event) string {
			switch {
			case cut:
				return ""
			case e.index < midway && !e.done():
				return e.String()
			}
			cut = true
			stop()
			return tail
		})(w, inner)
		if cut {
			then(w, c)
		}
	}
}

// inPieces flushes each answer in the pieces that split makes of each write, a moment apart.
func inPieces(split func([]byte) [][]byte) action {
	return func(w http.ResponseWriter, c *Call) {
		c.tap(w, func(status int, header http.Header) func([]byte) {
			header.Del("Content-Length")
			send := begin(w, status, header)
			return func(p []byte) {
				for _, piece := range split(p) {
					send(piece)
					c.wait(time.Millisecond)
				}
			}
		})
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// compress gzips each answer. Without eachWrite, the compressor holds everything until the end.
func compress(eachWrite bool) action {
	return func(w http.ResponseWriter, c *Call) {
		compressor, _ := gzip.NewWriterLevel(io.Discard, gzip.HuffmanOnly) // Only a bad level fails.
		c.tap(w, func(status int, header http.Header) func([]byte) {
			header.Del("Content-Length")
			header.Set("Content-Encoding", "gzip")
			compressor.Reset(writerFunc(begin(w, status, header)))
			return func(p []byte) {
				_, _ = compressor.Write(p)
				if eachWrite {
					_ = compressor.Flush()
				}
			}
		})
		_ = compressor.Close()
	}
}
