package suite

import (
	"testing"

	"github.com/mcpconform/mcpconform/reports"
)

// Test checks a server and makes a subtest of each check. The test fails unless
// the verdict is pass or partial. A warning is logged.
func Test(t *testing.T, config Config) *reports.Report {
	t.Helper()
	report, err := Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	for i := range report.Checks {
		check := &report.Checks[i]
		t.Run(check.ID, func(t *testing.T) {
			switch words := explain(report, check); {
			case fails(check):
				t.Error(words)
			case check.Status == reports.Warned:
				t.Log(words)
			case check.Status != reports.Passed:
				t.Skip(words)
			}
		})
	}
	if causes := unfinished(report); causes != "" {
		t.Error(causes)
	}
	return report
}
