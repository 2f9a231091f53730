package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// longestRun is how many time-outs in a row show a hung server even when they are related. Otherwise two do.
const longestRun = 4

// hangs remembers what timed out, to spare the run the waits that would teach nothing.
type hangs struct {
	mu  sync.Mutex
	all []hang
	// streak holds the time-outs since the last answer, among POSTs and messages on a pipe. Connection.Down speaks for reads.
	streak []hang
	// answered is set once one of those has had an answer, and working holds the groups that have.
	answered bool
	working  map[string]bool
	// silent is set from when the server as a whole is taken for hung until it answers again.
	silent atomic.Bool
}

// hang is an attempt that timed out.
type hang struct {
	*engine.Exchange
	req *engine.Request
	// final is unset for an attempt that is to be repeated.
	final bool
	// place is its index among all, and run how many time-outs in a row end with it.
	place, run int
}

func (h *hangs) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.all)
}

// note takes account of an attempt. before is the count from when it began.
// It returns the reason to stop the run, once the server as a whole has hung.
func (h *hangs) note(req *engine.Request, x *engine.Exchange, timedOut, final bool, before int) (reason string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	this, posted := hang{Exchange: x, req: req, final: final, place: len(h.all), run: 1}, req.Method == http.MethodPost || req.Method == ""
	if timedOut {
		h.all = append(h.all, this)
	}
	switch {
	case x.Whole(), req.Lasting && x.Response != nil && len(x.Body()) > 0:
		h.working[req.Group] = true
		if posted {
			h.streak, h.answered = nil, true
			h.silent.Store(false)
		}
	case timedOut && posted && !req.Cleanup:
		var witness *engine.Exchange
		for _, earlier := range h.streak {
			if earlier.place >= before {
				continue // They waited side by side.
			}
			if this.run = max(this.run, earlier.run+1); !h.related(earlier, this) || this.run >= longestRun {
				witness = cmp.Or(witness, earlier.Exchange)
			}
		}
		if h.streak = append(h.streak, this); witness != nil {
			h.silent.Store(true)
			return fmt.Sprintf("the server stopped answering: %s timed out, and then %s did (%s)", witness.Label(), x.Label(), x.Trouble.Message)
		}
	}
	return ""
}

// related reports whether one endpoint, the models, or the handling of mistakes may account for two time-outs.
func (h *hangs) related(a, b hang) bool {
	return a.Label() == b.Label() || a.Inference && b.Inference || a.Invalid && b.Invalid && h.answered
}

// obstacle returns the time-out that shows that a request would only time out too.
// before is the count from when it began to wait for its turn.
func (h *hangs) obstacle(req *engine.Request, before int) *engine.Exchange {
	h.mu.Lock()
	defer h.mu.Unlock()
	var cause *engine.Exchange
	alike, atEndpoint := 0, 0
	for i, earlier := range h.all {
		sameEndpoint := earlier.Endpoint == req.Endpoint
		// A read is the same whichever probe makes it.
		sameRead := req.Endpoint != "" && !req.Cleanup && (req.Method == http.MethodGet || req.Effect == engine.Read && !earlier.Invalid)
		if sameEndpoint && (sameRead || earlier.Probe == req.Probe) {
			alike++
		}
		if sameEndpoint {
			atEndpoint++
		}
		if !earlier.final {
			continue
		}
		if sameEndpoint && cause == nil {
			cause = earlier.Exchange
		}
		var enough bool
		if req.Cleanup {
			// A hung server gets one try at each change back, and one at being read.
			enough = h.silent.Load() && earlier.req.Cleanup && (sameEndpoint || req.Method == http.MethodGet && earlier.req.Method == http.MethodGet)
		} else {
			queuedBehind := sameEndpoint && req.Endpoint != "" && i >= before && atEndpoint >= 2
			enough = queuedBehind || req.Group != "" && earlier.req.Group == req.Group && !h.working[req.Group]
		}
		if enough {
			return earlier.Exchange
		}
	}
	if alike >= 2 {
		return cause
	}
	return nil
}
