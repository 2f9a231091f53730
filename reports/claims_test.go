package reports

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
)

func standings(r *Report) []Standing {
	return lists.Map(r.Claims(), func(c Claim) Standing { return c.Standing })
}

func TestClaims(t *testing.T) {
	type four = [4]Status
	for name, c := range map[string]struct {
		// statuses are those of core's must and should, then of text's.
		statuses   four
		core, text Standing
	}{
		"all held":                       {four{Passed, Passed, Passed, Passed}, Strict, Strict},
		"a should that does not apply":   {four{Passed, Passed, Passed, NotApplicable}, Strict, Strict},
		"nothing offered":                {four{Passed, Passed, NotApplicable, NotApplicable}, Strict, NotOffered},
		"a should warned":                {four{Passed, Passed, Passed, Warned}, Strict, Conformant},
		"a should failed under strict":   {four{Passed, Passed, Passed, Failed}, Strict, Conformant},
		"a should excluded":              {four{Passed, Passed, Passed, Excluded}, Strict, Withheld},
		"a should not run":               {four{Passed, Passed, Passed, NotRun}, Strict, Withheld},
		"a should of core excluded":      {four{Passed, Excluded, Passed, Passed}, Withheld, Withheld},
		"a must failed":                  {four{Passed, Passed, Failed, Passed}, Strict, Withheld},
		"a must excluded":                {four{Passed, Passed, Excluded, Passed}, Strict, Withheld},
		"a must not run":                 {four{Passed, Passed, NotRun, Passed}, Strict, Withheld},
		"nothing of it was seen to hold": {four{Passed, Passed, NotApplicable, Warned}, Strict, Withheld},
		"core warned":                    {four{Passed, Warned, Passed, Passed}, Conformant, Conformant},
		"core failed":                    {four{Failed, Passed, Passed, Passed}, Withheld, Withheld},
	} {
		s := c.statuses
		r := run(in("text", must("c", s[2])), in("text", should("d", s[3])), must("a", s[0]), should("b", s[1]))
		NewWithT(t).Expect(standings(r)).To(Equal([]Standing{c.core, c.text}), name)
	}
}

func TestAShouldThatABrokenOneBlocksCostsOnlyStrict(t *testing.T) {
	r := run(must("a", Passed), should("b", Warned), should("c", NotRun))
	r.Checks[2].BlockedBy = "b"
	NewWithT(t).Expect(r.Claims()).To(Equal([]Claim{{Profile: "core", Standing: Conformant, Reason: "b did not hold"}}))
}

func TestAnUnfinishedRunClaimsNothing(t *testing.T) {
	for reason, change := range map[string]func(*Report){
		"the run stopped early":           func(r *Report) { r.Stopped = "interrupted" },
		"the run left the server changed": func(r *Report) { r.Leftovers = []Leftover{{}} },
	} {
		NewWithT(t).Expect(changed(run(must("a", Passed)), change).Claims()).To(Equal([]Claim{{Profile: "core", Standing: Withheld, Reason: reason}}))
	}
}

func TestAClaimSaysWhatHeldItBack(t *testing.T) {
	NewWithT(t).Expect(run(must("a", Failed), in("text", must("b", Passed))).Claims()).To(Equal([]Claim{
		{Profile: "core", Standing: Withheld, Reason: "a did not hold"},
		{Profile: "text", Standing: Withheld, Reason: "in core, a did not hold"},
	}))
}
