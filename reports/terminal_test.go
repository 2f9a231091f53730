package reports

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/render"
)

func TestTerminalShowsAFailureInFull(t *testing.T) {
	r := run(must("models.list", Passed), must("models.name", Failed))
	NewWithT(t).Expect(rendered(t, shown(render.Terminal{}, r))).To(Equal(`Model Control Protocol (REST) at http://server.test

  ✗ Models  1 failed, 1 passed

Failures · Models

  ✗ models.name (must)
    Requirement of models.name.

    GET /route2 → 200
      at        /name
      expected  a string
      actual    the number 7
      reproduce curl http://server.test/route2

FAIL  The server broke 1 requirement.
      1 failed, 1 passed
      2 requests, 0 inference calls, 1.5 s
`))
}

func TestOneCauseOnManyEndpointsIsToldOnce(t *testing.T) {
	g := NewWithT(t)
	r := run(must("a", Failed), must("b", Failed), must("c", Failed), must("d", Failed))
	r.Checks[3].Findings[0].Actual = "null"
	output := rendered(t, shown(render.Terminal{}, r))
	g.Expect(strings.Count(output, "the number 7")).To(Equal(1))
	g.Expect(output).To(ContainSubstring("The same cause breaks 2 more checks:\n      b, c\n"))
	g.Expect(output).To(ContainSubstring("actual    null"))
	g.Expect(strings.Count(rendered(t, shown(render.Terminal{Verbose: true}, r)), "the number 7")).To(Equal(3))
}

func TestOneFindingInManyExchangesIsToldOnce(t *testing.T) {
	r := run(must("a", Failed), must("b", Passed))
	again := r.Checks[0].Findings[0]
	again.Exchange = 2
	r.Checks[0].Findings, r.Checks[0].MoreFindings = append(r.Checks[0].Findings, again), 4
	NewWithT(t).Expect(r.Explain(&r.Checks[0])).To(HaveSuffix(
		"actual    the number 7\n  also in   GET /route2\n  reproduce curl http://server.test/route1\n\n… and 4 more findings"))
}

func TestChecksThatDidNotRunCollapseAndAdviceComesLast(t *testing.T) {
	g := NewWithT(t)
	var checks []Check
	for i := range 100 {
		checks = append(checks, must(fmt.Sprint("check", i), NotRun))
	}
	r := run(checks...)
	r.Advice = "Add --allow all."
	for i := range 20 {
		r.Checks[i].BlockedBy = fmt.Sprint("failure", i/2)
	}
	output := rendered(t, shown(render.Terminal{}, r))
	g.Expect(output).To(ContainSubstring("○ 20 checks: blocked by failure0, failure1, failure2 and 7 more\n  ○ 80 checks: message of not-run\n"))
	g.Expect(strings.Count(output, "\n")).To(BeNumerically("<", 15))
	g.Expect(output).To(HaveSuffix("\nAdd --allow all.\n"))
}

func TestQuietStillShowsWhatNeedsAttention(t *testing.T) {
	r := changed(run(must("a", Passed)), func(r *Report) {
		r.Notes, r.Leftovers, r.StaleBaseline = []string{"a note"}, []Leftover{{What: "module off", Undo: "curl enable"}}, []StaleEntry{{ID: "a", Cause: "now passes"}}
	})
	NewWithT(t).Expect(rendered(t, shown(render.Terminal{Quiet: true}, r))).To(And(
		ContainSubstring("undo with curl enable"), ContainSubstring("a now passes"), Not(ContainSubstring("a note")), Not(ContainSubstring("Models"))))
}

func TestColourAndWrapping(t *testing.T) {
	g := NewWithT(t)
	r := run(must("a", Failed))
	r.Checks[0].Requirement = strings.Repeat("word ", 20)
	r.Exchanges[0].Curl = "curl" + strings.Repeat(" -v", 40)
	output := rendered(t, shown(render.Terminal{Colour: true, Width: 60}, r))
	g.Expect(output).To(ContainSubstring("\x1b[31m✗\x1b[0m"))
	g.Expect(output).To(ContainSubstring("\n    " + strings.Repeat("word ", 10) + "word\n"))
	g.Expect(output).To(ContainSubstring(r.Exchanges[0].Curl))
}

func TestAVerdictSaysWhatItDidNotJudge(t *testing.T) {
	blocked := run(must("a", Failed), must("b", NotRun), must("c", Passed))
	blocked.Checks[1].BlockedBy = "a"
	(&Baseline{Reasons: map[string]string{"a": ""}}).Apply(blocked)
	for words, r := range map[string]*Report{
		"PARTIAL  Nothing new failed, but known failures kept 1 check from running.": blocked,
		"PASS  Every must that applies holds, with 1 warning.":                       run(should("a", Warned)),
		"INCOMPLETE  Nothing was judged: no selected check applies to this server.":  run(must("a", NotApplicable), must("b", Excluded)),
	} {
		NewWithT(t).Expect(rendered(t, shown(render.Terminal{}, r))).To(ContainSubstring(words))
	}
}

func TestVerdictsAndAdviceFitTheTerminal(t *testing.T) {
	r := run(must("a.check.with.a.long.id", NotRun), must("another.check.with.a.long.id", NotRun))
	r.Advice = strings.Repeat("Add --allow all. ", 8)
	terminal := render.Terminal{Width: 60}
	output := rendered(t, shown(terminal, r)) + rendered(t, verification(terminal, &Verification{Judged: r, Stated: r.Suite}))
	for text := range strings.Lines(output) {
		NewWithT(t).Expect(utf8.RuneCountInString(strings.TrimSuffix(text, "\n"))).To(BeNumerically("<=", terminal.Width), text)
	}
	NewWithT(t).Expect(output).To(HaveSuffix("VERIFIED  Judged again, the evidence gives the stated\n          results and the verdict \"incomplete\".\n"))
}
