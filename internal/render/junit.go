package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

// JUnit writes a test case for each check, and for what else fails the run.
func JUnit(w io.Writer, r *result.Report) error {
	root := junit.Testsuites{Name: "mcpconform", Time: fmt.Sprintf("%.3f", r.DurationMS/1000)}
	for _, checks := range sections(r) {
		addSuite(&root, r, Line(checks[0].Section), lists.Map(checks, func(c *result.Check) junit.Testcase { return checkCase(r, c) }))
	}
	if cases := runCases(r); len(cases) > 0 {
		addSuite(&root, r, "Run", cases)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return root.WriteXML(w)
}

func addSuite(root *junit.Testsuites, r *result.Report, name string, cases []junit.Testcase) {
	suite := junit.Testsuite{Name: name, ID: len(root.Suites), Time: "0", Timestamp: r.StartedAt.UTC().Format("2006-01-02T15:04:05")}
	// Checks share exchanges and have no time of their own, so the first suite carries the run's.
	if suite.ID == 0 {
		suite.Time = root.Time
	}
	suite.AddProperty("target", Line(r.Target))
	suite.AddProperty("protocol", string(r.Protocol))
	suite.AddProperty("verdict", string(r.Verdict))
	suite.AddProperty("suiteVersion", Line(r.Suite.Version))
	for _, test := range cases {
		// Jenkins reads what precedes the last dot as the package.
		test.Classname, test.Time = "mcpconform."+strings.ReplaceAll(name, ".", " "), "0"
		suite.AddTestcase(test)
	}
	root.AddSuite(suite)
}

func checkCase(r *result.Report, c *result.Check) junit.Testcase {
	test := junit.Testcase{Name: Line(c.ID)}
	skipped := func(why string) *junit.Result {
		return junitResult("", Line(strings.TrimSuffix(outcomeOf(c).Label()+": "+why, ": ")))
	}
	output := func(text string) *junit.Output {
		// Jenkins and GitLab read this in a case's output as the name of a file to attach.
		return &junit.Output{Data: strings.ReplaceAll(text, "[[ATTACHMENT|", `[\x5bATTACHMENT|`)}
	}
	switch outcomeOf(c) {
	case passed:
	case failed:
		test.Failure = &junit.Result{Message: Line(c.Message), Type: string(c.Level), Data: Explain(r, c)}
	case warned:
		test.SystemOut = output("Warning: " + Explain(r, c))
	case known:
		test.Skipped, test.SystemOut = skipped(c.BaselineReason), output(Explain(r, c))
	default:
		test.Skipped = skipped(c.Message)
	}
	return test
}

// runCases stand for what fails a run without failing a check.
func runCases(r *result.Report) (cases []junit.Testcase) {
	for _, stale := range r.StaleBaseline {
		cases = append(cases, junit.Testcase{Name: Line("baseline " + stale.ID), Failure: junitResult("baseline", staleLine(stale))})
	}
	if why := whyUnfinished(r); why != nil {
		cases = append(cases, junit.Testcase{Name: "run is complete", Error: junitResult(string(result.Incomplete), why...)})
	}
	if left := leftoverLines(r); left != nil {
		cases = append(cases, junit.Testcase{Name: "server state is restored", Error: junitResult("leftover", left...)})
	}
	return cases
}

// junitResult repeats the message in the text, because GitLab shows only that.
func junitResult(kind string, lines ...string) *junit.Result {
	return &junit.Result{Message: lines[0], Type: kind, Data: strings.Join(lines, "\n")}
}
