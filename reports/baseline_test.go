package reports

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func baselineFrom(t *testing.T, name, content string) *Baseline {
	t.Helper()
	b, err := ReadBaseline(saved(t, name, content))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return b
}

func (b *Baseline) as(name string) func(io.Writer) error {
	return func(w io.Writer) error { return b.Write(w, name) }
}

func TestBaselineDecidesTheVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		checks  []Check
		verdict Verdict
		stale   []StaleEntry
	}{
		"a known failure":          {[]Check{must("a", Failed), must("b", Passed)}, Partial, nil},
		"a new failure beside it":  {[]Check{must("a", Failed), must("b", Failed)}, Fail, nil},
		"an entry that passes":     {[]Check{must("a", Passed)}, Fail, []StaleEntry{{ID: "a", Cause: "now passes"}}},
		"an entry with no check":   {[]Check{must("b", Passed)}, Fail, []StaleEntry{{ID: "a", Cause: "names no check"}}},
		"an excluded entry":        {[]Check{must("a", Excluded), must("b", Passed)}, Partial, nil},
		"an entry that cannot run": {[]Check{must("a", NotRun)}, Incomplete, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := run(c.checks...)
			(&Baseline{Reasons: map[string]string{"a": "why"}}).Apply(r)
			NewWithT(t).Expect(r.Verdict).To(Equal(c.verdict))
			NewWithT(t).Expect(r.StaleBaseline).To(Equal(c.stale))
			NewWithT(t).Expect(r.Claims()[0].Earned() && c.stale == nil).To(BeFalse())
		})
	}
}

func TestUpdateKeepsReasonsCommentsAndUnjudgedEntries(t *testing.T) {
	const before = "# Ours.\nformatVersion: 1\nknownFailures:\n  # Vendor's bug.\n  still: \"Due: May\"\n  fixed: gone\n  skipped: later # soon\n  ticket: #12\n  renamed:\n"
	const after = "# Ours.\nformatVersion: 1\nknownFailures:\n  # Vendor's bug.\n  still: \"Due: May\"\n  skipped: later # soon\n  ticket: #12\n  new:\n"
	r := run(must("still", Failed), must("fixed", Passed), must("skipped", Excluded), must("ticket", NotRun), must("new", Failed), should("warning", Warned))
	for _, text := range []string{before, "\ufeff" + strings.ReplaceAll(before, "\n", "\r\n")} {
		b := baselineFrom(t, "b.yaml", text)
		added, removed := b.Update(r)
		NewWithT(t).Expect([]int{added, removed}).To(Equal([]int{1, 2}))
		NewWithT(t).Expect(rendered(t, b.as("b.yaml"))).To(Equal(after))
	}
}

func TestALongReasonStaysOnItsLine(t *testing.T) {
	text := "formatVersion: 1\nknownFailures:\n  a:" + strings.Repeat(" word", 40) + "\n"
	NewWithT(t).Expect(rendered(t, baselineFrom(t, "b.yaml", text).as("b.yaml"))).To(Equal(text))
}

func TestAPassInARunCutShortKeepsItsEntry(t *testing.T) {
	for name, cut := range map[string]func(*Report){
		"interrupted":     func(r *Report) { r.Stopped = "interrupted" },
		"without --allow": func(r *Report) { r.Advice = "add --allow all" },
	} {
		r, b := changed(run(must("a", Passed), must("b", NotRun)), cut), &Baseline{Reasons: map[string]string{"a": "why"}}
		b.Apply(r)
		NewWithT(t).Expect(r.Verdict).To(Equal(Incomplete), name)
		b.Update(r)
		NewWithT(t).Expect(b.Reasons).To(Equal(map[string]string{"a": "why"}), name)
	}
}

func TestAWrittenBaselineReadsBack(t *testing.T) {
	for _, name := range []string{"b.yaml", "b.json"} {
		for _, reasons := range []map[string]string{{}, {"a": "", "b": "null", "c": "x: #1\ny", "d": "007"}} {
			text := rendered(t, (&Baseline{Reasons: reasons}).as(name))
			NewWithT(t).Expect(baselineFrom(t, name, text).Reasons).To(Equal(reasons), text)
		}
	}
}

func TestAnEmptyFileExcusesNothing(t *testing.T) {
	NewWithT(t).Expect(baselineFrom(t, "b.yaml", "\n").Reasons).To(BeEmpty())
}

func TestStoredBaselinesOpen(t *testing.T) {
	for _, path := range []string{"testdata/baseline-v1.yaml", "testdata/baseline-v1.json"} {
		b, err := ReadBaseline(path)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(b.Reasons).To(Equal(map[string]string{"models.get.unknown": "Fixed in the next release.", "errors.envelope": ""}))
	}
}

func TestABadBaselineNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"knownFailures:\n":                               "formatVersion is missing",
		"formatVersion: 2\nfailures: [a]\n":              "format version 2, and this mcpconform reads up to 1",
		"formatVersion: 1\nknownFailure:\n  a:\n":        `b.yaml:2: unknown key "knownFailure"; did you mean "knownFailures"?`,
		"formatVersion: 1\nknownFailures:\n  a:\n  a:\n": `b.yaml:4: the key "a" is already on line 3`,
		"formatVersion: 1\nknownFailures:\n  - a\n":      "b.yaml:2: knownFailures: expected",
	} {
		NewWithT(t).Expect(ReadBaseline(saved(t, "b.yaml", text))).Error().To(MatchError(ContainSubstring(cause)))
	}
}
