// Package render shows results: in a terminal, as GitHub annotations, and as JSON, HTML, JUnit
// and Markdown. Whatever a target sent stays text in each of them.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

// outcome is a status as readers see it: a known failure stands apart from a new one.
type outcome string

const (
	passed        = outcome(result.Passed)
	failed        = outcome(result.Failed)
	warned        = outcome(result.Warned)
	notRun        = outcome(result.NotRun)
	notApplicable = outcome(result.NotApplicable)
	known         = outcome("known")
)

// outcomes lists them all, worst first.
var outcomes = []outcome{failed, warned, known, notRun, passed, outcome(result.Excluded), notApplicable}

func outcomeOf(c *result.Check) outcome {
	if c.Baselined {
		return known
	}
	return outcome(c.Status)
}

// Label is the outcome in words.
func (o outcome) Label() string {
	if o == known {
		return "known to fail"
	}
	return result.Status(o).Label()
}

var marks = map[outcome]string{passed: "✓", failed: "✗", warned: "!", known: "≈", notRun: "○"}

// Mark tells outcomes apart without colour.
func (o outcome) Mark() string { return cmp.Or(marks[o], "–") }

// tally counts checks by outcome.
type tally map[outcome]int

func tallyOf(checks []*result.Check) tally {
	t := tally{}
	for _, c := range checks {
		t[outcomeOf(c)]++
	}
	return t
}

// Present lists the outcomes that occur, worst first.
func (t tally) Present() []outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return t[o] == 0 })
}

func (t tally) Worst() outcome { return cmp.Or(append(t.Present(), notApplicable)...) }

func (t tally) phrase(o outcome) string { return fmt.Sprintf("%d %s", t[o], o.Label()) }

func (t tally) String() string { return strings.Join(lists.Map(t.Present(), t.phrase), ", ") }

// Meaning says in one sentence why the verdict is what it is.
func Meaning(r *result.Report) string {
	broken := len(checksWith(r, failed))
	switch {
	case broken > 0:
		return "The server broke " + words.Count(broken, "requirement") + "."
	case r.Verdict == result.Fail:
		return "The baseline is out of date."
	case r.Stopped != "":
		return "The run stopped early, so it proves nothing about the rest."
	case len(r.Leftovers) > 0:
		return "Nothing failed, but the run left the server changed."
	case r.Summary.Passed+r.Summary.Warned+r.Summary.Failed+r.Summary.NotRun == 0:
		return "Nothing was judged: no selected check applies to this server."
	case r.Verdict == result.Incomplete:
		return "Nothing failed, but some checks could not run."
	case r.Summary.NotRun > 0:
		return "Nothing new failed, but known failures kept " + words.Count(r.Summary.NotRun, "check") + " from running."
	case r.Verdict == result.Partial && r.Summary.Baselined > 0:
		return "Nothing failed that the baseline does not know."
	case r.Verdict == result.Partial:
		return "Nothing failed among the checks that were selected."
	case r.Summary.Warned > 0:
		return "Every must that applies holds, with " + words.Count(r.Summary.Warned, "warning") + "."
	default:
		return "Every requirement that applies holds."
	}
}

func effort(r *result.Report) string {
	return fmt.Sprintf("%s, %s, %s", words.Count(r.Summary.Requests, "request"), words.Count(r.Summary.InferenceCalls, "inference call"), duration(r.DurationMS))
}

// endpointName gives a name to routes that no standard names, and to no one route.
func endpointName(endpoint string) string { return cmp.Or(endpoint, "Other") }

// title is the request in short: "GET /model/a".
func title(e *result.Exchange) string {
	_, afterScheme, _ := strings.Cut(e.Request.URL, "://")
	_, path, _ := strings.Cut(afterScheme, "/")
	switch {
	case e.Endpoint != "" && !strings.Contains(e.Endpoint, " "):
		return strings.TrimSpace(e.Endpoint + " " + clip(e.Subject, titleLimit))
	case e.Request.URL == "":
		return strings.TrimSpace(e.Probe + " " + e.Step)
	default:
		return e.Request.Method + " /" + clip(path, titleLimit)
	}
}

const titleLimit = 120

// answer is the response in short: "404", "timed out".
func answer(e *result.Exchange) string {
	var parts []string
	if e.Response != nil && e.Response.Status != 0 {
		parts = append(parts, fmt.Sprint(e.Response.Status))
	}
	if e.Trouble != nil {
		parts = append(parts, strings.ReplaceAll(string(e.Trouble.Kind), "-", " "))
	}
	if len(parts) == 0 && e.Response == nil {
		return "no answer"
	}
	return cmp.Or(strings.Join(parts, ", "), "answered")
}

func staleLine(e result.StaleEntry) string {
	return Line(e.ID + " " + e.Cause + ": remove it from the baseline, or run with --update-baseline")
}

func leftoverLines(r *result.Report) (lines []string) {
	for _, left := range r.Leftovers {
		lines = append(lines, Line(left.What), "Undo with: "+command(left.Undo))
	}
	return lines
}

// whyUnfinished gives printable lines if the run fell short for a reason that no failed check shows.
func whyUnfinished(r *result.Report) []string {
	if r.Verdict != result.Incomplete && r.Stopped == "" {
		return nil
	}
	return lists.Map(slices.Concat(nonEmpty(Meaning(r), r.Stopped), whyNotRun(r), nonEmpty(r.Advice)), Line)
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// Edition is the edition of the checks in words.
func Edition(s result.Suite) string {
	text := fmt.Sprintf("edition %d", s.Sent())
	if s.CorrectedTo != 0 {
		text += fmt.Sprintf(", read with the corrections of edition %d", s.CorrectedTo)
	}
	return text
}

func duration(ms float64) string {
	switch {
	case ms >= 1000:
		return fmt.Sprintf("%.1f s", ms/1000)
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f ms", ms)
	}
}

func date(r *result.Report) string { return r.StartedAt.UTC().Format("2 January 2006, 15:04 UTC") }

func flags(s result.Settings) string {
	flags := "read-only"
	if len(s.Allow) > 0 {
		flags = "--allow " + strings.Join(s.Allow, ",")
	}
	if s.Strict {
		flags += " --strict"
	}
	for _, pattern := range s.Only {
		flags += " --only " + pattern
	}
	for _, pattern := range s.Skip {
		flags += " --skip " + pattern
	}
	return flags
}

// planInWords shows the caps and the configuration, which can narrow a run without excluding a check.
func planInWords(s result.Settings) string {
	plan := s.Plan.Clone()
	_ = plan.Compact() // A stored plan is indented, and an absent one stays empty.
	members := strings.TrimSuffix(strings.TrimPrefix(string(plan), "{"), "}")
	return strings.NewReplacer(`":`, ": ", `,"`, ", ", `,{`, ", {", `"`, "").Replace(members)
}
