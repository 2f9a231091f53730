// Package reports reads, writes, compares and verifies the result of a run.
//
// A [Report] comes from suite.Run or from [Read]. [Baseline.Apply] excuses its known failures,
// [Compare] finds what changed since another run, and [Verify] judges its evidence again.
// The fields of a report and of its parts are documented in package [result].
package reports

import (
	"io"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports/result"
)

// FormatVersion is the version of the JSON report that this build writes.
const FormatVersion = 2

// Edition numbers this build's set of checks. It rises with each release that adds or corrects one.
const Edition = 2

// Report is the whole result of one run: its Verdict and Summary, its Checks, and the Exchanges
// that they judged. It holds no secret. See [result.Report] for those, and for Claims, Conclude and Exchange.
type Report struct {
	result.Report
	// Earlier is set by a [Judge] that was given a report of an earlier edition.
	Earlier *EarlierEdition `json:"-"`
}

// WriteJSON writes the whole report, in the form that [Read] opens.
func (r *Report) WriteJSON(w io.Writer) error { return render.JSON(w, &r.Report) }

// WriteHTML writes one page that loads nothing and reads fully without its script.
func (r *Report) WriteHTML(w io.Writer) error { return render.HTML(w, &r.Report) }

// WriteJUnit writes a test case for each check. The file has a failure or an
// error exactly when the run's exit code is not 0.
func (r *Report) WriteJUnit(w io.Writer) error { return render.JUnit(w, &r.Report) }

// WriteMarkdown writes the report for a pull request or a step summary.
func (r *Report) WriteMarkdown(w io.Writer) error { return render.Markdown(w, &r.Report) }

// Explain renders one broken check as printable plain text: the requirement,
// what was expected and found where, and the command that reproduces it.
func (r *Report) Explain(c *Check) string { return render.Explain(&r.Report, c) }

func (r *Report) checksByID() map[string]*Check {
	byID := make(map[string]*Check, len(r.Checks))
	for i := range r.Checks {
		byID[r.Checks[i].ID] = &r.Checks[i]
	}
	return byID
}
