package stdio

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/mcpconform/mcpconform/reports"
)

// How much is read from a channel.
const (
	MaxExchangeBytes = 16 << 20
	MaxRunBytes      = 48 << 20
	// keptOfFlood is how much of an answer that passed a limit stays as evidence.
	keptOfFlood = 64 << 10
)

// Channel carries everything that a server sends, whichever request it is for: stdout, or the stream of HTTP+SSE.
type Channel struct {
	// Frames are its lines or events, and Ended says why there are no more.
	Frames <-chan []byte
	Ended  func() *reports.Trouble
	// Reply sends the answer to a request of the server's, and does not block.
	Reply func(message []byte)
}

// Follow adds up to room bytes of frames to x's response, and reports whether the reader was done with them.
// The wait ends without trouble after listen, if that is set.
func (c Channel) Follow(ctx context.Context, reader Reader, listen, timeout time.Duration, room int, x *reports.Exchange) (done bool) {
	deadline := time.After(timeout)
	var patience <-chan time.Time
	if listen > 0 {
		patience = time.After(listen)
	}
	for {
		select {
		case frame, open := <-c.Frames:
			if !open {
				x.Trouble = c.Ended()
				return false
			}
			reaction := reader.Take(frame)
			for _, reply := range reaction.Replies {
				c.Reply(reply)
			}
			if !reaction.Drop && !record(x, frame, room) || reaction.Done {
				return x.Trouble == nil
			}
			if reaction.Patience > 0 {
				patience = time.After(reaction.Patience)
			}
		case <-patience:
			return false
		case <-deadline:
			x.Trouble = &reports.Trouble{Kind: reports.TimedOut, Message: fmt.Sprintf("nothing answered within %s", timeout)}
			return false
		case <-ctx.Done():
			x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: "the run was interrupted"}
			return false
		}
	}
}

// record adds a frame to the exchange, and reports whether there was room for it.
func record(x *reports.Exchange, frame []byte, room int) bool {
	if len(x.Response.Body)+len(frame) <= room {
		x.Response.Body = append(x.Response.Body, frame...)
		return true
	}
	kept := x.Response.Body[:min(len(x.Response.Body), keptOfFlood)]
	x.Response.Body = bytes.Clone(kept[:bytes.LastIndexByte(kept, '\n')+1])
	x.Trouble = TooMuchOutput()
	return false
}

// TooMuchOutput is the trouble of a channel that passed a limit.
func TooMuchOutput() *reports.Trouble {
	return &reports.Trouble{Kind: reports.Unjudgeable, Message: fmt.Sprintf(
		"the server wrote more than the suite reads: %d MiB for a request, %d MiB in a run", MaxExchangeBytes>>20, MaxRunBytes>>20)}
}
