package reports

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
)

// outcome is a status as readers see it: a known failure stands apart from a new one.
type outcome string

const known outcome = "known"

// outcomes lists them all, worst first.
var outcomes = [...]outcome{outcome(Failed), outcome(Warned), known, outcome(NotRun), outcome(Passed), outcome(Excluded), outcome(NotApplicable)}

func (c *Check) outcome() outcome {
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
	return strings.ReplaceAll(string(o), "-", " ")
}

// Mark tells outcomes apart without colour.
func (o outcome) Mark() string {
	switch o {
	case outcome(Passed):
		return "✓"
	case outcome(Failed):
		return "✗"
	case outcome(Warned):
		return "!"
	case known:
		return "≈"
	case outcome(NotRun):
		return "○"
	default:
		return "–"
	}
}

// tally counts checks by outcome.
type tally map[outcome]int

func tallyOf(checks []*Check) tally {
	t := tally{}
	for _, c := range checks {
		t[c.outcome()]++
	}
	return t
}

// present lists the outcomes that occur, worst first.
func (t tally) present() []outcome {
	var found []outcome
	for _, o := range outcomes {
		if t[o] > 0 {
			found = append(found, o)
		}
	}
	return found
}

func (t tally) worst() outcome {
	return cmp.Or(cmp.Or(t.present()...), outcome(NotApplicable))
}

func (t tally) phrase(o outcome) string { return fmt.Sprintf("%d %s", t[o], o.Label()) }

func (t tally) String() string { return strings.Join(mapSlice(t.present(), t.phrase), ", ") }

// meaning says in one sentence why the verdict is what it is.
func (r *Report) meaning() string {
	failed := tallyOf(r.checks(nil))[outcome(Failed)]
	switch {
	case failed > 0:
		return "The server broke " + words.Count(failed, "requirement") + "."
	case r.Verdict == Fail:
		return "The baseline is out of date."
	case r.Stopped != "":
		return "The run stopped early, so it proves nothing about the rest."
	case len(r.Leftovers) > 0:
		return "Nothing failed, but the run left the server changed."
	case r.Summary.Passed+r.Summary.Warned+r.Summary.Failed+r.Summary.NotRun == 0:
		return "Nothing was judged: no selected check applies to this server."
	case r.Verdict == Incomplete:
		return "Nothing failed, but some checks could not run."
	case r.Summary.NotRun > 0:
		return "Nothing new failed, but known failures kept " + words.Count(r.Summary.NotRun, "check") + " from running."
	case r.Verdict == Partial && r.Summary.Baselined > 0:
		return "Nothing failed that the baseline does not know."
	case r.Verdict == Partial:
		return "Nothing failed among the checks that were selected."
	case r.Summary.Warned > 0:
		return "Every must that applies holds, with " + words.Count(r.Summary.Warned, "warning") + "."
	default:
		return "Every requirement that applies holds."
	}
}

func (r *Report) effort() string {
	return fmt.Sprintf("%s, %s, %s", words.Count(r.Summary.Requests, "request"), words.Count(r.Summary.InferenceCalls, "inference call"), duration(r.DurationMS))
}

// title is the request in short: "GET /model/a".
func (e *Exchange) title() string {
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
func (e *Exchange) answer() string {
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

func (e StaleEntry) sentence() string {
	return e.ID + " " + e.Cause + ": remove it from the baseline, or run with --update-baseline"
}

// unfinished reports whether the run fell short for a reason that no failed check shows.
func (r *Report) unfinished() bool { return r.Verdict == Incomplete || r.Stopped != "" }

// whyUnfinished gives printable lines.
func (r *Report) whyUnfinished() []string {
	lines := []string{r.meaning()}
	if r.Stopped != "" {
		lines = append(lines, r.Stopped)
	}
	lines = append(lines, mapSlice(r.hindrances(), hindrance.String)...)
	if r.Advice != "" {
		lines = append(lines, r.Advice)
	}
	return mapSlice(lines, line)
}

// Label is the standing in words.
func (s Standing) Label() string { return strings.ReplaceAll(string(s), "-", " ") }

func (r *Report) date() string { return r.StartedAt.UTC().Format("2 January 2006, 15:04 UTC") }

func (s Settings) flags() string {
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
func (s Settings) planInWords() string {
	members := strings.TrimSuffix(strings.TrimPrefix(string(s.Plan), "{"), "}")
	return strings.NewReplacer(`":`, ": ", `,"`, ", ", `,{`, ", {", `"`, "").Replace(members)
}
