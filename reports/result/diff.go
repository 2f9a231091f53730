package result

import "slices"

// Diff is how the results changed from one run to another.
type Diff struct {
	Before, After *Report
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
}

// Change is one check in two runs.
type Change struct {
	// Before or After is nil if that run's suite did not have the check.
	Before, After *Check
	// Spread has the endpoints at which a check that was already broken is newly so.
	Spread []string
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
