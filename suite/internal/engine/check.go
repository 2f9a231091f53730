package engine

import (
	"cmp"

	"github.com/mcpconform/mcpconform/reports"
)

// Check is one requirement and the way to judge it. Make one with a probe's Must or Should.
type Check struct {
	ID          string
	Level       reports.Level
	Requirement string
	// Reason says why the requirement holds at this level.
	Reason string
	About

	blocking bool
	level    func(*Session) reports.Level
	mustFrom string
	after    string
	probe    *node
	judge    func(*G, any)
}

// About is what neighbouring checks tend to have in common.
type About struct {
	Section, Profile, Endpoint string
	// Page is where the requirement stands, for Protocol.Cite.
	Page string
	// From and Until are the first and last revision in which the requirement holds. Empty means no bound.
	From, Until string
	// Layer orders the judging, lowest first, so that a cause is reported before what follows from it.
	Layer int
}

// Revised is a result that belongs to one revision of its protocol. Revisions compare as strings.
type Revised interface{ Revision() string }

// Must makes a check that fails a run. judge is called for each of the probe's results, and does no I/O.
func (p Probe[T]) Must(id, requirement, reason string, judge func(*G, T)) Check {
	return Check{
		ID: id, Level: reports.Must, Requirement: requirement, Reason: reason,
		probe: p.node, judge: func(g *G, result any) { judge(g, result.(T)) },
	}
}

// Should is Must for a check that warns.
func (p Probe[T]) Should(id, requirement, reason string, judge func(*G, T)) Check {
	c := p.Must(id, requirement, reason, judge)
	c.Level = reports.Should
	return c
}

// Blocking keeps an exchange that the check finds wrong from the checks after it, which could only repeat the finding.
func (c Check) Blocking() Check {
	c.blocking = true
	return c
}

// LevelBy has a function give the check's level for a run, where that depends on the target or the edition.
func (c Check) LevelBy(level func(*Session) reports.Level) Check {
	c.level = level
	return c
}

// ShouldBefore makes a must warn when all its findings are in revisions older than the one that made it a must.
func (c Check) ShouldBefore(revision string) Check {
	c.mustFrom = revision
	return c
}

// After has an earlier check block this one when it is broken, in whichever exchange.
func (c Check) After(cause Check) Check {
	c.after = cause.ID
	return c
}

func (c Check) levelIn(s *Session) reports.Level {
	if c.level == nil {
		return c.Level
	}
	return c.level(s)
}

// With fills in what the check does not say yet.
func (c Check) With(a About) Check {
	c.About = About{
		Section: cmp.Or(c.Section, a.Section), Profile: cmp.Or(c.Profile, a.Profile), Endpoint: cmp.Or(c.Endpoint, a.Endpoint),
		Page: cmp.Or(c.Page, a.Page), From: cmp.Or(c.From, a.From), Until: cmp.Or(c.Until, a.Until), Layer: cmp.Or(c.Layer, a.Layer),
	}
	return c
}

// Checks is With for several checks.
func (a About) Checks(checks ...Check) []Check {
	filled := make([]Check, len(checks))
	for i, c := range checks {
		filled[i] = c.With(a)
	}
	return filled
}

// Effect is what the user must allow for the check to run.
func (c Check) Effect() Effect { return c.probe.needs() }

func (c Check) holdsIn(revision string) bool {
	return revision == "" || revision >= c.From && (c.Until == "" || revision <= c.Until)
}

// Revisions puts the check's range in words, or is empty when it holds in all.
func (c Check) Revisions() string {
	switch {
	case c.From == "" && c.Until == "":
		return ""
	case c.From == c.Until:
		return c.From
	case c.Until == "":
		return c.From + " or later"
	case c.From == "":
		return c.Until + " or earlier"
	}
	return c.From + " to " + c.Until
}
