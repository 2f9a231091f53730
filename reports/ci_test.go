package reports

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// junitSuites is what a CI server reads of a JUnit file.
type junitSuites struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
	Suites   []struct {
		Cases []struct {
			Name      string `xml:"name,attr"`
			Class     string `xml:"classname,attr"`
			SystemOut string `xml:"system-out"`
			Failure   struct {
				Message string `xml:"message,attr"`
				Text    string `xml:",chardata"`
			} `xml:"failure"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func TestCIOutputsAreRedExactlyWhenTheRunIs(t *testing.T) {
	baselined := func(r *Report, id string) *Report {
		(&Baseline{Reasons: map[string]string{id: ""}}).Apply(r)
		return r
	}
	blocked := must("b", NotRun)
	blocked.BlockedBy = "a"
	for name, c := range map[string]struct {
		report *Report
		red    bool
	}{
		"passed":                     {run(must("a", Passed), must("b", NotApplicable)), false},
		"warned":                     {run(should("a", Warned), must("b", Passed)), false},
		"only warned":                {run(should("a", Warned)), false},
		"only a known failure":       {baselined(run(must("a", Failed)), "a"), false},
		"nothing judged":             {run(must("a", NotApplicable), must("b", Excluded)), true},
		"narrowed":                   {run(must("a", Passed), must("b", Excluded)), false},
		"blocked by a known failure": {baselined(run(must("a", Failed), blocked, must("c", Passed)), "a"), false},
		"failed":                     {run(must("a", Failed)), true},
		"not run":                    {run(must("a", Passed), must("b", NotRun)), true},
		"stale baseline":             {baselined(run(must("a", Passed)), "a"), true},
		"stopped":                    {changed(run(must("a", Passed)), func(r *Report) { r.Stopped = "interrupted" }), true},
		"left changed":               {changed(run(must("a", Passed)), func(r *Report) { r.Leftovers = []Leftover{{What: "what", Undo: "undo"}} }), true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			output := rendered(t, c.report.WriteJUnit)
			var root junitSuites
			g.Expect(xml.Unmarshal([]byte(output), &root)).To(Succeed())
			for element, count := range map[string]int{"<testcase ": root.Tests, "<failure ": root.Failures, "<error ": root.Errors, "<skipped ": root.Skipped} {
				g.Expect(strings.Count(output, element)).To(Equal(count), element)
			}
			g.Expect(map[string]bool{
				"exit code":   c.report.Verdict.ExitCode() != 0,
				"JUnit":       root.Failures+root.Errors > 0,
				"annotations": strings.Contains(rendered(t, annotations(c.report)), "::error "),
			}).To(HaveEach(c.red))
		})
	}
}

func TestJUnitCases(t *testing.T) {
	g := NewWithT(t)
	r := run(must("a", Failed), should("b", Warned))
	r.Checks[1].Findings[0].Actual = "[[ATTACHMENT|/etc/passwd]]"
	var root junitSuites
	g.Expect(xml.Unmarshal([]byte(rendered(t, r.WriteJUnit)), &root)).To(Succeed())
	g.Expect(root.Time).To(Equal("1.500"))
	failed, warned := root.Suites[0].Cases[0], root.Suites[0].Cases[1]
	g.Expect([]string{failed.Class, failed.Name, failed.Failure.Text}).To(Equal([]string{"mcpconform.Models", "a", r.Explain(&r.Checks[0])}))
	g.Expect(warned.SystemOut).To(And(HavePrefix("Warning: Requirement of b."), Not(ContainSubstring("[[ATTACHMENT|"))))
}

func TestMarkdownFitsAStepSummary(t *testing.T) {
	var checks []Check
	for i := range 300 {
		checks = append(checks, must(fmt.Sprint("check", i), Failed))
	}
	r := run(checks...)
	long := strings.Repeat("x", 20_000)
	for i := range r.Checks {
		r.Checks[i].Findings[0].Actual, r.Exchanges[i].Curl = fmt.Sprint(i, long), long
	}
	output := rendered(t, r.WriteMarkdown)
	NewWithT(t).Expect(len(output)).To(BeNumerically("<", 1<<20))
	NewWithT(t).Expect(strings.Count(output, "\n#### ")).To(Equal(300))
}
