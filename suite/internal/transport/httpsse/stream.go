package httpsse

import (
	"bufio"
	"context"
	"io"
	"iter"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
)

// releasePause lets a server with room for one stream see that it has closed, before the next opens.
const releasePause = 50 * time.Millisecond

// Stream is the event stream of one conversation, which makes one exchange at a time and closes it.
type Stream struct {
	stdio.Channel
	// Base is what stands before the data of the endpoint event to make it a URL.
	Base string

	cancel context.CancelFunc
	// opening and setup are the command and the messages that come before a request, to repeat it.
	opening string
	setup   []string
}

// Close drops the connection, which ends the session.
func (s *Stream) Close() {
	if s.cancel != nil {
		s.cancel()
		s.cancel = nil
		time.Sleep(releasePause)
	}
}

// read feeds the channel, only as fast as exchanges take the events.
func (s *Stream) read(ctx context.Context, body io.Reader) {
	events, end := make(chan []byte), &reports.Trouble{Kind: reports.Broken, Message: "the event stream ended"}
	s.Frames, s.Ended = events, func() *reports.Trouble {
		if ctx.Err() != nil {
			return &reports.Trouble{Kind: reports.Unjudgeable, Message: "the event stream was closed on our side"}
		}
		return end
	}
	go func() {
		defer close(events)
		for frame := range frames(body, stdio.MaxExchangeBytes) {
			select {
			case events <- frame:
			case <-ctx.Done():
				return
			}
		}
	}()
}

// frames cuts a stream after each blank line, without waiting to see whether an LF follows a CR.
// What is left at the end, or has passed the limit, is the last frame.
func frames(stream io.Reader, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var frame []byte
		var previous byte
		for reader := bufio.NewReader(stream); len(frame) <= limit; {
			b, err := reader.ReadByte()
			if err != nil {
				break
			}
			frame = append(frame, b)
			if previous == '\n' && b == '\n' || (previous == '\n' || previous == '\r') && b == '\r' {
				if !yield(frame) {
					return
				}
				frame = nil
			}
			previous = b
		}
		if len(frame) > 0 {
			yield(frame)
		}
	}
}
