package engine

import (
	"sync"
)

// Step is handed to a probe, for its work on one input.
type Step struct {
	*Session
	*task
	name   string
	effect Effect
	input  *result
	inTurn bool
}

// As is the same step under another name and effect, for a request that the probe makes only if the user allows it.
func (s *Step) As(name string, effect Effect) *Step {
	other := *s
	other.name, other.effect = name, effect
	return &other
}

// Name labels the step's exchanges in a report.
func (s *Step) Name() string { return s.name }

// Effect is what the step's requests may do.
func (s *Step) Effect() Effect { return s.effect }

// CanSend reports whether the step's requests are part of the run.
func (s *Step) CanSend() bool { return s.selection.allows(s.effect) && !s.leftOutOfEvidence(s.name) }

// InTurn keeps the requests of this step, and of the probes that work on its results, from overlapping.
func (s *Step) InTurn() { s.inTurn = true }

// Map calls do for every item at once, and returns the results in order.
func (s *Step) Map[T, R any](items []T, do func(T) R) []R {
	return mapIn(s.Session, s.inTurn, items, do)
}

// Send sends a request, with any retries, and returns the final exchange.
// It is never nil: a request that is not allowed or not possible comes back unsent.
func (s *Step) Send(req Request) *Exchange {
	req.Probe, req.Effect = s.name, s.effect
	if !s.CanSend() && !req.Cleanup {
		return s.NewExchange(&req)
	}
	w := &watcher{step: s, watch: req.Watch}
	if req.Watch != nil {
		req.Enough = w.enough
	}
	x := s.carry(&req)
	w.finish(x)
	if x.missing != nil && !req.Cleanup {
		s.note(x.missing)
	}
	return x
}

// watcher shows an answer to a request's Watch, and sends the replies that it makes.
type watcher struct {
	step    *Step
	watch   func([]byte, func(Request)) bool
	sending sync.Mutex
	replies sync.WaitGroup
}

func (w *watcher) enough(body []byte) bool {
	return w.watch(body, func(reply Request) {
		reply.Nested = true
		w.replies.Go(func() {
			w.sending.Lock()
			defer w.sending.Unlock()
			w.step.Send(reply)
		})
	})
}

// finish waits for the replies. A replay has no transport to show it the answer, so it retraces them here.
func (w *watcher) finish(x *Exchange) {
	if w.watch != nil && w.step.recorded != nil && x.MediaType() == "text/event-stream" {
		w.enough(x.Body())
	}
	w.replies.Wait()
}
