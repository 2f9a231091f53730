package rest

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

const (
	eventStream  = "text/event-stream"
	streamIsDone = "[DONE]"
)

func isDone(event sse.Event) bool { return strings.TrimSpace(event.Data) == streamIsDone }

// events yields what a stream sent before [DONE], since a client stops there.
func events(body []byte) iter.Seq[sse.Event] {
	return func(yield func(sse.Event) bool) {
		for event := range sse.Events(body) {
			if isDone(event) && !event.Unfinished || !yield(event) {
				return
			}
		}
	}
}

func hasEvent(body []byte) bool {
	for event := range events(body) {
		return !event.Unfinished
	}
	return false
}

// reachedDone reports whether a stream has sent [DONE], after which it may stay open.
// Only the tail is parsed, because this is asked after every read.
func reachedDone(body []byte) bool {
	const tailSize = 17 << 10
	tail := body[max(0, len(body)-tailSize):]
	if !bytes.Contains(tail, []byte(streamIsDone)) {
		return false
	}
	for event := range sse.Events(tail) {
		if isDone(event) && !event.Unfinished {
			return true
		}
	}
	return false
}

func isErrorEvent(event sse.Event) bool {
	var payload schemas.Document
	if strings.Contains(event.Data, `"error"`) {
		payload, _ = schemas.Decode([]byte(event.Data))
	}
	return event.Name == "error" || isErrorValue(jsonvalue.Object(payload.Value)["error"])
}

// arrival is when a stream's events came, in milliseconds after the request.
type arrival struct {
	first, last float64
	events      int
}

func arrivalOf(c *call) (times arrival) {
	for event := range events(c.Body()) {
		chunks := c.Response.Chunks
		i, _ := slices.BinarySearchFunc(chunks, event.End, func(chunk reports.Chunk, end int) int { return chunk.End - end })
		if i == len(chunks) {
			break
		}
		if times.last = chunks[i].AtMS; times.events == 0 {
			times.first = times.last
		}
		times.events++
	}
	return times
}

// Below these figures, scheduling alone could explain what was seen.
const (
	minEvents   = 3
	minDelayMS  = 40
	longDelayMS = 250
)

// atOnce reports whether several events came in one burst, after a noticeable wait.
func (a arrival) atOnce() bool {
	return a.events >= minEvents && a.first >= minDelayMS && a.last-a.first < a.first/10
}

// heldBack compares a compressed stream that came at once with the same request made again.
func heldBack(compressed, again *call) bool {
	held, free := arrivalOf(compressed), arrivalOf(again)
	if again.Header("Content-Encoding") != "" {
		// The server compresses whatever it is told, so a long wait twice over is all there is to go on.
		return free.atOnce() && min(held.first, free.first) >= longDelayMS
	}
	return free.events >= minEvents && free.last-free.first >= minDelayMS && held.first > (free.first+free.last)/2
}
