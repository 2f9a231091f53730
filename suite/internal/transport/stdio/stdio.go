// Package stdio is the connection to a server that runs as a command. It writes
// and reads lines, and leaves what they mean to the client that sends the request.
package stdio

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// HeaderExit records, in the exchange that closes stdin, how a server ended of its own accord.
const HeaderExit = "Exit"

// Use is the Extra of every request.
type Use struct {
	// Process names the copy of the server that the request is for. The first request starts it.
	Process string
	// Setup marks a request that has to be repeated ahead of any later one, and Close one that closes stdin.
	Setup, Close bool
	Reader
}

// Reader is the client's side of one exchange.
type Reader interface {
	// Take is shown each line of stdout as it arrives.
	Take(line []byte) Reaction
	// IsMessage tells the protocol's lines from a log, in which secrets are masked.
	IsMessage(line []byte) bool
}

// Reaction is what a client makes of a line.
type Reaction struct {
	// Drop keeps the line out of the exchange, and Done ends the exchange.
	Drop, Done bool
	Replies    [][]byte
	// Patience, if set, ends the exchange after that long, without trouble. It replaces the request's Listen.
	Patience time.Duration
}

// Connection makes one exchange at a time.
type Connection struct {
	command string
	secrets *redact.Secrets

	mu       sync.Mutex
	children map[string]*child
	// setups holds what must be sent before a request to repeat it.
	setups   map[string][]string
	recorded int
	stopErr  error
}

// New returns a connection that runs a shell command. The caller closes it.
func New(command string, secrets *redact.Secrets) *Connection {
	return &Connection{command: command, secrets: secrets, children: map[string]*child{}, setups: map[string][]string{}}
}

// Describe implements transport.Connection.
func (c *Connection) Describe(req *engine.Request, x *reports.Exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use := req.Extra.(Use)
	words := append([]string{`printf '%s\n'`}, c.setups[use.Process]...)
	for line := range bytes.Lines(req.Body) {
		words = append(words, web.Quote(string(bytes.TrimSpace(line))))
	}
	if use.Setup {
		c.setups[use.Process] = words[1:]
	}
	x.Request = reports.Request{Method: "STDIO", Body: req.Body}
	x.Curl = "{ " + strings.Join(words, " ") + `; sleep 2; } | sh -c "$MCPCONFORM_STDIO"`
}

// Exchange implements transport.Connection.
func (c *Connection) Exchange(ctx context.Context, req *engine.Request, timeout time.Duration, x *reports.Exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use := req.Extra.(Use)
	running := c.children[use.Process]
	if running == nil && use.Close {
		return
	}
	if running == nil {
		var err error
		if running, err = startChild(c.command, c.secrets); err != nil {
			x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: err.Error()}
			return
		}
		c.children[use.Process] = running
	}
	x.Response = &reports.Response{}
	room := min(MaxExchangeBytes, MaxRunBytes-c.recorded)
	if use.Close {
		running.finish(req, min(room, keptOfFlood), x)
		c.stop(use.Process)
	} else {
		running.exchange(ctx, req, timeout, room, x)
	}
	c.recorded += len(x.Response.Body)
	x.Response.Body = c.maskLog(x.Response.Body, use)
}

func (c *Connection) maskLog(stdout []byte, reader Reader) []byte {
	var masked []byte
	for line := range bytes.Lines(stdout) {
		if !reader.IsMessage(line) {
			line = []byte(c.secrets.Output(strings.TrimSuffix(string(line), "\n")) + "\n")
			if reader.IsMessage(line) {
				masked = append(masked, '*') // The value was what broke the line, and it has to stay broken.
			}
		}
		masked = append(masked, line...)
	}
	return masked
}

// Down implements transport.Connection. Whether a death ends the run depends on the request, so the client decides.
func (c *Connection) Down(context.Context, time.Duration) error { return nil }

// Close stops any process that is left, and reports those that could not be stopped.
func (c *Connection) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.children {
		c.stop(name)
	}
	return c.stopErr
}

func (c *Connection) stop(name string) {
	c.stopErr = errors.Join(c.stopErr, c.children[name].stop())
	delete(c.children, name)
}
