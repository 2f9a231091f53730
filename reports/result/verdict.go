package result

import "github.com/mcpconform/mcpconform/internal/lists"

// Verdict is the outcome of a whole run.
type Verdict string

const (
	// Pass means every check that applies ran and none failed.
	Pass Verdict = "pass"
	// Partial means nothing new failed in a run that the user narrowed or baselined.
	Partial Verdict = "partial"
	// Fail means a check failed, or the baseline is out of date.
	Fail Verdict = "fail"
	// Incomplete means nothing failed, but wanted checks could not run, none was judged, or state was left changed.
	Incomplete Verdict = "incomplete"
)

// ExitCode is the process exit code for the verdict.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass, Partial:
		return 0
	case Incomplete:
		return 3
	default:
		return 1
	}
}

// Summary counts checks by status, and what the run sent.
type Summary struct {
	Passed        int `json:"passed"`
	Failed        int `json:"failed"`
	Warned        int `json:"warned"`
	NotApplicable int `json:"notApplicable"`
	Excluded      int `json:"excluded"`
	NotRun        int `json:"notRun"`
	// Baselined counts the failed and warned checks that the baseline knows.
	Baselined      int `json:"baselined"`
	Requests       int `json:"requests"`
	InferenceCalls int `json:"inferenceCalls"`
}

// Conclude sets Summary and Verdict from the rest of the report.
func (r *Report) Conclude() {
	r.Summary = r.count()
	r.Verdict = r.decide()
}

func (r *Report) count() Summary {
	with := func(status Status) int {
		return len(lists.Where(r.Checks, func(c *Check) bool { return c.Status == status }))
	}
	return Summary{
		Passed: with(Passed), Failed: with(Failed), Warned: with(Warned),
		NotApplicable: with(NotApplicable), Excluded: with(Excluded), NotRun: with(NotRun),
		Baselined:      len(lists.Where(r.Checks, func(c *Check) bool { return c.Baselined })),
		Requests:       len(r.Exchanges),
		InferenceCalls: len(lists.Where(r.Exchanges, func(e *Exchange) bool { return e.Inference })),
	}
}

func (r *Report) decide() Verdict {
	known := map[string]bool{}
	for _, c := range r.Checks {
		known[c.ID] = c.Baselined
	}
	failed := len(r.StaleBaseline) > 0
	incomplete := r.Stopped != "" || len(r.Leftovers) > 0 || r.Suite.Judged() >= 2 && r.Summary.Passed+r.Summary.Warned+r.Summary.Failed == 0
	narrowed := false
	for _, c := range r.Checks {
		switch {
		// A known failure also accounts for the checks that it blocks.
		case c.Status == Excluded, c.Status == Failed && c.Baselined, c.Status == NotRun && known[c.BlockedBy]:
			narrowed = true
		case c.Status == Failed:
			failed = true
		case c.Status == NotRun:
			incomplete = true
		}
	}
	switch {
	case failed:
		return Fail
	case incomplete:
		return Incomplete
	case narrowed:
		return Partial
	default:
		return Pass
	}
}
