package rest

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

const eventStream = "text/event-stream"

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

// firstEvent is the first event that matches.
func firstEvent(body []byte, matches func(sse.Event) bool) (sse.Event, bool) {
	for event := range events(body) {
		if matches(event) {
			return event, true
		}
	}
	return sse.Event{}, false
}

func isErrorEvent(event sse.Event) bool {
	if event.Name == "error" {
		return true
	}
	if !strings.Contains(event.Data, `"error"`) {
		return false
	}
	payload, _ := schemas.Decode([]byte(event.Data))
	member, _ := engine.Field(payload.Value, "error")
	return isErrorValue(member)
}

func streams(body func(*engine.Answer)) func(*engine.Judge) {
	return inferences(schemas.Text, only(stepStream), func(a *engine.Answer, _ *inference) { body(a) })
}

func noEvent(matches func(sse.Event) bool, expected string) func(*engine.Judge) {
	return streams(func(a *engine.Answer) {
		if event, found := firstEvent(a.Body(), matches); found {
			a.Fault("stream", expected, engine.Show(event.Data))
		}
	})
}

func streamGates() []engine.Check {
	return kindChecks(profileStreaming, noTextModel, probeStream, engine.Check{
		ID:          "inference.stream.answers",
		Requirement: "A text model answers `stream: true` with a 2xx, on both routes.",
		Reason:      "The standard documents streaming for text models.",
		Judge: streams(func(a *engine.Answer) {
			if a.Response != nil || a.Complete() {
				began(a, "a 2xx")
			}
		}),
	}, engine.Check{
		ID:          "inference.stream.content-type",
		Requirement: "A stream is sent as text/event-stream.",
		Reason:      "The standard names this type.",
		Judge: streams(func(a *engine.Answer) {
			if a.MediaType() != eventStream {
				a.ExpectHeader("Content-Type").To(Equal(eventStream), eventStream)
			}
		}),
	}, engine.Check{
		ID:          "inference.stream.ends",
		Requirement: "A stream ends in time, by a clean close or by `data: [DONE]`.",
		Reason:      "A client has no other way to learn that the answer is whole. After [DONE] the connection may stay open.",
		Judge:       streams(func(a *engine.Answer) { a.Complete() }),
	})
}

func streamChecks() []engine.Check {
	return kindChecks(profileStreaming, noTextModel, probeStream, engine.Check{
		ID: "inference.stream.utf8", Level: must, Gate: true,
		Requirement: "A stream is valid UTF-8.",
		Reason:      "The WHATWG format has no other encoding. A character may be split between chunks.",
		Judge: streams(func(a *engine.Answer) {
			if body := a.Body(); !utf8.Valid(body) {
				at := max(0, bytes.IndexRune(body, utf8.RuneError))
				a.Fault("stream", "valid UTF-8", fmt.Sprintf("%s at byte %d", engine.Show(body[at:]), at))
			}
		}),
	}, engine.Check{
		ID: "inference.stream.events", Level: must, Gate: true,
		Requirement: "A stream has at least one event before its end, parsed as the WHATWG standard says.",
		Reason:      "A client drops lines with no `data:` and data with no blank line after it. Any line ending, a BOM, comments and any payload are legal.",
		Judge: streams(func(a *engine.Answer) {
			if _, found := firstEvent(a.Body(), func(event sse.Event) bool { return !event.Unfinished }); !found {
				a.Fault("stream", "`data:` lines and then a blank line", engine.Show(a.Body()))
			}
		}),
	}, engine.Check{
		ID: "inference.stream.last-event-finished", Level: must,
		Requirement: "A stream does not close in the middle of an event.",
		Reason:      "A client silently discards an event that no blank line ends.",
		Judge:       noEvent(func(event sse.Event) bool { return event.Unfinished }, "a blank line after the last event"),
	}, engine.Check{
		ID: "inference.stream.no-error", Level: must,
		Requirement: "A stream for a valid request has no `event: error` and no event with an `error` member that is set.",
		Reason:      "The request failed, whatever the status said.",
		Judge:       noEvent(isErrorEvent, "no error event"),
	}, engine.Check{
		ID: "inference.stream.single-prefix", Level: should,
		Requirement: "No event begins with a second `data:`.",
		Reason:      "It is a legal payload, but nearly always an upstream stream wrapped twice, which no client can parse.",
		Judge:       noEvent(func(event sse.Event) bool { return strings.HasPrefix(event.Data, "data:") }, "one `data:` prefix"),
	}, engine.Check{
		ID: "inference.stream.not-held-back", Level: should,
		Requirement: "Compression does not hold a stream's events back until its end.",
		Reason:      "Then nothing streams. A fast server also sends all at once, so this needs clear evidence: the same request, uncompressed, arrives bit by bit.",
		Judge: inferences(schemas.Text, only(stepStream), func(a *engine.Answer, i *inference) {
			if i.uncompressed != nil && i.uncompressed.Whole() && heldBack(i.call, i.uncompressed) {
				a.Fault("stream", "events as they are made", fmt.Sprintf("all of them at once after %.0f ms, under %s", arrivalOf(i.call).first, a.Header("Content-Encoding")))
			}
		}),
	}, engine.Check{
		ID: "inference.stream.refuses-early", Level: should, Probes: probes(probeBadText), Absent: "the server refuses no request for a missing prompt",
		Requirement: "A bad request for a stream gets a 4xx before the stream starts.",
		Reason:      "Once 200 is sent, the status can no longer tell the client.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, slices.DeleteFunc(slices.Clone(o.mistakes[stepBadStream]), func(c *call) bool {
				// The same fault without a stream is another check's finding.
				return slices.ContainsFunc(o.mistakes[stepNoPrompt], func(plain *call) bool {
					return plain.Whole() && !plain.rejected() && !plain.Refused() && plain.Status() == c.Status()
				})
			}), func(a *engine.Answer, _ *call) { a.ExpectStatus().To(beClientError(), "a 4xx") })
		}),
	})
}

// arrival is when a stream's events came, in milliseconds after the request.
type arrival struct {
	first, last float64
	events      int
}

func arrivalOf(c *call) (times arrival) {
	chunks := c.Response.Chunks
	for event := range events(c.Body()) {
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
