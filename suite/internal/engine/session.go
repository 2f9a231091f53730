package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// Options configure a run.
type Options struct {
	Transport Transport
	// Target names the server in the report.
	Target   string
	Settings reports.Settings
	// Plan is the input of the protocol's root probe. Settings.Plan is what a report keeps of it.
	Plan    any
	Secrets *redact.Secrets
	// DryRun only lists the requests that do more than read.
	DryRun bool
}

// Session is one run's record: its exchanges, and what limited it. It is safe for concurrent use.
type Session struct {
	options   Options
	editions  editions
	selection selection
	wanted    []*node
	schedule  map[*node][][]*node
	started   time.Time
	cache     cache
	rootErr   error
	// recorded is set in a replay.
	recorded *recording

	mu        sync.Mutex
	exchanges []*Exchange
	planned   []reports.Exchange
	notes     []string
	leftovers []reports.Leftover
	stopped   string
}

func newSession(p *Protocol, options Options) (*Session, error) {
	chosen, err := newSelection(p, options.Settings)
	return &Session{
		options: options, editions: editions{reports.Edition, reports.Edition}, selection: chosen,
		started: time.Now(), cache: cache{kept: map[cacheKey]any{}},
	}, err
}

// Allows reports whether the run may have an effect.
func (s *Session) Allows(e Effect) bool { return s.selection.allows(e) }

// Wants reports whether a selected check has the probes of that name sent.
func (s *Session) Wants(name string) bool {
	return slices.ContainsFunc(s.wanted, func(n *node) bool { return n.name == name }) && !s.leftOutOfEvidence(name)
}

// Narrowed reports whether the user left checks out on purpose, by --only, --skip or --allow.
func (s *Session) Narrowed() bool {
	chosen := s.selection
	return len(chosen.Only)+len(chosen.Skip) > 0 || len(chosen.Allow) > 0 && chosen.allowed != allEffects
}

// Target is the URL or command under test, without secrets.
func (s *Session) Target() string { return s.options.Target }

// DryRun reports whether requests with effects are only listed.
func (s *Session) DryRun() bool { return s.options.DryRun }

// Pause lets time pass for the server. In a replay it returns at once.
func (s *Session) Pause(d time.Duration) {
	if s.recorded == nil {
		s.options.Transport.Pause(d)
	}
}

func (s *Session) carry(req *Request) *Exchange {
	switch {
	case s.recorded != nil:
		return s.recall(req)
	case req.Lost != nil:
		return s.NewExchange(req).InvalidateBy(req.Lost)
	case s.options.DryRun && req.Effect != Read:
		x := s.NewExchange(req)
		x.planned = true
		s.options.Transport.Describe(req, &x.Exchange)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.planned = append(s.planned, x.Exchange)
		return x
	}
	return s.options.Transport.Send(s, req)
}

// NewExchange is a request that has not been sent.
func (s *Session) NewExchange(req *Request) *Exchange {
	return &Exchange{
		Probe: req.Probe, Step: req.Step, Subject: req.Subject,
		Endpoint: req.Endpoint, Inference: req.Inference, Invalid: req.Invalid,
		asked: req, cache: &s.cache, memo: &sync.Map{},
	}
}

// Record describes an exchange and gives it its id, as it is about to be sent.
func (s *Session) Record(x *Exchange) {
	s.options.Transport.Describe(x.asked, &x.Exchange)
	x.prefixCommand()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exchanges = append(s.exchanges, x)
	x.ID = len(s.exchanges)
}

// Exchanges is everything that was sent, attempts that were made again included.
func (s *Session) Exchanges() []*Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.exchanges)
}

// Note tells the reader of the report what limited the run's coverage.
func (s *Session) Note(note string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// LeftChanged records state that could not be put back, and the request that would do it.
func (s *Session) LeftChanged(what string, undo Request) {
	var described reports.Exchange
	if s.recorded == nil {
		s.options.Transport.Describe(&undo, &described)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leftovers = append(s.leftovers, reports.Leftover{What: what, Undo: described.Curl})
}

// Stop ends the run early: from now on only clean-up requests are sent. The first reason is kept.
func (s *Session) Stop(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped == "" {
		s.stopped = reason
	}
}

// Stopped is why the run ended early, or empty.
func (s *Session) Stopped() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stopped
}

// Elapsed is the time since the run began.
func (s *Session) Elapsed() time.Duration { return time.Since(s.started) }

// Milliseconds is a duration as reports store it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
