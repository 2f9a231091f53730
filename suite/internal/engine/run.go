package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// Options configure a live run.
type Options struct {
	Transport Transport
	// Target names the server in the report.
	Target   string
	Settings reports.Settings
	Plan     Plan
	Secrets  *redact.Secrets
	// Timeout limits a read; SlowTimeout limits inference and every other effect.
	Timeout, SlowTimeout time.Duration
	Concurrency          int
	// Rate is requests per second, or 0 for no limit.
	Rate        float64
	RetryBudget time.Duration
	// Wait is how long the first request is repeated for a server that is starting.
	Wait     time.Duration
	DryRun   bool
	Progress func(sent int, doing string)
}

// Run is a finished set of probes, ready to be judged.
type Run struct {
	Protocol *Protocol
	session  *Session
	seen     any
	duration float64
	// judged holds the outcomes so far, whether or not the user selected them.
	judged []reports.Check
	// gaps holds, by id, why each check that did not run could not.
	gaps map[string]*gap
}

// Start drives a protocol's probes against a live target.
func Start(ctx context.Context, p *Protocol, options Options) (*Run, error) {
	s, err := newSession(p, options)
	if err != nil {
		return nil, err
	}
	s.live = newSender(ctx, s)
	return drive(p, s)
}

func drive(p *Protocol, s *Session) (*Run, error) {
	seen, err := p.Drive(s)
	if err != nil {
		return nil, err
	}
	return &Run{Protocol: p, session: s, seen: seen, duration: s.sinceStart(), gaps: map[string]*gap{}}, nil
}

// Result judges the check at an index, after every check before it.
func (r *Run) Result(index int) reports.Check {
	r.judgeThrough(index)
	result := r.judged[index]
	if why := r.gaps[result.ID]; why != nil {
		result.BlockedBy, result.Message = r.explain(why)
	}
	if exclusion := r.session.selection.exclusion(&r.Protocol.Checks[index]); exclusion != "" {
		result = describe(&r.Protocol.Checks[index], reports.Excluded, exclusion)
	}
	r.session.options.Secrets.Check(&result)
	return result
}

func (r *Run) judgeThrough(index int) {
	for len(r.judged) <= index {
		r.judged = append(r.judged, r.judge(&r.Protocol.Checks[len(r.judged)]))
	}
}

func describe(c *Check, status reports.Status, message string) reports.Check {
	return reports.Check{
		ID: c.ID, Level: c.Level, Status: status, Message: message, Section: c.Section,
		Profile: c.Profile, Requirement: c.Requirement, Source: c.Source, Endpoint: c.Endpoint,
	}
}

// judge runs a check even when it is excluded, because it may be a gate for one that is not.
func (r *Run) judge(declared *Check) reports.Check {
	s, c := r.session, new(*declared)
	if s.selection.forbidden(c) != 0 {
		return describe(c, reports.NotRun, "needs --allow "+c.Effect().String())
	}
	for _, id := range c.After {
		if r.outcome(id).Broken() {
			return r.notRun(c, &gap{blockedBy: id})
		}
	}
	j := &Judge{Seen: r.seen, check: c, session: s, absent: c.Absent}
	c.Judge(j)
	walk(c.Probes, func(p *Probe) {
		if why := s.gaps[p]; why != nil {
			j.addGap(why)
		}
		j.excluded = cmp.Or(j.excluded, s.excluded[p])
	})

	var result reports.Check
	switch {
	case len(j.findings) > 0:
		result = r.broken(c, j)
	case j.gap != nil:
		result = r.notRun(c, j.gap)
	case len(j.judged) > 0:
		result = describe(c, reports.Passed, "")
		result.Message = "held in " + words.Count(len(j.evidence()), "exchange")
	case j.excluded != "":
		result = describe(c, reports.Excluded, j.excluded)
	case s.stopped != "":
		result = r.notRun(c, &gap{reason: s.stopped})
	default:
		result = describe(c, reports.NotApplicable, cmp.Or(j.absent, "the server gave no occasion for it"))
	}
	result.Evidence = j.evidence()
	return result
}

func (r *Run) outcome(id string) *reports.Check {
	return &r.judged[slices.IndexFunc(r.judged, func(c reports.Check) bool { return c.ID == id })]
}

func (r *Run) broken(c *Check, j *Judge) reports.Check {
	first := j.findings[0]
	message := r.session.exchanges[first.Exchange-1].Label() + ": " + first.String()
	if others := len(j.findings) + j.more - 1; others > 0 {
		message += fmt.Sprintf(" (and %d more)", others)
	}
	result := describe(c, reports.Failed, message)
	if c.Level == reports.Should && !r.session.selection.Strict {
		result.Status = reports.Warned
	}
	result.Findings, result.MoreFindings = j.findings, j.more
	return result
}

func (r *Run) notRun(c *Check, why *gap) reports.Check {
	r.gaps[c.ID] = why
	return describe(c, reports.NotRun, "")
}

// explain follows a gap to the check that is behind it, if any, and puts it in words.
func (r *Run) explain(why *gap) (blockedBy, message string) {
	for why.cause != nil {
		// The check that faults the exchange may come later.
		r.judgeThrough(len(r.Protocol.Checks) - 1)
		cause := why.cause
		if why = cause.hindrance(); why == nil {
			why = r.faulter(cause)
		}
	}
	if why.blockedBy == "" {
		return "", why.reason
	}
	return why.blockedBy, "blocked by " + why.blockedBy + ": " + r.outcome(why.blockedBy).Message
}

// faulter finds the must check that found fault with an exchange that no gate stopped.
func (r *Run) faulter(x *Exchange) *gap {
	for i := range r.judged {
		if c := &r.judged[i]; c.Level == reports.Must && slices.ContainsFunc(c.Findings, func(f reports.Finding) bool { return f.Exchange == x.ID }) {
			return &gap{blockedBy: c.ID}
		}
	}
	if err := x.JSONError(); err != nil && x.Whole() {
		return &gap{reason: "the answer to " + x.Label() + " could not be read: " + err.Error()}
	}
	return &gap{reason: "the answer to " + x.Label() + " could not be used"}
}

// Planned is what a dry run would have sent beyond its reads.
func (r *Run) Planned() []reports.Exchange {
	for i := range r.session.planned {
		r.session.options.Secrets.Exchange(&r.session.planned[i])
	}
	return r.session.planned
}

// Exchanges is everything that was sent, without secrets.
func (r *Run) Exchanges() []reports.Exchange {
	exchanges := make([]reports.Exchange, len(r.session.exchanges))
	for i, x := range r.session.exchanges {
		exchanges[i] = x.Exchange
		r.session.options.Secrets.Exchange(&exchanges[i])
	}
	return exchanges
}

// Note adds to what the report says about the run.
func (r *Run) Note(note string) { r.session.Note(note) }

func (r *Run) advice() string {
	chosen := r.session.selection
	var missing Effect
	for i := range r.Protocol.Checks {
		if c := &r.Protocol.Checks[i]; chosen.exclusion(c) == "" {
			missing |= chosen.forbidden(c)
		}
	}
	if missing == 0 {
		return ""
	}
	return fmt.Sprintf("This run only read. To run the rest, add --allow all (or --allow %s); to gate on reads alone, add --allow none.", missing)
}
