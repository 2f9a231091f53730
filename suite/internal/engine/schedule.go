package engine

import (
	"cmp"
	"slices"
	"sync"
)

// result is one value that a probe gave.
type result struct {
	node   *node
	value  any
	parent *result
	// revision is the value's own, or else that of the result that it came from.
	revision string
	// inTurn keeps the probes that work on it from overlapping.
	inTurn bool
	// refusals is set below Probe.Refusals, down to the next probe that sends.
	refusals bool

	mu    sync.Mutex
	tasks map[*node]*task
	// ended is set once a scope is over, after which nothing more is sent for it.
	ended bool
}

// task is a probe's work on one input. It is done once, however many ask for it.
type task struct {
	done    chan struct{}
	mu      sync.Mutex
	results []*result
	unjudged
}

// runScope sends the wanted probes of a scope, phase by phase.
func (s *Session) runScope(scope *result) {
	for _, phase := range s.schedule[scope.node] {
		overlapping := slices.DeleteFunc(slices.Clone(phase), (*node).exclusive)
		mapIn(s, scope.inTurn, overlapping, func(n *node) []*result { return s.resolve(scope, n) })
		for _, n := range phase {
			s.resolve(scope, n)
		}
	}
	scope.mu.Lock()
	defer scope.mu.Unlock()
	scope.ended = true
}

// exclusive reports whether a probe must not overlap with itself or others: nothing is known of what changes and tools share.
func (n *node) exclusive() bool { return n.scope || n.alone || n.effect&(State|Tools) != 0 }

// resolve returns a probe's results as seen from one result, and runs what has not run yet.
func (s *Session) resolve(from *result, n *node) []*result {
	for r := from; r != nil; r = r.parent {
		if r.node == n {
			return []*result{r}
		}
	}
	inTurn := from.inTurn || n.exclusive() || n.name == ""
	return slices.Concat(mapIn(s, inTurn, s.resolve(from, n.parent), func(in *result) []*result { return s.perform(n, in).results })...)
}

// perform does a probe's work on one input, or waits for whoever has begun it.
func (s *Session) perform(n *node, in *result) *task {
	t, isNew := in.taskFor(n)
	if !isNew {
		<-t.done
		return t
	}
	defer close(t.done)
	if !s.selection.allows(n.effect) || (n.name != "" || n.scope) && in.scopeEnded() {
		return t
	}
	step := &Step{Session: s, name: n.name, effect: n.effect, input: in, task: t, inTurn: in.inTurn}
	n.run(step, in.value, func(value any) {
		r := &result{node: n, value: value, parent: in, revision: in.revision, inTurn: step.inTurn, refusals: n.refusals || in.refusals && n.name == ""}
		if revised, ok := value.(Revised); ok {
			r.revision = revised.Revision()
		}
		t.mu.Lock()
		t.results = append(t.results, r)
		t.mu.Unlock()
		if n.scope {
			s.runScope(r)
		}
	})
	// The first finding is the one that is shown, so it should be from the newest revision.
	slices.SortStableFunc(t.results, func(a, b *result) int { return cmp.Compare(b.revision, a.revision) })
	return t
}

func (r *result) taskFor(n *node) (t *task, isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t = r.tasks[n]; t != nil {
		return t, false
	}
	if r.tasks == nil {
		r.tasks = map[*node]*task{}
	}
	r.tasks[n] = &task{done: make(chan struct{})}
	return r.tasks[n], true
}

func (r *result) scopeEnded() bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	ended := r.ended
	r.mu.Unlock()
	return ended || r.parent.scopeEnded()
}

func valuesOf(results []*result) []any {
	values := make([]any, len(results))
	for i, r := range results {
		values[i] = r.value
	}
	return values
}

// newSchedule sorts probes into their scopes, and those of each scope into phases. Within a phase the order stays.
func newSchedule(wanted []*node) map[*node][][]*node {
	sending := slices.DeleteFunc(slices.Clone(wanted), func(n *node) bool { return n.parent == nil || n.name == "" && !n.scope })
	slices.SortStableFunc(sending, func(a, b *node) int { return cmp.Compare(a.effectivePhase(), b.effectivePhase()) })
	schedule := map[*node][][]*node{}
	for _, n := range sending {
		scope := n.parent
		for !scope.scope {
			scope = scope.parent
		}
		phases := schedule[scope]
		if len(phases) == 0 || phases[len(phases)-1][0].effectivePhase() != n.effectivePhase() {
			phases = append(phases, nil)
		}
		phases[len(phases)-1] = append(phases[len(phases)-1], n)
		schedule[scope] = phases
	}
	return schedule
}

func (n *node) effectivePhase() int {
	if n.parent.scope {
		return n.phase
	}
	return max(n.phase, n.parent.effectivePhase())
}

// mapIn calls do for every item and returns the results in order. The transport limits how many requests are in flight.
func mapIn[T, R any](s *Session, inTurn bool, items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var group sync.WaitGroup
	var panicked sync.Map
	for i, item := range items {
		if inTurn || len(items) == 1 || s.recorded != nil || s.options.DryRun {
			results[i] = do(item)
			continue
		}
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(i, cause)
				}
			}()
			results[i] = do(item)
		})
	}
	group.Wait()
	// A panic goes on in the caller, so that the scopes around it still clean up.
	for _, cause := range panicked.Range {
		panic(cause)
	}
	return results
}
