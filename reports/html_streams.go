package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
)

const (
	streamsInView = 6
	chunksShown   = 50
)

// pageStream is a timeline in a box of 100 by 100: time runs right, and bytes received run up.
type pageStream struct {
	Exchange                        int
	Title, Purpose, Facts, Duration string
	Area, Ticks                     string
	Chunks                          []pageChunk
	MoreChunks                      int
}

type pageChunk struct{ At, Text string }

// pageStreams puts the longest in view: a JSON-RPC server may answer every request with a stream of one event.
func (r *Report) pageStreams() (inView, folded []pageStream) {
	var streamed []*Exchange
	for i := range r.Exchanges {
		if e := &r.Exchanges[i]; e.Response != nil && len(e.Response.Chunks) > 0 {
			streamed = append(streamed, e)
		}
	}
	slices.SortStableFunc(streamed, func(a, b *Exchange) int { return len(b.Response.Chunks) - len(a.Response.Chunks) })
	all := mapSlice(streamed, (*Exchange).timeline)
	split := min(len(all), streamsInView)
	return all[:split], all[split:]
}

func (e *Exchange) timeline() pageStream {
	body, chunks := e.Response.Body, e.Response.Chunks
	stream := pageStream{
		Exchange: e.ID, Title: line(e.title()), Purpose: line(e.purpose()), Duration: duration(e.DurationMS), MoreChunks: max(0, len(chunks)-chunksShown),
		Facts: fmt.Sprintf("first bytes after %s · %s · %s", duration(chunks[0].AtMS), words.Count(len(chunks), "read"), byteCount(len(body))),
	}
	var area, ticks strings.Builder
	// Reads closer together than this, in percent of the width, are drawn as one.
	const closest = 0.25
	drawn, start := -closest, 0
	for i, chunk := range chunks {
		if x := percent(chunk.AtMS, e.DurationMS); x-drawn >= closest || i == len(chunks)-1 {
			fmt.Fprintf(&area, "H%gV%.4g", x, 100-percent(float64(chunk.End), float64(len(body))))
			fmt.Fprintf(&ticks, "M%g 100v14", x)
			drawn = x
		}
		if end := min(max(chunk.End, start), len(body)); i < chunksShown {
			const textLimit = 200
			stream.Chunks = append(stream.Chunks, pageChunk{duration(chunk.AtMS), line(clip(body[start:end], textLimit))})
			start = end
		}
	}
	stream.Area, stream.Ticks = "M0 100"+area.String()+"H100V100Z", ticks.String()
	return stream
}
