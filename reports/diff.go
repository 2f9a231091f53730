package reports

import (
	"fmt"
	"slices"
)

// Diff is how the results changed from one run to another.
type Diff struct {
	// Regressions are broken now and passed or did not apply, or are broken at more endpoints.
	Regressions []Change
	// Revealed are broken now and were not tried before, so they may have been broken all along.
	Revealed []Change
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
	case broken(c.After) && !judged(c.Before) && (c.Before == nil || c.Before.Status != NotApplicable):
		d.Revealed = append(d.Revealed, c)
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

// Verdict is Fail if a regression is a failure, or with strict a warning. Else it is Incomplete
// if such a one was revealed, or a check that was judged can no longer run, and else Pass.
func (d *Diff) Verdict(strict bool) Verdict {
	counts := func(c Change) bool { return strict || c.After.Status == Failed }
	switch {
	case slices.ContainsFunc(d.Regressions, counts):
		return Fail
	case slices.ContainsFunc(d.Revealed, counts), slices.ContainsFunc(d.Unjudged, func(c Change) bool { return c.After != nil && c.After.Status == NotRun }):
		return Incomplete
	default:
		return Pass
	}
}
