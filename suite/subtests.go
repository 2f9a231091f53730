package suite

import (
	"flag"
	"strings"
	"sync"
	"testing"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// Test checks a server and makes a subtest of each check. The flags -run and -skip decide
// what is sent. The test fails unless the verdict is pass or partial. A warning is logged.
func Test(t *testing.T, config Config) (report *reports.Report) {
	t.Helper()
	var err error
	if reachesSubtests("test.run") || reachesSubtests("test.skip") {
		report, err = testFiltered(t, config)
	} else if report, err = Run(t.Context(), config); err == nil {
		for i := range report.Checks {
			t.Run(report.Checks[i].ID, func(t *testing.T) { judgeSubtest(t, report, i) })
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	if causes := unfinished(report); causes != "" {
		t.Error(causes)
	}
	return report
}

func reachesSubtests(filter string) bool {
	return strings.Contains(flag.Lookup(filter).Value.String(), "/")
}

// testFiltered starts every subtest before the run, to learn which ones the flags select. Those wait for the report.
func testFiltered(t *testing.T, config Config) (report *reports.Report, err error) {
	name, err := Detect(t.Context(), config)
	if err != nil {
		return nil, err
	}
	protocol, err := protocolNamed(name)
	if err != nil {
		return nil, err
	}
	leftOut := unfocused
	if reachesSubtests("test.skip") {
		leftOut = skipped
	}
	var subtests sync.WaitGroup
	defer subtests.Wait()
	ran := make(chan struct{})
	defer close(ran)

	choices := map[string]choice{}
	for i, c := range protocol.Checks {
		// The first answer counts: a subtest that the flags leave out never starts.
		answer := make(chan choice, 2)
		subtests.Go(func() {
			t.Run(c.ID, func(t *testing.T) {
				answer <- selected
				if <-ran; report == nil {
					t.SkipNow()
				}
				judgeSubtest(t, report, i)
			})
			answer <- leftOut
		})
		choices[c.ID] = <-answer
	}
	return runFiltered(t.Context(), config, protocol, func(c *engine.Check) choice { return choices[c.ID] })
}

func judgeSubtest(t *testing.T, report *reports.Report, index int) {
	check := &report.Checks[index]
	switch words := explain(report, check); {
	case fails(check):
		t.Error(words)
	case check.Status == reports.Warned:
		t.Log(words)
	case check.Status != reports.Passed:
		t.Skip(words)
	}
}
