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
// that they judged. It holds no secret. See [result.Report] for every field.
type Report result.Report

func (r *Report) data() *result.Report { return (*result.Report)(r) }

// WriteJSON writes the whole report, in the form that [Read] opens.
func (r *Report) WriteJSON(w io.Writer) error { return render.JSON(w, r.data()) }

// WriteHTML writes one page that loads nothing and reads fully without its script.
func (r *Report) WriteHTML(w io.Writer) error { return render.HTML(w, r.data()) }

// WriteJUnit writes a test case for each check. The file has a failure or an
// error exactly when the run's exit code is not 0.
func (r *Report) WriteJUnit(w io.Writer) error { return render.JUnit(w, r.data()) }

// WriteMarkdown writes the report for a pull request or a step summary.
func (r *Report) WriteMarkdown(w io.Writer) error { return render.Markdown(w, r.data()) }

// Explain renders one broken check as printable plain text: the requirement,
// what was expected and found where, and the command that reproduces it.
func (r *Report) Explain(c *Check) string { return render.Explain(r.data(), c) }

// Claims judges each profile that the checks name, core first.
func (r *Report) Claims() []Claim { return r.data().Claims() }

// Conclude sets Summary and Verdict from the rest of the report.
func (r *Report) Conclude() { r.data().Conclude() }

// Exchange returns the exchange with the given id, or nil.
func (r *Report) Exchange(id int) *Exchange { return r.data().Exchange(id) }

func (r *Report) checksByID() map[string]*Check {
	byID := make(map[string]*Check, len(r.Checks))
	for i := range r.Checks {
		byID[r.Checks[i].ID] = &r.Checks[i]
	}
	return byID
}
