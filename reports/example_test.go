package reports_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite"
)

func read() *reports.Report {
	report, err := reports.Read("testdata/report-v1.json")
	if err != nil {
		log.Fatal(err)
	}
	return report
}

func ExampleRead() {
	report, err := reports.Read("testdata/report-v1.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, "with exit code", report.Verdict.ExitCode())
	for _, check := range report.Checks {
		if check.Broken() {
			exchange := report.Exchange(check.Findings[0].Exchange)
			fmt.Println(check.ID, check.Status, "at", exchange.Endpoint)
		}
	}
	// Output:
	// fail with exit code 1
	// inference.text.shape failed at POST /model/{modelId}/infer
	// inference.image.size warned at POST /model/{modelId}/infer
	// metrics.read.answers failed at GET /metrics
}

func ExampleParse() {
	_, err := reports.Parse([]byte(`{"formatVersion": 99}`))
	fmt.Println(err)
	// Output: the report has format version 99, and this mcpconform reads up to 2; use a newer mcpconform
}

func ExampleSchemas() {
	document, _ := schemas.Decode([]byte(`{"formatVersion": 1}`))
	fmt.Println(reports.Schemas()["baseline"].Validate(document.Value, schemas.Must))
	// Output: [/knownFailures: expected an object or null, got nothing]
}

func ExampleReport_Conclude() {
	report := reports.Report{Checks: []reports.Check{{Status: reports.Passed}, {Status: reports.Excluded}}}
	report.Conclude()
	fmt.Println(report.Verdict, report.Summary.Passed)
	// Output: partial 1
}

func ExampleReport_WriteJSON() {
	var stored bytes.Buffer
	if err := read().WriteJSON(&stored); err != nil {
		log.Fatal(err)
	}
	again, err := reports.Parse(stored.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(again.Verdict, len(again.Exchanges))
	// Output: fail 105
}

func ExampleReport_WriteHTML() {
	var page strings.Builder
	if err := read().WriteHTML(&page); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "<title>Conformance report: fail"))
	// Output: true
}

func ExampleReport_WriteJUnit() {
	var file strings.Builder
	if err := read().WriteJUnit(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(file.String(), "<failure "), "failures")
	// Output: 2 failures
}

func ExampleReport_WriteMarkdown() {
	var page strings.Builder
	if err := read().WriteMarkdown(&page); err != nil {
		log.Fatal(err)
	}
	heading, _, _ := strings.Cut(page.String(), "\n")
	fmt.Println(heading)
	// Output: ## ❌ mcpconform: fail
}

func ExampleReport_Explain() {
	var report reports.Report
	fmt.Println(report.Explain(&reports.Check{
		Status:      reports.Failed,
		Requirement: "A model has a name.",
		Findings:    []reports.Finding{{Pointer: "/name", Expected: "a string", Actual: "null"}},
	}))
	// Output:
	// A model has a name.
	//
	//   at        /name
	//   expected  a string
	//   actual    null
}

func ExampleReport_Claims() {
	core := read().Claims()[0]
	fmt.Println(core.Profile, core.Standing, core.Earned())
	// Output: core withheld false
}

func ExampleBaseline_Apply() {
	baseline, err := reports.ReadBaseline("testdata/baseline-v1.yaml")
	if err != nil {
		log.Fatal(err)
	}
	report := &reports.Report{Checks: []reports.Check{
		{ID: "models.get.unknown", Status: reports.Failed},
		{ID: "errors.envelope", Status: reports.Failed},
	}}
	baseline.Apply(report)
	fmt.Println(report.Verdict, "-", report.Checks[0].BaselineReason)
	// Output: partial - Fixed in the next release.
}

func ExampleBaseline_Update() {
	var baseline reports.Baseline
	baseline.Update(read())
	if err := baseline.Write(os.Stdout, "known.yaml"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # Checks that this server is known to fail. Give the reason after the colon.
	// formatVersion: 1
	// knownFailures:
	//   inference.text.shape:
	//   metrics.read.answers:
}

func ExampleCompare() {
	before := &reports.Report{Checks: []reports.Check{{ID: "models.list.shape", Status: reports.Passed}}}
	after := &reports.Report{Checks: []reports.Check{{ID: "models.list.shape", Status: reports.Failed}}}
	diff, err := reports.Compare(before, after)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(diff.Verdict(false), diff.Regressions[0].After.ID)
	// Output: fail models.list.shape
}

func ExampleVerify() {
	server, err := mockserver.New(mockserver.Options{Instant: true})
	if err != nil {
		log.Fatal(err)
	}
	report, err := suite.Run(context.Background(), suite.Config{Handler: server, Only: []string{"models.list.shape"}})
	if err != nil {
		log.Fatal(err)
	}
	verification, err := reports.Verify(report, report.Claims(), suite.Rejudge)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verification.Verdict(), len(verification.Differences), verification.Report().Verdict)
	// Output: pass 0 partial
}
