package jsonrpc

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
	"github.com/mcpconform/mcpconform/suite/internal/web"
)

// headerExit records, in the exchange that closes stdin, how a server ended of its own accord.
const headerExit = "Exit"

// pipeUse tells the stdio transport which process a request is for.
type pipeUse struct {
	conversation string
	// replies says that the server's own requests are answered, and closes that stdin is closed.
	replies, closes bool
}

// Stdio is the transport to a server that runs as a command. Each conversation
// gets a process of its own, and makes one request at a time.
type Stdio struct {
	command string
	secrets *redact.Secrets

	mu       sync.Mutex
	children map[string]*child
	// handshakes holds what must be sent before a request to repeat it.
	handshakes map[string][]string
	recorded   int
	stopErr    error
}

// NewStdio returns a transport that runs a shell command. The caller closes it.
func NewStdio(command string, secrets *redact.Secrets) *Stdio {
	return &Stdio{command: command, secrets: secrets, children: map[string]*child{}, handshakes: map[string][]string{}}
}

// Describe implements engine.Transport.
func (s *Stdio) Describe(req *engine.Request, x *reports.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := req.Extra.(pipeUse).conversation
	words := append([]string{`printf '%s\n'`}, s.handshakes[name]...)
	for line := range lines(req.Body) {
		words = append(words, web.Quote(string(line)))
	}
	if req.Endpoint == methodInitialize || req.Endpoint == methodInitialized {
		s.handshakes[name] = words[1:]
	}
	x.Request = reports.Request{Method: "STDIO", Body: req.Body}
	x.Curl = "{ " + strings.Join(words, " ") + `; sleep 2; } | sh -c "$MCPCONFORM_STDIO"`
}

// Exchange implements engine.Transport.
func (s *Stdio) Exchange(ctx context.Context, req *engine.Request, timeout time.Duration, x *reports.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use := req.Extra.(pipeUse)
	running := s.children[use.conversation]
	if running == nil && use.closes {
		return
	}
	if running == nil {
		var err error
		if running, err = startChild(s.command, s.secrets); err != nil {
			x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: err.Error()}
			return
		}
		s.children[use.conversation] = running
	}
	x.Response = &reports.Response{}
	room := min(maxExchangeBytes, maxRunBytes-s.recorded)
	if use.closes {
		running.finish(req.Listen, min(room, keptOfFlood), x)
		s.stop(use.conversation)
	} else {
		running.exchange(ctx, req, timeout, room, x)
	}
	s.recorded += len(x.Response.Body)
	x.Response.Body = s.maskNoise(x.Response.Body)
}

// maskNoise treats the lines of stdout that are no messages as the log that they are.
func (s *Stdio) maskNoise(stdout []byte) []byte {
	isMessage := func(m message) bool { return m.beyondLimits() || m.isResponse() || m.has("method") }
	var masked []byte
	for line := range bytes.Lines(stdout) {
		if !slices.ContainsFunc(skim(line), isMessage) {
			line = []byte(s.secrets.Output(strings.TrimSuffix(string(line), "\n")) + "\n")
			if slices.ContainsFunc(skim(line), isMessage) {
				masked = append(masked, '*') // The value was what broke the line, and it has to stay broken.
			}
		}
		masked = append(masked, line...)
	}
	return masked
}

// Down implements engine.Transport. Whether a death ends the run depends on the request, so the conversation decides.
func (s *Stdio) Down(context.Context, time.Duration) error { return nil }

// Close stops any process that is left, and reports those that could not be stopped.
func (s *Stdio) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.children {
		s.stop(name)
	}
	return s.stopErr
}

func (s *Stdio) stop(name string) {
	s.stopErr = errors.Join(s.stopErr, s.children[name].stop())
	delete(s.children, name)
}
