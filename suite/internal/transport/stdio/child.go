package stdio

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
	"github.com/mcpconform/mcpconform/suite/internal/transport"
	"github.com/mcpconform/mcpconform/suite/internal/transport/process"
)

const (
	stopGrace = 2 * time.Second
	// maxQueuedWrites is more than one request and the replies that go with it.
	maxQueuedWrites = 40
)

// child is a running server. Its stdout is read only as fast as exchanges take the lines.
type child struct {
	*process.Process
	secrets *redact.Secrets
	lines   chan []byte
	readErr error
	writes  chan io.Reader
	stopped chan struct{}
}

func startChild(command string, secrets *redact.Secrets) (*child, error) {
	started, err := process.StartPiped(command)
	if err != nil {
		return nil, err
	}
	c := &child{
		Process: started, secrets: secrets, lines: make(chan []byte), writes: make(chan io.Reader, maxQueuedWrites),
		stopped: make(chan struct{}),
	}
	go c.read()
	go func() {
		for line := range c.writes {
			_, _ = io.Copy(c.Stdin, line) // A server that has gone shows as the end of its stdout.
		}
	}()
	return c, nil
}

func (c *child) read() {
	defer close(c.lines)
	scanner := bufio.NewScanner(c.Stdout)
	scanner.Buffer(nil, MaxExchangeBytes)
	for scanner.Scan() {
		select {
		case c.lines <- append(bytes.Clone(scanner.Bytes()), '\n'):
		case <-c.stopped:
			return
		}
	}
	c.readErr = scanner.Err()
}

// write never blocks. The queue fills only when the server has stopped reading, and then the request times out.
func (c *child) write(message []byte, cuts ...int) {
	select {
	case c.writes <- transport.InPieces(append(bytes.Clone(message), '\n'), cuts):
	default:
	}
}

func (c *child) stop() error {
	close(c.stopped)
	close(c.writes)
	return c.Stop(stopGrace)
}

func (c *child) exchange(ctx context.Context, req *engine.Request, timeout time.Duration, room int, x *reports.Exchange) {
	c.write(req.Body, req.Cuts...)
	channel := Channel{Frames: c.lines, Ended: c.ended, Reply: func(message []byte) { c.write(message) }}
	channel.Follow(ctx, req.Extra.(Use), req.Listen, timeout, room, x)
	if x.Trouble != nil && x.Trouble.Kind == reports.TimedOut {
		x.Trouble.Message += c.endOfLog()
	}
}

// ended says why stdout has no more lines.
func (c *child) ended() *reports.Trouble {
	if c.readErr != nil {
		return TooMuchOutput()
	}
	what := "the command closed its stdout"
	select {
	case <-c.Exited():
		what = "the command ended with " + c.State().String()
	case <-time.After(stopGrace):
	}
	return &reports.Trouble{Kind: reports.Broken, Message: what + c.endOfLog()}
}

func (c *child) endOfLog() string {
	const shown = 1000
	// Secrets go before the log is clipped, which could cut one in two.
	log := strings.TrimSpace(c.secrets.Output(c.Log()))
	if log == "" {
		return ""
	}
	return fmt.Sprintf("; its stderr ends with %q", strings.ToValidUTF8(log[max(0, len(log)-shown):], ""))
}

// finish closes stdin, and records what the server still writes and whether it exits.
func (c *child) finish(req *engine.Request, room int, x *reports.Exchange) {
	_ = c.Stdin.Close() // It is closed already if the server has gone.
	deadline := time.After(req.Listen)
	var exited <-chan struct{}
	for output := c.lines; ; {
		select {
		case line, open := <-output:
			if !open {
				output, exited = nil, c.Exited()
			} else if !req.Extra.(Use).Take(line).Drop && !record(x, line, room) {
				return
			}
			continue
		case <-exited:
		case <-deadline:
		}
		if state := c.State(); state != nil {
			x.Response.Header = http.Header{HeaderExit: {state.String()}}
		}
		return
	}
}
