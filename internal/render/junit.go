package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string       `xml:"name,attr"`
	Class     string       `xml:"classname,attr"`
	Time      string       `xml:"time,attr"`
	Failure   *junitResult `xml:"failure"`
	Error     *junitResult `xml:"error"`
	Skipped   *junitResult `xml:"skipped"`
	SystemOut string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	// Text repeats the message, because GitLab shows only the text.
	Text string `xml:",chardata"`
}

// JUnit writes a test case for each check, and for what else fails the run.
func JUnit(w io.Writer, r *result.Report) error {
	root := junitSuites{Name: "mcpconform"}
	add := func(name string, cases []junitCase) {
		root.Suites = append(root.Suites, junitSuiteOf(r, Line(name), cases))
		root.count(cases)
	}
	for _, checks := range sections(r) {
		add(checks[0].Section, lists.Map(checks, func(c *result.Check) junitCase { return junitCaseOf(r, c) }))
	}
	if cases := junitRunCases(r); len(cases) > 0 {
		add("Run", cases)
	}
	// Checks share exchanges and have no time of their own, so the first suite carries the run's.
	root.Time = fmt.Sprintf("%.3f", r.DurationMS/1000)
	if len(root.Suites) > 0 {
		root.Suites[0].Time = root.Time
	}
	text, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func junitSuiteOf(r *result.Report, name string, cases []junitCase) junitSuite {
	suite := junitSuite{
		Name:      name,
		Timestamp: r.StartedAt.UTC().Format("2006-01-02T15:04:05"),
		Properties: []junitProperty{
			{"target", Line(r.Target)}, {"protocol", string(r.Protocol)},
			{"verdict", string(r.Verdict)}, {"suiteVersion", Line(r.Suite.Version)},
		},
		Cases: cases,
	}
	for i := range cases {
		// Jenkins reads what precedes the last dot as the package.
		cases[i].Class, cases[i].Time = "mcpconform."+strings.ReplaceAll(name, ".", " "), "0"
	}
	suite.count(cases)
	suite.Time = "0"
	return suite
}

func (n *junitCounts) count(cases []junitCase) {
	for _, c := range cases {
		n.Tests++
		switch {
		case c.Failure != nil:
			n.Failures++
		case c.Error != nil:
			n.Errors++
		case c.Skipped != nil:
			n.Skipped++
		}
	}
}

func junitCaseOf(r *result.Report, c *result.Check) junitCase {
	test := junitCase{Name: Line(c.ID)}
	skip := func(why string) {
		message := Line(strings.TrimSuffix(outcomeOf(c).Label()+": "+why, ": "))
		test.Skipped = &junitResult{Message: message, Text: message}
	}
	switch outcomeOf(c) {
	case passed:
	case failed:
		test.Failure = &junitResult{Message: Line(c.Message), Type: string(c.Level), Text: Explain(r, c)}
	case warned:
		test.SystemOut = "Warning: " + Explain(r, c)
	case known:
		skip(c.BaselineReason)
		test.SystemOut = Explain(r, c)
	default:
		skip(c.Message)
	}
	// Jenkins and GitLab read this in a case's output as the name of a file to attach.
	test.SystemOut = strings.ReplaceAll(test.SystemOut, "[[ATTACHMENT|", `[\x5bATTACHMENT|`)
	return test
}

// junitRunCases stand for what fails a run without failing a check.
func junitRunCases(r *result.Report) []junitCase {
	var cases []junitCase
	for _, stale := range r.StaleBaseline {
		message := Line(staleLine(stale))
		cases = append(cases, junitCase{Name: Line("baseline " + stale.ID), Failure: &junitResult{message, "baseline", message}})
	}
	if why := whyUnfinished(r); why != nil {
		cases = append(cases, junitCase{Name: "run is complete", Error: &junitResult{why[0], string(result.Incomplete), strings.Join(why, "\n")}})
	}
	if len(r.Leftovers) > 0 {
		text := lists.Map(r.Leftovers, func(left result.Leftover) string { return Line(left.What) + "\nUndo with: " + command(left.Undo) })
		cases = append(cases, junitCase{Name: "server state is restored", Error: &junitResult{Line(r.Leftovers[0].What), "leftover", strings.Join(text, "\n")}})
	}
	return cases
}
