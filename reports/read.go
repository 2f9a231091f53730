package reports

import (
	"errors"
	"fmt"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports/internal/stored"
)

// Read opens a JSON report, as Parse does.
func Read(path string) (*Report, error) { return stored.Read(path, Parse) }

// ErrInconsistent is wrapped by the error for a well-formed report whose parts contradict each other.
var ErrInconsistent = errors.New("the report was edited")

// Parse decodes a JSON report. It refuses one that is truncated, newer than
// this build, off its schema or at odds with itself. Whether the statuses
// follow from the evidence is for Verify to say.
func Parse(data []byte) (*Report, error) {
	var r Report
	if err := stored.Decode("report", data, FormatVersion, formats["report"], &r); err != nil {
		return nil, err
	}
	if why := r.contradiction(); why != "" {
		return nil, fmt.Errorf("%w: %s", ErrInconsistent, render.Line(why))
	}
	return &r, nil
}

func (r *Report) contradiction() string {
	if (r.FormatVersion == 1) != (r.Suite.Edition == 0) || r.Suite.CorrectedTo != 0 && (r.Suite.Edition == 0 || r.Suite.CorrectedTo <= r.Suite.Edition) {
		return fmt.Sprintf("no report of format version %d names its edition in this way", r.FormatVersion)
	}
	for i := range r.Exchanges {
		if id := r.Exchanges[i].ID; id != i+1 {
			return fmt.Sprintf("exchange %d has the id %d", i+1, id)
		}
	}
	for _, same := range lists.GroupBy(lists.Where(r.Checks, nil), func(c *Check) string { return c.ID }) {
		if len(same) > 1 {
			return "the check " + same[0].ID + " occurs twice"
		}
		if why := r.contradictionIn(same[0]); why != "" {
			return "the check " + same[0].ID + " " + why
		}
	}
	again := *r
	again.Conclude()
	// A later edition may decide by other rules.
	if again.Verdict != r.Verdict && r.Suite.Judged() <= Edition {
		return fmt.Sprintf("its verdict is %s, but its checks give %s", r.Verdict, again.Verdict)
	}
	if again.Summary != r.Summary {
		return "its summary does not count its checks and exchanges"
	}
	return ""
}

func (r *Report) contradictionIn(c *Check) string {
	for _, id := range append(lists.Map(c.Findings, func(f Finding) int { return f.Exchange }), c.Evidence...) {
		if id > len(r.Exchanges) {
			return fmt.Sprintf("cites exchange %d, which is missing", id)
		}
	}
	switch {
	case c.Baselined && !c.Broken():
		return "is a known failure, but its status is " + string(c.Status)
	case c.Status == Passed && len(c.Findings) > 0:
		return "passed, but has findings"
	case c.Status == Warned && (c.Level == Must || r.Settings.Strict):
		return "only warned, where it had to fail"
	}
	return ""
}
