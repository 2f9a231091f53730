package reports

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/render"
)

func TestVerify(t *testing.T) {
	honest := func() *Report { return run(must("a", Passed), in("text", must("b", Failed))) }
	judge := func(*Report) (*Report, error) { return honest(), nil }
	for name, c := range map[string]struct {
		edit    func(*Report)
		verdict Verdict
		shown   string
	}{
		"untouched":           {func(*Report) {}, Pass, `VERIFIED  Judged again, the evidence gives the stated results and the verdict "fail".`},
		"baselined":           {(&Baseline{Reasons: map[string]string{"b": ""}}).Apply, Pass, "partial: 1 known to fail"},
		"a stale baseline":    {(&Baseline{Reasons: map[string]string{"a": "", "z": ""}}).Apply, Pass, "VERIFIED"},
		"a status":            {func(r *Report) { r.Checks[1].Status = Passed }, Fail, "b is stated as passed, but is failed"},
		"a check removed":     {func(r *Report) { r.Checks = r.Checks[:1] }, Fail, "b is stated as absent, but is failed"},
		"a check made up":     {func(r *Report) { r.Checks = append(r.Checks, must("c", Passed)) }, Fail, "c is stated as passed, but is no check of this build"},
		"a level lowered":     {func(r *Report) { r.Checks[1].Level = Should }, Fail, "the level of b is stated as should"},
		"a profile changed":   {func(r *Report) { r.Checks[1].Profile = "other" }, Fail, "the profile of b is stated as other"},
		"a requirement eased": {func(r *Report) { r.Checks[1].Requirement = "" }, Fail, "the requirement of b"},
		"other checks":        {func(r *Report) { r.Suite = Suite{Version: "v0", Digest: "sha256:0"} }, Incomplete, "Verify it with mcpconform v0"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			stated := changed(honest(), c.edit)
			v, err := Verify(stated, stated.Claims(), judge)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(v.Verdict()).To(Equal(c.verdict))
			g.Expect(rendered(t, verification(render.Terminal{}, v))).To(ContainSubstring(c.shown))
		})
	}

	t.Run("claims", func(t *testing.T) {
		v, err := Verify(honest(), []Claim{{Profile: "core", Standing: Strict}, {Profile: "text", Standing: Strict}, {Profile: "text", Standing: Withheld}, {Profile: "image", Standing: Strict}}, judge)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(v.Differences).To(Equal([]string{
			"the profile text is stated as strict, withheld, but is withheld",
			"the profile image is stated as strict, but is absent",
		}))
	})
}

func TestVerifyAnEarlierEdition(t *testing.T) {
	g := NewWithT(t)
	reading := func(correctedTo int, checks ...Check) *Report {
		return changed(run(checks...), func(r *Report) { r.Suite = Suite{Version: "v1", CorrectedTo: correctedTo, Digest: "sha256:1"} })
	}
	then := func() *Report { return reading(0, must("a", Passed), must("b", Failed), in("text", must("c", Passed))) }
	judge := func(*Report) (*Report, error) {
		now := reading(2, must("a", Passed), should("b", Passed), in("text", must("c", NotRun)))
		now.Earlier = &EarlierEdition{Uncorrected: then(), NotCovered: []string{"d"}}
		return now, nil
	}
	stated := then()
	(&Baseline{Reasons: map[string]string{"b": ""}}).Apply(stated)
	v, err := Verify(stated, stated.Claims(), judge)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(v.Verdict()).To(Equal(Pass))
	g.Expect(v.Corrections).To(Equal([]string{
		"b was failed, and is passed: it is a should, not a must; message of passed",
		"c was passed, and is not run: message of not-run",
		"the profile core was withheld, and is strict",
		"the verdict was partial, and is incomplete: Nothing failed, but some checks could not run.",
	}))
	g.Expect(rendered(t, verification(render.Terminal{}, v))).To(And(
		ContainSubstring("Corrections since edition 1\n  • b was failed"), ContainSubstring("newer than the run\n  • d\n")))
	g.Expect(v.Report().Notes).To(ContainElements(HavePrefix("Corrected: c was passed"), HaveSuffix("newer than the run: d")))

	// What is right today is still not what the file's edition gave.
	stated = reading(0, must("a", Passed), should("b", Passed), in("text", must("c", NotRun)))
	v, err = Verify(stated, stated.Claims(), judge)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(v.Verdict()).To(Equal(Fail))
}
