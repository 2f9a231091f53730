package reports

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
)

func diffText(t *testing.T, before, after *Report) (*Diff, string) {
	t.Helper()
	d, err := Compare(before, after)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return d, rendered(t, func(w io.Writer) error { return render.Terminal{}.WriteDiff(w, d, false) })
}

func TestDiff(t *testing.T) {
	for _, c := range []struct {
		before, after     Status
		shown             string
		lenient, exacting Verdict
	}{
		{Passed, Passed, "0 regressions, 0 fixed, 0 still broken, 0 no longer judged", Pass, Pass},
		{Passed, Failed, "Regressions\n\n  ✗ a (passed → failed)\n    Requirement of a.", Fail, Fail},
		{NotApplicable, Failed, "1 regression,", Fail, Fail},
		{NotRun, Failed, "not tried in the old run\n\n  ✗ a (not run → failed)\n    Requirement of a.", Incomplete, Incomplete},
		{Excluded, Failed, "0 regressions,", Incomplete, Incomplete},
		{NotRun, Warned, "1 broken and not tried before", Pass, Incomplete},
		{Passed, Warned, "1 regression,", Pass, Fail},
		{Warned, Failed, "1 still broken", Pass, Pass},
		{Failed, Passed, "Fixes\n  ✓ a (failed → passed)", Pass, Pass},
		{Failed, Excluded, "0 fixed, 0 still broken, 1 no longer judged", Pass, Pass},
		{Passed, NotRun, "No longer judged\n  ○ a (passed → not run)", Incomplete, Incomplete},
	} {
		d, text := diffText(t, run(should("a", c.before)), run(should("a", c.after)))
		NewWithT(t).Expect(text).To(ContainSubstring(c.shown))
		NewWithT(t).Expect([]Verdict{d.Verdict(false), d.Verdict(true)}).To(Equal([]Verdict{c.lenient, c.exacting}), text)
	}
}

func TestAFailureThatSpreadsIsARegression(t *testing.T) {
	failingAt := func(exchanges ...int) *Report {
		return changed(run(must("a", Failed), must("b", Passed)), func(r *Report) {
			r.Checks[0].Endpoint, r.Checks[0].Findings = "", lists.Map(exchanges, func(id int) Finding { return Finding{Exchange: id} })
		})
	}
	d, text := diffText(t, failingAt(1), failingAt(1, 2))
	NewWithT(t).Expect(d.Verdict(false)).To(Equal(Fail))
	NewWithT(t).Expect(text).To(ContainSubstring("a (now also at GET /route2)"))
}

func TestDiffAcrossSuitesAndProtocols(t *testing.T) {
	after := run(must("new", Failed))
	after.Suite.Digest = "sha256:2"
	_, text := diffText(t, run(must("old", Passed)), after)
	NewWithT(t).Expect(text).To(And(ContainSubstring("different checks"), ContainSubstring("old (passed → absent)"), ContainSubstring("new (absent → failed)")))
	after.Protocol = Context
	NewWithT(t).Expect(Compare(run(), after)).Error().To(MatchError(ContainSubstring("different protocols")))
}
