package jsonrpc

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/process"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

const (
	maxExchangeBytes = 16 << 20
	maxRunBytes      = 48 << 20
	// keptOfFlood is how much of an answer that passed a limit stays as evidence.
	keptOfFlood = 64 << 10

	stopGrace = 2 * time.Second
	// strayGrace is how long the right response may follow one with a wrong id.
	// Once a server has shown that it gets ids wrong, the wait is misnumberedGrace.
	strayGrace, misnumberedGrace = time.Second, 20 * time.Millisecond
	// maxQueuedWrites is more than one request and the replies that go with it.
	maxQueuedWrites = 4 * maxReplies
)

// child is a running server. Its stdout is read only as fast as exchanges take the lines.
type child struct {
	*process.Process
	secrets *redact.Secrets
	lines   chan []byte
	readErr error
	writes  chan []byte
	stopped chan struct{}

	// issued has the id of every request, and is true for those that were given up.
	issued map[string]bool
	// notified is positive during a notification's exchange and the next, when a response without an id may be meant for it.
	notified    int
	misnumbered bool
}

func startChild(command string, secrets *redact.Secrets) (*child, error) {
	started, err := process.StartPiped(command)
	if err != nil {
		return nil, err
	}
	c := &child{
		Process: started, secrets: secrets, lines: make(chan []byte), writes: make(chan []byte, maxQueuedWrites),
		stopped: make(chan struct{}), issued: map[string]bool{},
	}
	go c.read()
	go func() {
		for line := range c.writes {
			_, _ = c.Stdin.Write(line) // A server that has gone shows as the end of its stdout.
		}
	}()
	return c, nil
}

func (c *child) read() {
	defer close(c.lines)
	scanner := bufio.NewScanner(c.Stdout)
	scanner.Buffer(nil, maxExchangeBytes)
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
func (c *child) write(message []byte) {
	select {
	case c.writes <- append(bytes.Clone(message), '\n'):
	default:
	}
}

func (c *child) stop() error {
	close(c.stopped)
	close(c.writes)
	return c.Stop(stopGrace)
}

// wait is the state of one exchange.
type wait struct {
	*child
	request *engine.Request
	// pending has the ids that await a response.
	pending map[string]bool
	batch   bool
	replied int
	// patience ends the wait without trouble.
	patience <-chan time.Time
}

func (c *child) exchange(ctx context.Context, req *engine.Request, timeout time.Duration, room int, x *reports.Exchange) {
	w := c.begin(req)
	defer w.abandon()
	deadline := time.After(timeout)
	for len(w.pending) > 0 {
		select {
		case line, open := <-c.lines:
			if !open {
				x.Trouble = c.ended()
				return
			}
			if w.take(line) && !record(x, line, room) {
				return
			}
		case <-w.patience:
			c.misnumbered = c.misnumbered || req.Listen == 0
			return
		case <-deadline:
			x.Trouble = &reports.Trouble{Kind: reports.TimedOut, Message: fmt.Sprintf("nothing answered within %s%s", timeout, c.lastWords())}
			return
		case <-ctx.Done():
			x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: "the run was interrupted"}
			return
		}
	}
}

func (c *child) begin(req *engine.Request) *wait {
	w := &wait{child: c, request: req, pending: map[string]bool{}}
	c.notified--
	for _, m := range decodeAll(lines(req.Body)) {
		if w.batch = w.batch || m.batched; m.isRequest() {
			w.pending[m.id()], c.issued[m.id()] = true, false
		} else {
			c.notified = 2
		}
	}
	// The patience for a batch starts when the request behind it has been answered.
	if req.Listen > 0 && !w.batch {
		w.patience = time.After(req.Listen)
	}
	c.write(req.Body)
	return w
}

func (w *wait) abandon() {
	for id := range w.pending {
		w.issued[id] = true
	}
}

// take acts on a line, and reports whether it belongs in the exchange. A late response does not.
func (w *wait) take(line []byte) bool {
	for _, m := range skim(line) {
		abandoned, issued := w.issued[m.id()]
		switch {
		case m.isRequest():
			if w.replied++; w.request.Extra.(pipeUse).replies && w.replied <= maxReplies {
				w.write(reply(m))
			}
		// A line beyond our limits may be the response, and there is no telling.
		case m.beyondLimits(), w.request.Endpoint == methodListen && m.opensSubscription():
			w.abandon()
			clear(w.pending)
		case !m.isResponse():
		case w.pending[m.id()]:
			delete(w.pending, m.id())
			if w.batch {
				w.patience = time.After(w.request.Listen)
			}
		case abandoned && !w.misnumbered:
			return false
		case m.id() == "" && w.notified > 0 && !w.misnumbered:
		case w.misnumbered:
			w.patience = time.After(misnumberedGrace)
		case !issued && w.patience == nil:
			w.patience = time.After(strayGrace)
		}
	}
	return true
}

// record adds a line to the exchange, and reports whether there was room for it.
func record(x *reports.Exchange, line []byte, room int) bool {
	if len(x.Response.Body)+len(line) <= room {
		x.Response.Body = append(x.Response.Body, line...)
		return true
	}
	kept := x.Response.Body[:min(len(x.Response.Body), keptOfFlood)]
	x.Response.Body = bytes.Clone(kept[:bytes.LastIndexByte(kept, '\n')+1])
	x.Trouble = tooMuchOutput()
	return false
}

func tooMuchOutput() *reports.Trouble {
	return &reports.Trouble{Kind: reports.Unjudgeable, Message: fmt.Sprintf(
		"the server wrote more than the suite reads: %d MiB for a request, %d MiB in a run", maxExchangeBytes>>20, maxRunBytes>>20)}
}

// ended says why stdout has no more lines.
func (c *child) ended() *reports.Trouble {
	if c.readErr != nil {
		return tooMuchOutput()
	}
	what := "the command closed its stdout"
	select {
	case <-c.Exited():
		what = "the command ended with " + c.State().String()
	case <-time.After(stopGrace):
	}
	return &reports.Trouble{Kind: reports.Broken, Message: what + c.lastWords()}
}

func (c *child) lastWords() string {
	const shown = 1000
	// Secrets go before the log is clipped, which could cut one in two.
	log := strings.TrimSpace(c.secrets.Output(c.Log()))
	if log == "" {
		return ""
	}
	return fmt.Sprintf("; its stderr ends with %q", strings.ToValidUTF8(log[max(0, len(log)-shown):], ""))
}

// finish closes stdin, and records what the server still writes and whether it exits.
func (c *child) finish(patience time.Duration, room int, x *reports.Exchange) {
	_ = c.Stdin.Close() // It is closed already if the server has gone.
	w := &wait{child: c, request: &engine.Request{Extra: pipeUse{}}}
	deadline := time.After(patience)
	var exited <-chan struct{}
	for output := c.lines; ; {
		select {
		case line, open := <-output:
			if !open {
				output, exited = nil, c.Exited()
			} else if w.take(line) && !record(x, line, room) {
				return
			}
			continue
		case <-exited:
		case <-deadline:
		}
		if state := c.State(); state != nil {
			x.Response.Header = http.Header{headerExit: {state.String()}}
		}
		return
	}
}
