package content

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
)

// frame is the text of one message: a body, a line of stdout, or the data of an event, which may lie in several lines.
type frame []span

type span struct{ start, end int }

func (f frame) text(body []byte) []byte {
	lines := make([][]byte, len(f))
	for i, s := range f {
		lines[i] = body[s.start:s.end]
	}
	return bytes.Join(lines, []byte("\n"))
}

func isStream(x *reports.Exchange) bool {
	return strings.HasPrefix(strings.ToLower(x.Response.Header.Get("Content-Type")), "text/event-stream")
}

// framesOf cuts an answer into frames. What lies between them is the stream's own syntax.
func framesOf(x *reports.Exchange) (frames []frame) {
	body, stdio := x.Response.Body, x.Request.Method == "STDIO"
	if !stdio && !isStream(x) {
		return []frame{{{0, len(body)}}}
	}
	var event frame
	for start := 0; start < len(body); {
		end := len(body)
		if i := bytes.IndexAny(body[start:], "\r\n"); i >= 0 {
			end = start + i
		}
		line := bytes.TrimPrefix(body[start:end], []byte("\uFEFF"))
		switch field, value, _ := bytes.Cut(line, []byte(":")); {
		case len(line) == 0 && event != nil:
			frames, event = append(frames, event), nil
		case len(line) == 0:
		case !stdio && string(field) == "data":
			event = append(event, span{end - len(value), end})
		case stdio, len(field) > 0 && string(field) != "id" && string(field) != "event" && string(field) != "retry":
			frames = append(frames, frame{{start, end}})
		}
		if start = end + 1; bytes.HasPrefix(body[end:], []byte("\r\n")) {
			start++
		}
	}
	return append(frames, event)
}

// edit replaces a span of a body.
type edit struct {
	span
	with []byte
}

// rewriteFrames returns an answer with what change makes of each frame, and with its chunks ending where they did.
// The change may leave out a frame's last lines, but adds none.
func rewriteFrames(x *reports.Exchange, change func(text []byte) []byte) *reports.Response {
	body := x.Response.Body
	var edits []edit
	for _, f := range framesOf(x) {
		lines := bytes.SplitN(change(f.text(body)), []byte("\n"), len(f))
		for i, line := range append(lines, make([][]byte, len(f)-len(lines))...) {
			if !bytes.Equal(line, body[f[i].start:f[i].end]) {
				edits = append(edits, edit{f[i], line})
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	changed := *x.Response
	changed.Body, changed.Chunks = nil, nil
	from, chunks := 0, x.Response.Chunks
	for _, e := range append(edits, edit{span: span{len(body), len(body) + 1}}) {
		for ; len(chunks) > 0 && chunks[0].End < e.end; chunks = chunks[1:] {
			changed.Chunks = append(changed.Chunks, reports.Chunk{AtMS: chunks[0].AtMS, End: len(changed.Body) + min(chunks[0].End, e.start) - from})
		}
		changed.Body = append(append(changed.Body, body[from:e.start]...), e.with...)
		from = e.end
	}
	return &changed
}
