package reports

import (
	"fmt"
	"io"
	"slices"
)

// Diff is how the results changed from one run to another.
type Diff struct {
	// Regressions are broken now and were not, or are broken at more endpoints.
	Regressions []Change
	// Fixes were broken and now pass.
	Fixes []Change
	// Unjudged were judged and no longer are.
	Unjudged []Change
	// StillBroken are broken in both runs.
	StillBroken []Change

	before, after *Report
}

// Change is one check in two runs. It is nil in a run whose suite did not have it.
type Change struct{ Before, After *Check }

// Compare matches two runs' checks by id. Baselines and --strict do not make a check count as changed.
func Compare(before, after *Report) (*Diff, error) {
	if before.Protocol != after.Protocol {
		return nil, fmt.Errorf("the reports are of different protocols: %s and %s", before.Protocol.Title(), after.Protocol.Title())
	}
	d := &Diff{before: before, after: after}
	earlier, later := before.checksByID(), after.checksByID()
	for _, c := range after.checks(nil) {
		d.sort(Change{earlier[c.ID], c})
	}
	for _, c := range before.checks(func(c *Check) bool { return later[c.ID] == nil }) {
		d.sort(Change{c, nil})
	}
	return d, nil
}

func (d *Diff) sort(c Change) {
	broken := func(c *Check) bool { return c != nil && c.Broken() }
	judged := func(c *Check) bool { return c != nil && (c.Broken() || c.Status == Passed) }
	switch {
	case broken(c.After) && (!broken(c.Before) || len(d.spread(c)) > 0):
		d.Regressions = append(d.Regressions, c)
	case broken(c.After):
		d.StillBroken = append(d.StillBroken, c)
	case broken(c.Before) && judged(c.After):
		d.Fixes = append(d.Fixes, c)
	case judged(c.Before) && !judged(c.After):
		d.Unjudged = append(d.Unjudged, c)
	}
}

// spread lists the endpoints at which a check that was already broken is newly so.
func (d *Diff) spread(c Change) []string {
	if c.Before == nil || !c.Before.Broken() || c.After == nil || !c.After.Broken() || c.Before.MoreFindings > 0 {
		return nil
	}
	earlier := d.before.endpointsOf(c.Before)
	return slices.DeleteFunc(d.after.endpointsOf(c.After), func(name string) bool { return slices.Contains(earlier, name) })
}

// Verdict is Fail if a regression is a failure, or with strict a warning. Else
// it is Incomplete if a check that was judged can no longer run, and else Pass.
func (d *Diff) Verdict(strict bool) Verdict {
	switch {
	case slices.ContainsFunc(d.Regressions, func(c Change) bool { return strict || c.After.Status == Failed }):
		return Fail
	case slices.ContainsFunc(d.Unjudged, func(c Change) bool { return c.After != nil && c.After.Status == NotRun }):
		return Incomplete
	default:
		return Pass
	}
}

func (c Change) id() string {
	if c.After == nil {
		return c.Before.ID
	}
	return c.After.ID
}

func (c Change) movement() string {
	label := func(c *Check) string {
		if c == nil {
			return "absent"
		}
		return outcome(c.Status).Label()
	}
	return label(c.Before) + " → " + label(c.After)
}

// WriteDiff prints the fixes, what is no longer judged, the regressions and the verdict.
func (t Terminal) WriteDiff(w io.Writer, d *Diff, strict bool) error {
	p := t.printer()
	p.run("old", d.before)
	p.run("new", d.after)
	if d.before.Suite.Digest != d.after.Suite.Digest {
		p.prose(0, "", yellow, "The two runs had different checks, so a change may be the suite's and not the server's.")
	}
	p.changes("Fixes", outcome(Passed), d.Fixes)
	p.changes("Still broken", known, d.StillBroken)
	p.changes("No longer judged", outcome(NotRun), d.Unjudged)
	if len(d.Regressions) > 0 {
		p.heading("Regressions")
	}
	for _, c := range d.Regressions {
		o, remark := outcome(c.After.Status), c.movement()
		if spread := d.spread(c); len(spread) > 0 {
			remark = "now also at " + someOf(spread, causesShown)
		}
		p.row(0)
		p.row(2, p.mark(o), p.paint(o.style()+";"+bold, c.id()), p.paint(dim, "("+remark+")"))
		p.explain(d.after, c.After, 4, causesShown)
	}
	verdict := d.Verdict(strict)
	p.banner(verdict.style(), string(verdict), fmt.Sprintf("%s, %d fixed, %d still broken, %d no longer judged.",
		plural(len(d.Regressions), "regression"), len(d.Fixes), len(d.StillBroken), len(d.Unjudged)))
	return p.writeTo(w)
}

func (p *printer) run(label string, r *Report) {
	p.row(0, p.paint(dim, label), p.paint(r.Verdict.style(), string(r.Verdict)), p.paint(dim, "at"), p.paint(plain, r.Target), p.paint(dim, "on "+r.date()))
}

func (p *printer) changes(title string, o outcome, changes []Change) {
	if len(changes) > 0 {
		p.heading(title)
	}
	const listed = 20
	for _, same := range groupBy(changes, Change.movement) {
		if len(same) > listed && o == outcome(NotRun) {
			p.prose(2, o.Mark()+" ", plain, fmt.Sprintf("%d checks (%s): %s", len(same), same[0].movement(), someOf(mapSlice(same, Change.id), causesShown)))
			continue
		}
		for _, c := range same {
			p.row(2, p.mark(o), p.paint(plain, c.id()), p.paint(dim, "("+c.movement()+")"))
		}
	}
}
