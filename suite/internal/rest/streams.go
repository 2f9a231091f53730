package rest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

func (c *call) asStream() *call {
	c.request.Enough, c.request.Extra = reachedDone, anyFormat{}
	return c
}

// compressedStream is a stream, and where it came all at once the same request with no compression.
type compressedStream struct {
	*call
	uncompressed *call
}

func (a asking) stream(route, step, prompt string) *call {
	return a.text(route, step, object{"prompt": prompt, "stream": true}).asStream()
}

var plainStreams = modelProbe(schemas.Text, "stream", func(a asking) []*call {
	return a.askBeside(plainText, a.onRoutes(func(route string) *call { return a.stream(route, "stream", story(slices.Index(a.routes, route))) })...)
})

func streamChecks() []engine.Check {
	repeated := probe(plainStreams, "stream", engine.Inference, func(c client, stream *call) compressedStream {
		if stream.Header("Content-Encoding") == "" || !stream.OK() || !stream.Whole() || !arrivalOf(stream).atOnce() ||
			c.mayHaveSwapped(stream.visit) || stream.visit.wantsActivation() {
			return compressedStream{call: stream}
		}
		again := stream.again("uncompressed")
		again.visit = stream.visit
		again.request.Header.Set("Accept-Encoding", "identity")
		return compressedStream{stream, c.send(again)}
	}).In(visitFollowingUp)
	badRequest := textMistake(func(a asking) []*call {
		return []*call{a.text(namedRoute, "bad-stream", object{"prompt": nil, "stream": true}).asStream()}
	})
	streams := kept(schemas.Text, plainStreams)

	return engine.About{Profile: "streaming"}.Checks(
		served(streams, "inference.stream.answers", "A text model answers `stream: true` with a 2xx, on both routes.",
			"The standard documents streaming for text models.", Or(beASuccess(), succeed())),
		served(streams, "inference.stream.content-type", "A stream is sent as text/event-stream.",
			"The standard names this type.", HaveMediaType(eventStream)),
		served(streams, "inference.stream.ends", "A stream ends in time, by a clean close or by `data: [DONE]`.",
			"A client has no other way to learn that the answer is whole. After [DONE] the connection may stay open.", BeComplete()),
		streams.Must("inference.stream.utf8", "A stream is valid UTF-8.",
			"The WHATWG format has no other encoding. A character may be split between chunks.",
			expect(New(invalidUTF8))).Blocking(),
		streams.Must("inference.stream.events", "A stream has at least one event before its end, parsed as the WHATWG standard says.",
			"A client drops lines with no `data:` and data with no blank line after it. Any line ending, a BOM, comments and any payload are legal.",
			expect(New(noEvent))).Blocking(),
		streams.Must("inference.stream.last-event-finished", "A stream does not close in the middle of an event.",
			"A client silently discards an event that no blank line ends.",
			expect(haveFinishedEvents())),
		streams.Must("inference.stream.no-error", "A stream for a valid request has no `event: error` and no event with an `error` member that is set.",
			"The request failed, whatever the status said.",
			expect(haveNoErrorEvent())),
		streams.Should("inference.stream.single-prefix", "No event begins with a second `data:`.",
			"It is a legal payload, but nearly always an upstream stream wrapped twice, which no client can parse.",
			expect(haveNoEvent("one `data:` prefix", func(event sse.Event) bool { return strings.HasPrefix(event.Data, "data:") }))),
		kept(schemas.Text, engine.Merge(plainStreams, variedStream)).Should("inference.stream.no-dropped-lines", "Each line of a stream is a comment, or a field that a parser knows.",
			"A client drops any other in silence, and with it an error, or the text after a line break.",
			expect(New(droppedLine))),
		kept(schemas.Text, repeated).Should("inference.stream.not-held-back", "Compression does not hold a stream's events back until its end.",
			"Then nothing streams. A fast server also sends all at once, so this needs clear evidence: the same request, uncompressed, arrives bit by bit.",
			expectEventsAsMade),
		engine.All(engine.Merge(badRequest, missingPrompt)).Should("inference.stream.refuses-early", "A bad request for a stream gets a 4xx before the stream starts.",
			"Once 200 is sent, the status can no longer tell the client.",
			func(g *engine.G, calls []*call) {
				// The same mistake without a stream is another check's finding.
				stream, unstreamed := calls[0], calls[1:]
				g.NotApplicable("the server refuses no request for a missing prompt", unstreamed[0], stream.basis[0])
				if !slices.ContainsFunc(unstreamed, func(c *call) bool {
					return c.Whole() && !c.rejected() && !c.Refused() && c.Status() == stream.Status()
				}) {
					g.Expect(stream).To(HaveStatus(BeInClass(4)))
				}
			}),
	)
}

func invalidUTF8(c *call) []Mismatch {
	if utf8.Valid(c.Body()) {
		return nil
	}
	at := max(0, bytes.IndexRune(c.Body(), utf8.RuneError))
	return []Mismatch{{Where: "stream", Expected: "valid UTF-8", Actual: fmt.Sprintf("%s at byte %d", Show(c.Body()[at:]), at)}}
}

func noEvent(c *call) []Mismatch {
	if hasEvent(c.Body()) {
		return nil
	}
	return Differs("body", "`data:` lines and then a blank line", c.Body())
}

func droppedLine(c *call) []Mismatch {
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(c.Body()), "\ufeff"), func(r rune) bool { return r == '\r' || r == '\n' }) {
		switch field, value, _ := strings.Cut(line, ":"); {
		case field == "data" && isDone(sse.Event{Data: value}):
			return nil
		case strings.TrimSpace(line) != "" && !slices.Contains([]string{"", "data", "event", "id", "retry"}, field):
			return Differs("stream", "`data`, `event`, `id`, `retry` or a comment on each line", line)
		}
	}
	return nil
}

func haveFinishedEvents() Matcher {
	return haveNoEvent("a blank line after the last event", func(event sse.Event) bool { return event.Unfinished })
}

func haveNoErrorEvent() Matcher { return haveNoEvent("no error event", isErrorEvent) }

func haveNoEvent(expected string, wrong func(sse.Event) bool) Matcher {
	return New(func(c *call) []Mismatch {
		for event := range events(c.Body()) {
			if wrong(event) {
				return Differs("stream", expected, event.Data)
			}
		}
		return nil
	})
}

func expectEventsAsMade(g *engine.G, s compressedStream) {
	held := s.uncompressed != nil && s.uncompressed.Whole() && heldBack(s.call, s.uncompressed)
	seen := fmt.Sprintf("all of them at once after %.0f ms, under %s", arrivalOf(s.call).first, s.Header("Content-Encoding"))
	g.Expect(s).To(Have("stream", Words(seen), Provided(!held, "events as they are made")))
}
