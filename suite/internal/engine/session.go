package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/reports"
)

// Session sends a run's requests and records them. It is safe for concurrent use.
type Session struct {
	Plan Plan

	options   Options
	editions  editions
	selection selection
	wanted    map[*Probe]bool
	started   time.Time
	decoder   decoder
	hangs     hangs
	// Exactly one of live and recorded is set.
	live     *sender
	recorded map[exchangeKey][]*Exchange

	mu        sync.Mutex
	exchanges []*Exchange
	planned   []reports.Exchange
	gaps      map[*Probe]*gap
	excluded  map[*Probe]string
	notes     []string
	leftovers []reports.Leftover
	stopped   string
	// waits are those under way, oldest first, and announced is the one that Progress was last told of.
	waits     []*wait
	announced string
	ticker    *time.Timer
}

type exchangeKey struct{ probe, step, subject string }

// gap is why something wanted could not be judged. One field is set.
type gap struct {
	reason    string
	blockedBy string
	// cause is an unusable exchange; its own hindrance is known only after judging.
	cause *Exchange
}

// Wants reports whether a selected check reads the probe and the user allows its effect.
func (s *Session) Wants(p *Probe) bool { return s.wanted[p] }

// Allows reports whether the user allows an effect.
func (s *Session) Allows(e Effect) bool { return e&^s.selection.allowed == 0 }

// Narrowed reports whether the user left checks out on purpose, by --only, --skip or --allow.
func (s *Session) Narrowed() bool {
	chosen := s.selection
	return len(chosen.Only)+len(chosen.Skip) > 0 || len(chosen.Allow) > 0 && chosen.allowed != allEffects
}

// Target is the URL or command under test, without secrets.
func (s *Session) Target() string { return s.options.Target }

// Pause lets time pass for the server. In a replay it returns at once.
func (s *Session) Pause(d time.Duration) {
	if s.live != nil {
		defer s.waitFor("the pause that the server asked for", d)()
		sleep(s.live.ctx, d)
	}
}

// DryRun reports whether requests with effects are only listed.
func (s *Session) DryRun() bool { return s.options.DryRun }

// Send sends a request, with any retries, and returns the final exchange.
// It is never nil: a request that is not wanted or not possible comes back unsent.
func (s *Session) Send(req Request) *Exchange {
	switch {
	case !s.Wants(req.Probe) && !req.Cleanup:
		return s.newExchange(&req)
	case s.live == nil:
		return s.recall(&req)
	case s.options.DryRun && req.Probe.Effect != Read:
		return s.list(&req)
	}
	return s.live.send(&req)
}

// Map calls do for every item at once and returns the results in order.
// The session limits how many requests are in flight.
func Map[T, R any](s *Session, items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		if s.live == nil || s.options.DryRun {
			results[i] = do(item)
			continue
		}
		group.Go(func() { results[i] = do(item) })
	}
	group.Wait()
	return results
}

// Cannot records that probes were wanted but impossible, so that their checks are not run.
func (s *Session) Cannot(reason string, probes ...*Probe) { s.addGap(&gap{reason: reason}, probes...) }

// Blocked is Cannot for probes that needed an exchange that turned out unusable.
func (s *Session) Blocked(cause *Exchange, probes ...*Probe) { s.addGap(&gap{cause: cause}, probes...) }

// Exclude records that the user's configuration gives a probe nothing to work on,
// so that its checks are excluded rather than not applicable.
func (s *Session) Exclude(reason string, p *Probe) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.excluded[p] = reason
}

func (s *Session) addGap(g *gap, probes ...*Probe) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range probes {
		if s.gaps[p] == nil {
			s.gaps[p] = g
		}
	}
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
	if s.live != nil {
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

func (s *Session) newExchange(req *Request) *Exchange {
	return &Exchange{
		Exchange: reports.Exchange{
			Probe: req.Probe.Name, Step: req.Step, Subject: req.Subject,
			Endpoint: req.Endpoint, Inference: req.Inference, Invalid: req.Invalid,
		},
		credentials: req.Credentials,
		decoder:     &s.decoder,
	}
}

func (s *Session) unsent(req *Request, why *gap) *Exchange {
	x := s.newExchange(req)
	x.missing = why
	s.addGap(why, req.Probe)
	return x
}

func (s *Session) list(req *Request) *Exchange {
	x := s.newExchange(req)
	x.planned = true
	s.options.Transport.Describe(req, &x.Exchange)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.planned = append(s.planned, x.Exchange)
	return x
}

// record gives an exchange its id as it is about to be sent.
func (s *Session) record(x *Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exchanges = append(s.exchanges, x)
	x.ID, s.announced = len(s.exchanges), ""
	if s.options.Progress != nil {
		s.options.Progress(x.ID, x.Label())
	}
}

func (s *Session) sinceStart() float64 { return Milliseconds(time.Since(s.started)) }

// Milliseconds is a duration as reports store it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func newSession(p *Protocol, options Options) (*Session, error) {
	chosen, err := newSelection(p, options.Settings)
	if err != nil {
		return nil, err
	}
	return &Session{
		editions: editions{reports.Edition, reports.Edition},
		Plan:     options.Plan, options: options, selection: chosen, wanted: chosen.wantedProbes(p), started: time.Now(),
		gaps: map[*Probe]*gap{}, excluded: map[*Probe]string{}, hangs: hangs{working: map[string]bool{}},
	}, nil
}

// sleep waits for d, and reports whether ctx let it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
