package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports"
)

// Run is a finished set of probes, ready to be judged.
type Run struct {
	Protocol *Protocol

	session  *Session
	duration float64
	evidence map[*node]*evidence
	// waiting holds the checks that are yet to be judged, in order, and outcomes the others, by id.
	waiting  []*Check
	outcomes map[string]*outcome
}

// evidence is a probe's results from the whole run, and why there are not more.
type evidence struct {
	results []*result
	unjudged
}

// outcome is how a check fared, whether or not the user selected it.
type outcome struct {
	reports.Check
	*unjudged
}

// Start sends a protocol's probes to a live target.
func Start(p *Protocol, options Options) (*Run, error) {
	s, err := newSession(p, options)
	if err != nil {
		return nil, err
	}
	return s.run(p)
}

func (s *Session) run(p *Protocol) (*Run, error) {
	all := p.probes()
	s.wanted = s.wantedProbes(p, all)
	s.schedule = newSchedule(s.wanted)
	plan := &result{value: s.options.Plan}
	if s.perform(all[0], plan); s.rootErr != nil {
		return nil, s.rootErr
	}
	r := &Run{
		Protocol: p, session: s, duration: Milliseconds(s.Elapsed()),
		evidence: map[*node]*evidence{nil: {results: []*result{plan}}}, outcomes: map[string]*outcome{},
	}
	plan.ended = true
	for i := range p.Checks {
		r.waiting = append(r.waiting, &p.Checks[i])
	}
	slices.SortStableFunc(r.waiting, func(a, b *Check) int { return cmp.Compare(a.Layer, b.Layer) })
	return r, nil
}

// gather collects a probe's results. It works out those of probes that send nothing.
func (r *Run) gather(n *node) *evidence {
	if e := r.evidence[n]; e != nil {
		return e
	}
	e := &evidence{}
	r.evidence[n] = e
	if n.sources != nil {
		r.gatherView(n, e)
		return e
	}
	inputs := r.gather(n.parent)
	if !n.everything {
		e.add(&inputs.unjudged)
	}
	for _, in := range inputs.results {
		t := r.session.perform(n, in)
		e.results = append(e.results, t.results...)
		e.add(&t.unjudged)
	}
	if len(e.results) > 0 {
		e.notApplicable = ""
	}
	return e
}

func (r *Run) gatherView(n *node, e *evidence) {
	for _, source := range n.sources {
		from := r.gather(source)
		if e.results = append(e.results, from.results...); !n.optional {
			reason := e.notApplicable
			e.add(&from.unjudged)
			e.notApplicable = cmp.Or(reason, e.notApplicable)
		}
	}
	if n.combine != nil && len(e.results) > 0 {
		first := e.results[0]
		e.results = []*result{{node: n, value: n.combine(valuesOf(e.results)), parent: first, refusals: first.refusals}}
	}
}

// Result judges the check at an index of Protocol.Checks, after every check that may block it.
func (r *Run) Result(index int) reports.Check {
	c := &r.Protocol.Checks[index]
	if exclusion := r.session.selection.exclusion(c); exclusion != "" {
		return r.describe(c, reports.Excluded, exclusion)
	}
	o := r.outcomeOf(c.ID)
	result, obstacles := o.Check, o.obstacles
	if result.Status == reports.NotApplicable && len(o.occasions) > 0 && r.session.Corrected(2) {
		// The check that finds the answer wrong may come later.
		r.judgeAll()
		if i := slices.IndexFunc(o.occasions, (*Exchange).FoundWrong); i >= 0 {
			result.Status, obstacles = reports.NotRun, []*obstacle{{exchange: o.occasions[i]}}
		}
	}
	if result.Status == reports.NotRun && len(result.Evidence) > 0 && r.session.Corrected(2) {
		// The user has accepted what a skipped check finds, so the rest of the evidence decides.
		obstacles = slices.DeleteFunc(slices.Clone(obstacles), func(o *obstacle) bool { return !o.mismatch && r.isExcluded(r.trace(o).check) })
		if len(obstacles) == 0 {
			pass(&result)
		}
	}
	if result.Status == reports.NotRun {
		why := r.trace(obstacles[0])
		if result.BlockedBy, result.Message = why.check, why.reason; why.check != "" {
			result.Message = "blocked by " + why.check + ": " + r.outcomeOf(why.check).Message
		}
	}
	r.session.options.Secrets.Check(&result)
	return result
}

func pass(result *reports.Check) {
	result.Status, result.Message = reports.Passed, "held in "+words.Count(len(result.Evidence), "exchange")
}

func (r *Run) isExcluded(id string) bool {
	return slices.ContainsFunc(r.Protocol.Checks, func(c Check) bool { return c.ID == id && r.session.selection.exclusion(&c) != "" })
}

// outcomeOf judges a check that the user excluded too, because it may block one that is wanted.
func (r *Run) outcomeOf(id string) *outcome {
	for r.outcomes[id] == nil {
		r.outcomes[r.waiting[0].ID], r.waiting = r.judge(*r.waiting[0]), r.waiting[1:]
	}
	return r.outcomes[id]
}

func (r *Run) judgeAll() {
	if len(r.waiting) > 0 {
		r.outcomeOf(r.waiting[len(r.waiting)-1].ID)
	}
}

func (r *Run) describe(c *Check, status reports.Status, message string) reports.Check {
	return reports.Check{
		ID: c.ID, Level: c.levelIn(r.session), Status: status, Message: message, Section: c.Section,
		Profile: c.Profile, Requirement: c.Requirement, Source: r.Protocol.Source(c, ""), Endpoint: c.Endpoint,
	}
}

func (r *Run) judge(c Check) *outcome {
	s := r.session
	g := &G{check: &c, session: s}
	if c.Level = c.levelIn(s); s.selection.forbidden(&c) != 0 {
		g.NotRun("needs --allow " + c.Effect().String())
		return &outcome{r.describe(&c, reports.NotRun, ""), &g.unjudged}
	}
	if cause := r.outcomes[c.after]; cause != nil && cause.Broken() {
		g.cause = c.after
		g.note(&obstacle{check: c.after})
	}
	from := r.gather(c.probe)
	g.add(&unjudged{notApplicable: from.notApplicable, excluded: from.excluded, occasions: from.occasions})
	if len(from.results) > 0 && !slices.ContainsFunc(from.results, func(in *result) bool { return c.holdsIn(in.revision) }) {
		g.NotApplicable("it holds in revision " + c.Revisions() + ", where the server gave no occasion for it")
	}
	for _, in := range from.results {
		if c.holdsIn(in.revision) {
			g.judge(in)
		}
	}
	// What the check itself ran into is nearer to it than what its probes did.
	if g.add(&unjudged{obstacles: from.obstacles}); len(g.evidence) == 0 {
		g.note(g.passedOver)
	}

	result := r.describe(&c, reports.NotRun, "")
	if len(g.findings) > 0 && g.cited < c.mustFrom && s.Corrected(2) {
		result.Level = reports.Should
	}
	switch result.Evidence = g.judged(); {
	case len(g.findings) > 0:
		r.recordFindings(g, &result)
	case len(g.obstacles) > 0:
	case len(result.Evidence) > 0:
		pass(&result)
	case g.excluded != "":
		result.Status, result.Message = reports.Excluded, g.excluded
	case s.stopped != "":
		g.NotRun(s.stopped)
	default:
		result.Status, result.Message = reports.NotApplicable, cmp.Or(g.notApplicable, "the server gave no occasion for it")
	}
	return &outcome{result, &g.unjudged}
}

func (r *Run) recordFindings(g *G, result *reports.Check) {
	first := g.findings[0]
	result.Status, result.Message = reports.Failed, r.session.exchanges[first.Exchange-1].Label()+": "+first.String()
	if others := len(g.findings) + g.more - 1; others > 0 {
		result.Message += fmt.Sprintf(" (and %d more)", others)
	}
	if result.Level == reports.Should && !r.session.selection.Strict {
		result.Status = reports.Warned
	}
	result.Findings, result.MoreFindings, result.Source = g.findings, g.more, r.Protocol.Source(g.check, max(g.cited, g.check.mustFrom))
}

// trace follows an obstacle to the check or the reason that is behind it.
func (r *Run) trace(why *obstacle) *obstacle {
	for why.exchange != nil {
		r.judgeAll()
		why = cmp.Or(why.exchange.obstacle(), whatIsWrongWith(why.exchange))
	}
	return why
}

// whatIsWrongWith finds the must that has a finding on an exchange which nothing blocked.
func whatIsWrongWith(x *Exchange) *obstacle {
	switch err := x.JSONError(); {
	case x.brokeMust != "":
		return &obstacle{check: x.brokeMust}
	case err != nil && x.Whole() && x.Status() != 0 && x.MediaType() != "text/event-stream":
		return &obstacle{reason: "the answer to " + x.Label() + " could not be read: " + err.Error()}
	}
	return &obstacle{reason: "the answer to " + x.Label() + " could not be used"}
}
