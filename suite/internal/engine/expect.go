package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

const maxFindings = 20

// wholeAnswer holds the places of a mismatch after which nothing in the answer can be read.
var wholeAnswer = []string{"", "body", "connection", "response", "status"}

// Subject is an exchange, or a protocol's own view of one.
type Subject interface{ Recorded() *Exchange }

// G is handed to a check. It makes assertions as Gomega does, and collects the findings.
// A check passes only if it made an assertion, and none failed.
type G struct {
	unjudged
	check   *Check
	session *Session

	// revision is that of the result under judgement, and doubt is a skipped check that found part of it wrong.
	revision, doubt string
	refusals        bool
	// cause is the broken check that this one comes After.
	cause string

	evidence []int
	findings []reports.Finding
	more     int
	// cited is the newest revision with a finding.
	cited string
	// passedOver is what a rule of the wire could not judge.
	passedOver *obstacle
}

// abandoned ends the judging of one result.
type abandoned struct{}

// judge gives one result to the check. One that is an exchange has to be usable.
func (g *G) judge(r *result) {
	g.revision, g.refusals = r.revision, r.refusals
	g.apart(func() {
		if subject, ok := r.value.(Subject); ok && !g.refusals {
			g.Require(subject)
		}
		g.check.judge(g, r.value)
	})
}

// Each judges those of a result's exchanges that can be judged. Any other leaves the check not run.
func (g *G) Each[T Subject](subjects []T, judge func(T)) {
	for _, subject := range subjects {
		g.apart(func() {
			g.Require(subject)
			judge(subject)
		})
	}
}

// ExpectEach holds each of the exchanges to a matcher.
func (g *G) ExpectEach[T Subject](subjects []T, matcher match.Matcher) {
	g.Each(subjects, func(subject T) { g.Expect(subject).To(matcher) })
}

// apart keeps what Require does from reaching beyond judge.
func (g *G) apart(judge func()) {
	doubt := g.doubt
	defer func() {
		g.doubt = doubt
		if cause := recover(); cause != nil && cause != (abandoned{}) {
			panic(cause)
		}
	}()
	judge()
}

// Require ends the judging of this result unless the exchanges can be judged. The check is then not run, for that cause.
func (g *G) Require(subjects ...Subject) {
	for _, subject := range subjects {
		x := subject.Recorded()
		in, doubt := g.obstacleTo(x)
		if in != nil || !x.Sent() {
			g.note(in)
			panic(abandoned{})
		}
		g.doubt = cmp.Or(g.doubt, doubt)
	}
}

// obstacleTo says why an exchange, or one that it depends on, cannot be judged. What a skipped check has
// blocked can still be, if only a part of it was wrong: doubt is then that check's id.
func (g *G) obstacleTo(x *Exchange) (in *obstacle, doubt string) {
	for _, plainer := range x.basis {
		if in, doubt = g.obstacleTo(plainer); in != nil {
			return in, ""
		}
	}
	if x.readable {
		return x.unanswered(), x.blockedBy
	}
	return x.obstacle(), doubt
}

// Narrowed is Session.Narrowed for a check.
func (g *G) Narrowed() bool { return g.session.Narrowed() }

// Assertion is an exchange that is about to be matched.
type Assertion struct {
	g       *G
	subject Subject
	// regardless is set when no earlier finding stands in the way.
	regardless bool
}

// Expect starts an assertion on an exchange.
func (g *G) Expect(subject Subject) Assertion { return Assertion{g: g, subject: subject} }

// Regardless judges the exchange even if an earlier check has blocked it.
func (a Assertion) Regardless() Assertion {
	a.regardless = true
	return a
}

// To counts the exchange as evidence, and makes a finding of each mismatch. The check goes on after one.
// If the exchange cannot be judged, the check is not run.
func (a Assertion) To(matcher match.Matcher) {
	g, x := a.g, a.subject.Recorded()
	in, doubt := g.obstacleTo(x)
	switch {
	case a.regardless && x.Sent():
	case g.refusals && x.blockedBy != "" && doubt == "":
		g.passedOver = &obstacle{check: x.blockedBy}
		return
	case !g.refusals && in != nil, !x.Sent():
		g.note(in)
		return
	case g.refusals && x.blockedBy == "":
		doubt = ""
	}
	g.evidence = append(g.evidence, x.ID)
	mismatches, err := match.Explain(matcher, a.subject)
	if err != nil {
		g.NotRun("the answer to " + x.Label() + " cannot be judged: " + err.Error())
	}
	before := len(g.findings)
	for _, m := range mismatches {
		g.report(x, m, cmp.Or(doubt, g.doubt, g.cause))
	}
	if len(g.findings) > before {
		g.cited = max(g.cited, g.revisionOf(a.subject))
	}
}

// revisionOf asks the subject where the result has no revision, as one that All made.
func (g *G) revisionOf(subject Subject) string {
	if revised, ok := subject.(Revised); ok && g.revision == "" {
		return revised.Revision()
	}
	return g.revision
}

// report makes a finding, unless an earlier check has found what may be its cause.
func (g *G) report(x *Exchange, m match.Mismatch, cause string) {
	inBody := m.Where == "" || m.Where[0] == '/'
	for _, earlier := range x.wrongMembers {
		if inBody && earlier.check != g.check.ID && strings.HasPrefix(m.Where+"/", earlier.pointer+"/") {
			g.note(&obstacle{check: earlier.check, mismatch: true})
			return
		}
	}
	// What a request that is wrong on purpose got in answer can be judged whatever a skipped check made of it.
	skipped := g.Corrected(2) && g.session.selection.exclusion(g.check) != ""
	if g.check.blocking && !(skipped && x.Invalid && x.Whole()) {
		x.readable = (x.readable || x.blockedBy == "" && skipped) && !slices.Contains(wholeAnswer, m.Where)
		x.blockedBy = cmp.Or(x.blockedBy, cause, g.check.ID)
	}
	if cause != "" && cause != g.check.ID {
		g.note(&obstacle{check: cause, mismatch: true})
		return
	}
	if inBody && g.check.Level == reports.Must && len(x.wrongMembers) < maxFindings {
		x.wrongMembers = append(x.wrongMembers, wrongMember{m.Where, g.check.ID})
	}
	if g.check.Level == reports.Must {
		x.brokeMust, x.wrongBody = cmp.Or(x.brokeMust, g.check.ID), x.wrongBody || inBody || m.Where == "body"
	}
	if len(g.findings) == maxFindings {
		g.more++
		return
	}
	finding := reports.Finding{Exchange: x.ID, Where: m.Where, Expected: m.Expected, Actual: m.Actual}
	if inBody {
		finding.Where, finding.Pointer = "body", match.Clip(m.Where)
	}
	g.findings = append(g.findings, finding)
}

func (g *G) judged() []int {
	slices.Sort(g.evidence)
	g.evidence = slices.Compact(g.evidence)
	return g.evidence
}
