package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

const (
	streamsInView = 6
	chunksShown   = 50
)

// pageStream is a timeline in a box of 100 by 100: time runs right, and bytes received run up.
type pageStream struct {
	Exchange           *result.Exchange
	Facts, Area, Ticks string
	Chunks             []pageChunk
	MoreChunks         int
}

type pageChunk struct{ At, Text string }

type timelines struct{ InView, Folded []pageStream }

// streams puts the longest in view: a JSON-RPC server may answer every request with a stream of one event.
func streams(r *result.Report) timelines {
	streamed := lists.Where(r.Exchanges, func(e *result.Exchange) bool { return e.Response != nil && len(e.Response.Chunks) > 0 })
	slices.SortStableFunc(streamed, func(a, b *result.Exchange) int { return len(b.Response.Chunks) - len(a.Response.Chunks) })
	all := lists.Map(streamed, timeline)
	split := min(len(all), streamsInView)
	return timelines{all[:split], all[split:]}
}

func timeline(e *result.Exchange) pageStream {
	body, chunks := e.Response.Body, e.Response.Chunks
	stream := pageStream{
		Exchange: e, MoreChunks: max(0, len(chunks)-chunksShown),
		Facts: fmt.Sprintf("first bytes after %s · %s · %s", duration(chunks[0].AtMS), words.Count(len(chunks), "read"), humanize.Bytes(uint64(len(body)))),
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
			stream.Chunks = append(stream.Chunks, pageChunk{duration(chunk.AtMS), Line(clip(body[start:end], textLimit))})
			start = end
		}
	}
	stream.Area, stream.Ticks = "M0 100"+area.String()+"H100V100Z", ticks.String()
	return stream
}
