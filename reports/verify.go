package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/internal/words"
)

// Judge judges a report's recorded exchanges again. suite.Rejudge is one.
type Judge func(*Report) (*Report, error)

// EarlierEdition is how a report's own edition of the checks differs from this build's.
type EarlierEdition struct {
	// Uncorrected is the evidence as the edition that judged the report reads it.
	Uncorrected *Report
	// NotCovered has the ids of the checks that were added since.
	NotCovered []string
	// Edited means that the report does not state the checks which its edition had.
	Edited bool
}

// Verification sets what a report states against what its evidence shows.
type Verification struct {
	// Judged is the report as this build's checks judge the evidence, corrections included.
	Judged *Report
	// Stated is the suite that the report names.
	Stated Suite
	// Differences has a sentence for each statement that the evidence does not support.
	Differences []string
	// Corrections has a sentence for each result in which Judged departs from an honest report of an earlier edition.
	Corrections []string
	// NotCovered has the ids of the checks that are newer than the report's edition.
	NotCovered []string
}

// Verify judges the evidence again, and compares every status, the verdict,
// the summary and the claims that are made of the report. It holds a report of
// an earlier edition to that edition's reading, and lists what was corrected since.
func Verify(stated *Report, claims []Claim, judge Judge) (*Verification, error) {
	judged, err := judge(stated)
	if err != nil {
		return nil, fmt.Errorf("cannot judge the evidence again: %w", err)
	}
	v := &Verification{Judged: judged, Stated: stated.Suite}
	earlier, baseline := judged.Earlier, baselineOf(stated)
	if earlier == nil {
		baseline.Apply(judged)
		v.compareAll(stated, claims, judged)
		return v, nil
	}
	uncorrected := earlier.Uncorrected
	baseline.Apply(uncorrected)
	// An entry is not out of date because a correction has cleared its check.
	was := uncorrected.checksByID()
	for _, c := range lists.Where(judged.Checks, func(c *Check) bool { return was[c.ID].Baselined && !c.Broken() }) {
		delete(baseline.Reasons, c.ID)
	}
	baseline.Apply(judged)
	if earlier.Edited {
		v.Differences = []string{fmt.Sprintf("the checks, their profiles or their requirements are not those of edition %d", stated.Suite.Sent())}
	} else if v.compareAll(stated, claims, uncorrected); len(v.Differences) == 0 {
		v.Corrections, v.NotCovered = corrections(uncorrected, judged), earlier.NotCovered
	}
	return v, nil
}

// Report is Judged for others to read: its notes say what sets it apart from a run of this edition.
func (v *Verification) Report() *Report {
	r := *v.Judged
	r.Notes = slices.Clone(r.Notes)
	if r.Earlier != nil {
		r.Notes = append(r.Notes, "The checks are those of "+render.Edition(r.Suite)+".")
	}
	for _, c := range v.Corrections {
		r.Notes = append(r.Notes, "Corrected: "+c)
	}
	if len(v.NotCovered) > 0 {
		r.Notes = append(r.Notes, "Not covered, being newer than the run: "+strings.Join(v.NotCovered, ", "))
	}
	return &r
}

func (v *Verification) compareAll(stated *Report, claims []Claim, judged *Report) {
	v.compare("the verdict", stated.Verdict, judged.Verdict)
	v.compareClaims(claims, judged.Claims())
	v.compareChecks(stated, judged)
	if len(v.Differences) == 0 {
		v.compare("the summary", fmt.Sprintf("%+v", stated.Summary), fmt.Sprintf("%+v", judged.Summary))
	}
}

// baselineOf recovers the entries that bore on a report.
func baselineOf(r *Report) *Baseline {
	b := &Baseline{Reasons: map[string]string{}}
	for _, c := range lists.Where(r.Checks, func(c *Check) bool { return c.Baselined }) {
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
		own := lists.Where(claims, func(c *Claim) bool { return c.Profile == profile })
		return cmp.Or(words.Some(lists.Map(own, func(c *Claim) string { return c.Standing.Label() }), 1), "absent")
	}
	for _, profile := range lists.Distinct(lists.Map(slices.Concat(judged, stated), func(c Claim) string { return c.Profile })) {
		if len(v.Differences) < render.DifferencesShown {
			v.compare("the profile "+profile, standings(stated, profile), standings(judged, profile))
		}
	}
}

func (v *Verification) compareChecks(stated, again *Report) {
	statedChecks, judgedChecks := stated.checksByID(), again.checksByID()
	for _, judged := range again.Checks {
		c := statedChecks[judged.ID]
		if c == nil {
			v.compare(judged.ID, "absent", judged.Status)
			continue
		}
		v.compare(c.ID, c.Status, judged.Status)
		v.compare("the level of "+c.ID, c.Level, judged.Level)
		v.compare("the profile of "+c.ID, c.Profile, judged.Profile)
		if v.sameChecks() {
			v.compare("the requirement of "+c.ID, fmt.Sprintf("%q", c.Requirement), fmt.Sprintf("%q", judged.Requirement))
		}
	}
	for _, c := range lists.Where(stated.Checks, func(c *Check) bool { return judgedChecks[c.ID] == nil }) {
		v.compare(c.ID, c.Status, "no check of this build")
	}
}

// sameChecks reports whether this build has the checks that the report names by their edition and digest.
func (v *Verification) sameChecks() bool {
	judged := v.Judged.Suite
	return v.Stated.Digest == judged.Digest && v.Stated.Sent() == judged.Sent() && v.Stated.Judged() <= judged.Judged()
}

// Verdict is Pass if the evidence bears out all that is stated and Fail if it
// does not. It is Incomplete if this build does not know the checks, and cannot tell.
func (v *Verification) Verdict() Verdict {
	switch {
	case !v.sameChecks():
		return Incomplete
	case len(v.Differences) > 0:
		return Fail
	default:
		return Pass
	}
}
