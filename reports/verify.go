package reports

import (
	"fmt"
	"slices"
)

// Judge judges a report's recorded exchanges again. suite.Rejudge is one.
type Judge func(*Report) (*Report, error)

// Verification sets what a report states against what its evidence shows.
type Verification struct {
	// Judged is the report as this build's checks judge the evidence.
	Judged *Report
	// Stated is the suite that the report names.
	Stated Suite
	// Differences has a sentence for each statement that the evidence does not support.
	Differences []string
}

// Verify judges the evidence again, and compares every status, the verdict,
// the summary and the claims that are made of the report.
func Verify(stated *Report, claims []Claim, judge Judge) (*Verification, error) {
	judged, err := judge(stated)
	if err != nil {
		return nil, fmt.Errorf("cannot judge the evidence again: %w", err)
	}
	baselineOf(stated).Apply(judged)
	v := &Verification{Judged: judged, Stated: stated.Suite}
	v.compare("the verdict", stated.Verdict, judged.Verdict)
	v.compareClaims(claims, judged.Claims())
	v.compareChecks(stated)
	if len(v.Differences) == 0 {
		v.compare("the summary", fmt.Sprintf("%+v", stated.Summary), fmt.Sprintf("%+v", judged.Summary))
	}
	return v, nil
}

// baselineOf recovers the entries that bore on a report.
func baselineOf(r *Report) *Baseline {
	b := &Baseline{Reasons: map[string]string{}}
	for _, c := range r.checksWith(known) {
		b.Reasons[c.ID] = c.BaselineReason
	}
	for _, stale := range r.StaleBaseline {
		b.Reasons[stale.ID] = ""
	}
	return b
}

func (v *Verification) compare(what string, stated, judged any) {
	if stated != judged {
		v.Differences = append(v.Differences, fmt.Sprintf("%s is stated as %v, but is %v", what, stated, judged))
	}
}

func (v *Verification) compareClaims(stated, judged []Claim) {
	standings := func(claims []Claim, profile string) string {
		var found []string
		for _, c := range claims {
			if c.Profile == profile {
				found = append(found, c.Standing.Label())
			}
		}
		if len(found) == 0 {
			return "absent"
		}
		return someOf(found, 1)
	}
	for _, same := range groupBy(slices.Concat(judged, stated), func(c Claim) string { return c.Profile }) {
		if profile := same[0].Profile; len(v.Differences) < mostDifferences {
			v.compare("the profile "+profile, standings(stated, profile), standings(judged, profile))
		}
	}
}

const mostDifferences = 20

func (v *Verification) compareChecks(stated *Report) {
	statedChecks, judgedChecks := stated.checksByID(), v.Judged.checksByID()
	for _, judged := range v.Judged.checks(nil) {
		c := statedChecks[judged.ID]
		if c == nil {
			v.compare(judged.ID, "absent", judged.Status)
			continue
		}
		v.compare(c.ID, c.Status, judged.Status)
		v.compare("the level of "+c.ID, c.Level, judged.Level)
		v.compare("the profile of "+c.ID, c.Profile, judged.Profile)
		if v.SameChecks() {
			v.compare("the requirement of "+c.ID, fmt.Sprintf("%q", c.Requirement), fmt.Sprintf("%q", judged.Requirement))
		}
	}
	for _, c := range stated.checks(func(c *Check) bool { return judgedChecks[c.ID] == nil }) {
		v.compare(c.ID, c.Status, "no check of this build")
	}
}

// SameChecks reports whether this build has the checks that the report names by their digest.
func (v *Verification) SameChecks() bool { return v.Stated.Digest == v.Judged.Suite.Digest }

// Verdict is Pass if the evidence bears out all that is stated and Fail if it
// does not. It is Incomplete if this build has other checks, and cannot tell.
func (v *Verification) Verdict() Verdict {
	switch {
	case !v.SameChecks():
		return Incomplete
	case len(v.Differences) > 0:
		return Fail
	default:
		return Pass
	}
}
