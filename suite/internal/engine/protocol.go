// Package engine runs a protocol's probes and judges its checks.
//
// Probes talk to the target through a Session, which records every exchange.
// Checks then judge what was recorded and do no I/O, so a report can be judged
// again offline by driving the same probes over its recorded exchanges.
package engine

import (
	"slices"

	"github.com/mcpconform/mcpconform/reports"
)

// Protocol is everything the engine needs to check one protocol.
type Protocol struct {
	Name reports.Protocol
	// Checks are judged in order, so a gate comes before the checks that it guards.
	Checks []Check
	// Sections is the order in which people read the checks. When empty, it is the order of judging.
	Sections []string
	// Essential probes run whichever checks were selected.
	Essential []*Probe
	// Drive sends the probes and returns what the checks read as Judge.Seen. It
	// must decide from exchanges and Session.Plan alone, or replay goes astray.
	// An error means that there is nothing to judge, such as no server there.
	Drive func(*Session) (seen any, err error)

	// digest is set when the checks are those of an earlier edition.
	digest string
}

// ReadingOrder is the indexes of the checks, section by section.
func (p *Protocol) ReadingOrder() []int {
	order := make([]int, len(p.Checks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return slices.Index(p.Sections, p.Checks[a].Section) - slices.Index(p.Sections, p.Checks[b].Section)
	})
	return order
}

// Probe is a named group of requests with one effect on the target.
type Probe struct {
	Name   string
	Effect Effect
	// Needs are the probes that must run for this one to make sense.
	Needs []*Probe
}

// Check is one requirement and the way to judge it.
type Check struct {
	ID          string
	Level       reports.Level
	Section     string
	Profile     string
	Requirement string
	// Reason says why the requirement holds at this level.
	Reason string
	// Source cites the standard.
	Source   string
	Endpoint string
	// Probes are those without which the check cannot run.
	Probes []*Probe
	// Also are probes that add evidence, and run when the user allows their effects.
	Also []*Probe
	// After names earlier checks; when one of them is broken, this one is not run.
	After []string
	// Gate keeps an exchange that this check faults away from every later check.
	Gate bool
	// Absent is the message when there was nothing to judge.
	Absent string
	Judge  func(*Judge)
}

// Effect is everything that the check's probes do beyond reading.
func (c *Check) Effect() Effect { return effectOf(c.Probes...) }

func effectOf(probes ...*Probe) Effect {
	var all Effect
	walk(probes, func(p *Probe) { all |= p.Effect })
	return all
}

func walk(probes []*Probe, visit func(*Probe)) {
	for _, p := range probes {
		visit(p)
		walk(p.Needs, visit)
	}
}
