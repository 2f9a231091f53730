package engine

// Probe is a typed source of evidence. It works on each result of its parent, and
// checks and further probes hang on its own results. Probes never change once they
// are made, so runs can share them, and a run can add its own.
type Probe[T any] struct{ node *node }

// node is a probe without its type.
type node struct {
	// name labels the probe's exchanges in a report. It is empty for a probe that sends nothing.
	name   string
	effect Effect
	parent *node
	phase  int
	// scope is set when the probes below run inside yield.
	scope bool
	// alone is set when nothing may overlap with the probe.
	alone bool
	// everything is set when a check below needs every other probe to run.
	everything bool
	// refusals is set when a check below judges an answer even if it is a refusal.
	refusals bool
	run      func(s *Step, in any, yield func(any))

	// A view has sources in place of a parent, and is read only by checks.
	sources  []*node
	optional bool
	combine  func([]any) any
}

// Root is a protocol's first probe, which every run sends. It gets the run's plan, and
// the other probes run during use, so that it can clean up after them. An error
// means that there is nothing to judge, such as no server there.
func Root[Plan, T any](name string, open func(s *Step, plan Plan, use func(T)) error) Probe[T] {
	return Probe[T]{&node{name: name, scope: true, run: func(s *Step, in any, yield func(any)) {
		s.rootErr = open(s, in.(Plan), func(result T) { yield(result) })
	}}}
}

// Probe makes a probe with one result from each of the parent's.
//
// A probe decides only from its input and from answers, never from the clock or from chance,
// so that it takes the same path through a stored report.
func (p Probe[P]) Probe[T any](name string, effect Effect, send func(*Step, P) T) Probe[T] {
	return p.Probes(name, effect, func(s *Step, in P) []T { return []T{send(s, in)} })
}

// Probes is Probe for any number of results.
func (p Probe[P]) Probes[T any](name string, effect Effect, send func(*Step, P) []T) Probe[T] {
	return Probe[T]{&node{name: name, effect: effect, parent: p.node, run: func(s *Step, in any, yield func(any)) {
		for _, result := range send(s, in.(P)) {
			yield(result)
		}
	}}}
}

// Scope makes a probe whose results last only for a while, as a session does. The probes below it run during use.
func (p Probe[P]) Scope[T any](name string, effect Effect, open func(s *Step, in P, use func(T))) Probe[T] {
	return Probe[T]{&node{name: name, effect: effect, parent: p.node, scope: true, run: func(s *Step, in any, yield func(any)) {
		open(s, in.(P), func(result T) { yield(result) })
	}}}
}

// Select is a probe that sends nothing: it takes any number of parts from each of the parent's results.
func (p Probe[P]) Select[T any](pick func(*Step, P) []T) Probe[T] {
	return p.Probes("", Read, pick)
}

// Part is Select for one part.
func (p Probe[P]) Part[T any](pick func(P) T) Probe[T] {
	return p.Select(func(_ *Step, in P) []T { return []T{pick(in)} })
}

// Where keeps some of the results. When it keeps none, the checks below do not apply, for the reason given.
func (p Probe[T]) Where(keep func(T) bool, otherwise string) Probe[T] {
	return p.Select(func(s *Step, result T) []T {
		if keep(result) {
			return []T{result}
		}
		s.NotApplicable(otherwise)
		return nil
	})
}

// Needing is Where for exchanges. One that is left out, and that some check finds wrong,
// may have been the occasion for the checks below. If they judge nothing, they are blocked by it.
func (p Probe[T]) Needing(keep func(T) bool, otherwise string) Probe[T] {
	return p.Select(func(s *Step, result T) []T {
		if keep(result) {
			return []T{result}
		}
		s.NotApplicable(otherwise, any(result).(Subject))
		return nil
	})
}

// Refusals lets the checks below judge an answer even if it is a 401, a 403 or a 429, or is missing.
// They pass over an exchange that an earlier check has blocked, unless that leaves them nothing.
func (p Probe[T]) Refusals() Probe[T] {
	return p.Part(func(result T) T { return result }).with(func(n *node) { n.refusals = true })
}

// Everything is the root's result with every probe run that the user allows. A rule of the
// wire hangs on it, to judge each exchange of the run whichever probe made it. It implies Refusals.
func (p Probe[T]) Everything() Probe[T] {
	return p.Refusals().with(func(n *node) { n.everything = true })
}

// In holds a probe back until the earlier phases of its scope are over. The default is its parent's phase, or 0.
func (p Probe[T]) In(phase int) Probe[T] { return p.with(func(n *node) { n.phase = phase }) }

// Alone keeps a probe from overlapping with others, as one that changes state is kept.
func (p Probe[T]) Alone() Probe[T] { return p.with(func(n *node) { n.alone = true }) }

func (p Probe[T]) with(change func(*node)) Probe[T] {
	changed := *p.node
	change(&changed)
	return Probe[T]{&changed}
}

// Merge is the results of several probes, for checks alone.
func Merge[T any](probes ...Probe[T]) Probe[T] {
	merged := &node{}
	for _, p := range probes {
		merged.sources = append(merged.sources, p.node)
	}
	return Probe[T]{merged}
}

// Beside is the probe for checks that rest on another too. That one is sent, and what stands in its way stands in theirs.
func (p Probe[T]) Beside[U any](other Probe[U]) Probe[T] {
	return Merge(p, other.Select(func(*Step, U) []T { return nil }))
}

// Optional is evidence that a check can do without. It is sent if the user allows its effect.
func (p Probe[T]) Optional() Probe[T] {
	return Probe[T]{&node{sources: []*node{p.node}, optional: true}}
}

// All is a probe's results as one, for a check that compares them. It has none when the probe has none.
func All[T any](p Probe[T]) Probe[[]T] {
	return Probe[[]T]{&node{sources: []*node{p.node}, combine: func(values []any) any { return typed[T](values) }}}
}

// Results gives another probe's results to the one that is running, and runs it first if need be.
// They are those for the input that the two have in common, such as the same session.
func (p Probe[T]) Results(s *Step) []T {
	return typed[T](valuesOf(s.resolve(s.input, p.node)))
}

func typed[T any](values []any) []T {
	all := make([]T, len(values))
	for i, value := range values {
		all[i] = value.(T)
	}
	return all
}

// inputs are the nodes whose results a node reads.
func (n *node) inputs() []*node {
	if n.parent != nil {
		return []*node{n.parent}
	}
	return n.sources
}

// needs is what the user must allow for the node to have results.
func (n *node) needs() Effect {
	if n.optional {
		return Read
	}
	all := n.effect
	for _, input := range n.inputs() {
		all |= input.needs()
	}
	return all
}
