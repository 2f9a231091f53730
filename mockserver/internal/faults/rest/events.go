package rest

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const (
	// plainEvent is how the reference server frames an event. In such a template, $data and $index stand for the event's own.
	plainEvent = "data: $data\n\n"
	done       = "[DONE]"
	// midway is the index of the event at which a stream goes wrong, unless it ends sooner.
	midway = 5
)

// reframe sends what frame returns in place of each event, as the events come.
func reframe(frame func(index int, data string) string) Action {
	return func(w http.ResponseWriter, c *Call) {
		wire.Tap(c.Forward, func(a *Answer) wire.Sink {
			send, index := a.Begin(w), 0
			if !a.IsStream() {
				return send
			}
			return wire.Split("\n\n", func(block []byte) {
				send([]byte(frame(index, strings.TrimPrefix(string(block), "data: "))))
				index++
			})
		})
	}
}

func event(data string) string { return "data: " + data + "\n\n" }

// framed takes a template for the first event, one for those that follow, and one for [DONE].
func framed(first, middle, last string) Action {
	return reframe(func(index int, data string) string {
		template := middle
		if index == 0 {
			template = first
		} else if data == done {
			template = last
		}
		return strings.NewReplacer("$data", data, "$index", strconv.Itoa(index)).Replace(template)
	})
}

func eachEvent(template string) Action { return framed(template, template, template) }
func beforeEvents(text string) Action  { return framed(text+plainEvent, plainEvent, plainEvent) }
func onlyEvent(text string) Action     { return framed(text, "", "") }
func endWith(text string) Action       { return framed(plainEvent, plainEvent, text) }

// editEvents changes the JSON payload of each event.
func editEvents(change Change) Action {
	return reframe(func(_ int, data string) string {
		if payload := Decode([]byte(data)); payload != nil {
			data = string(Encode(change(payload)))
		}
		return event(data)
	})
}

// cutShort ends a stream midway with tail, and stops the model.
func cutShort(tail string) Action {
	return func(w http.ResponseWriter, c *Call) {
		ctx, stop := context.WithCancel(c.Request.Context())
		defer stop()
		reframe(func(index int, data string) string {
			switch {
			case ctx.Err() != nil:
				return ""
			case index < midway && data != done:
				return event(data)
			}
			stop()
			return tail
		})(w, &Call{Request: c.Request.WithContext(ctx), Next: c.Next, Memory: c.Memory})
	}
}

// inPieces flushes each answer in the pieces that split makes of each write, a moment apart.
func inPieces(split func([]byte) [][]byte) Action {
	return func(w http.ResponseWriter, c *Call) {
		wire.Tap(c.Forward, func(a *Answer) wire.Sink {
			a.Header.Del("Content-Length")
			send := a.Begin(w)
			return func(p []byte) {
				for _, piece := range split(p) {
					send(piece)
					c.Wait(time.Millisecond)
				}
			}
		})
	}
}

// compress gzips each answer. Without eachWrite, the compressor holds everything until the end.
func compress(eachWrite bool) Action {
	return func(w http.ResponseWriter, c *Call) {
		compressor, _ := gzip.NewWriterLevel(io.Discard, gzip.HuffmanOnly) // Only a bad level fails.
		wire.Tap(c.Forward, func(a *Answer) wire.Sink {
			a.Header.Del("Content-Length")
			a.Header.Set("Content-Encoding", "gzip")
			compressor.Reset(a.Begin(w))
			return func(p []byte) {
				if _, _ = compressor.Write(p); eachWrite {
					_ = compressor.Flush()
				}
			}
		})
		_ = compressor.Close()
	}
}
