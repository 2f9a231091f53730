package suite

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
)

func fails(check *reports.Check) bool { return check.Status == reports.Failed && !check.Baselined }

func explain(report *reports.Report, check *reports.Check) string {
	if check.Broken() {
		return report.Explain(check)
	}
	return string(check.Status) + ": " + render.Printable(check.Message)
}

// unfinished says what keeps a run from passing besides its failed checks, so that a skipped test is never all there is.
func unfinished(report *reports.Report) string {
	var causes []string
	for _, entry := range report.StaleBaseline {
		causes = append(causes, "The baseline's entry "+entry.ID+" is out of date: "+entry.Cause)
	}
	for _, leftover := range report.Leftovers {
		causes = append(causes, leftover.What+" To undo that: "+leftover.Undo)
	}
	if report.Verdict == reports.Incomplete {
		causes = append(causes, "The run is incomplete.", report.Stopped)
		for _, check := range report.Checks {
			if check.Status == reports.NotRun {
				causes = append(causes, check.Message)
			}
		}
	}
	causes = slices.DeleteFunc(causes, func(cause string) bool { return cause == "" })
	return strings.Join(lists.Map(lists.Distinct(causes), render.Printable), "\n")
}
