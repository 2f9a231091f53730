package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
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

// WriteJUnit writes a test case for each check. The file has a failure or an
// error exactly when the run's exit code is not 0.
func (r *Report) WriteJUnit(w io.Writer) error {
	root := junitSuites{Name: "mcpconform"}
	add := func(name string, cases []junitCase) {
		suite := r.junitSuite(line(name), cases)
		root.Suites = append(root.Suites, suite)
		root.count(suite.Cases)
	}
	for _, checks := range r.sections() {
		add(checks[0].Section, mapSlice(checks, r.junitCase))
	}
	if cases := r.junitRunCases(); len(cases) > 0 {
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

func (r *Report) junitSuite(name string, cases []junitCase) junitSuite {
	suite := junitSuite{
		Name:      name,
		Timestamp: r.StartedAt.UTC().Format("2006-01-02T15:04:05"),
		Properties: []junitProperty{
			{"target", line(r.Target)}, {"protocol", string(r.Protocol)},
			{"verdict", string(r.Verdict)}, {"suiteVersion", line(r.Suite.Version)},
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

func (r *Report) junitCase(c *Check) junitCase {
	test := junitCase{Name: line(c.ID)}
	skip := func(why string) {
		message := line(strings.TrimSuffix(c.outcome().Label()+": "+why, ": "))
		test.Skipped = &junitResult{Message: message, Text: message}
	}
	switch c.outcome() {
	case outcome(Passed):
	case outcome(Failed):
		test.Failure = &junitResult{Message: line(c.Message), Type: string(c.Level), Text: r.Explain(c)}
	case outcome(Warned):
		test.SystemOut = "Warning: " + r.Explain(c)
	case known:
		skip(c.BaselineReason)
		test.SystemOut = r.Explain(c)
	default:
		skip(c.Message)
	}
	// Jenkins and GitLab read this in a case's output as the name of a file to attach.
	test.SystemOut = strings.ReplaceAll(test.SystemOut, "[[ATTACHMENT|", `[\x5bATTACHMENT|`)
	return test
}

// junitRunCases stand for what fails a run without failing a check.
func (r *Report) junitRunCases() []junitCase {
	var cases []junitCase
	for _, stale := range r.StaleBaseline {
		message := line(stale.sentence())
		cases = append(cases, junitCase{Name: line("baseline " + stale.ID), Failure: &junitResult{message, "baseline", message}})
	}
	if r.unfinished() {
		why := r.whyUnfinished()
		cases = append(cases, junitCase{Name: "run is complete", Error: &junitResult{why[0], string(Incomplete), strings.Join(why, "\n")}})
	}
	if len(r.Leftovers) > 0 {
		text := mapSlice(r.Leftovers, func(left Leftover) string { return line(left.What) + "\nUndo with: " + command(left.Undo) })
		cases = append(cases, junitCase{Name: "server state is restored", Error: &junitResult{line(r.Leftovers[0].What), "leftover", strings.Join(text, "\n")}})
	}
	return cases
}
