package reports

import (
	"fmt"
	"io"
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

// Fact is a labelled line above a verification, such as who signed.
type Fact struct{ Label, Text string }

// WriteVerification prints the facts, the claims that the evidence supports, and whether they are those stated.
func (t Terminal) WriteVerification(w io.Writer, v *Verification, facts ...Fact) error {
	p, r := t.printer(), v.Judged
	for _, fact := range append(facts,
		Fact{"protocol", r.Protocol.Title()}, Fact{"target", r.Target}, Fact{"checked", r.date() + ", by mcpconform " + v.Stated.Version},
		Fact{"settings", r.Settings.flags()}, Fact{"verdict", fmt.Sprintf("%s: %s", r.Verdict, tallyOf(r.checks(nil)))},
	) {
		p.prose(0, pad(fact.Label, labelWidth), plain, fact.Text)
	}
	p.list("Notes", plain, r.Notes)
	p.claims(r.Claims())
	shown := v.Differences[:min(len(v.Differences), mostDifferences)]
	p.list("Differences", red, shown)
	if more := len(v.Differences) - len(shown); more > 0 {
		p.row(2, p.paint(dim, fmt.Sprintf("… and %d more", more)))
	}
	switch v.Verdict() {
	case Pass:
		p.banner(green, "verified", fmt.Sprintf("Judged again, the evidence gives the stated results and the verdict %q.", r.Verdict))
	case Fail:
		indent := p.banner(red, "rejected", "The evidence does not give the stated results.")
		p.prose(indent, "", dim, "The file was edited, or a credential of the run was an ordinary word, and redacting it spoiled the evidence.")
	default:
		indent := p.banner(yellow, "unconfirmed", "The digest of checks is not this build's, so the results above are this build's own.")
		p.row(indent, p.paint(dim, "stated    "), p.paint(plain, line(v.Stated.Digest)))
		p.row(indent, p.paint(dim, "this build"), p.paint(plain, r.Suite.Digest))
		p.prose(indent, "", plain, fmt.Sprintf("Verify it with mcpconform %s, or check the server again with this build.", v.Stated.Version))
	}
	return p.writeTo(w)
}

func (p *printer) claims(claims []Claim) {
	p.heading("Profiles that the evidence supports")
	width := 0
	for _, c := range claims {
		width = max(width, columns(c.Profile))
	}
	for _, c := range claims {
		o := outcome(Passed)
		switch c.Standing {
		case Withheld:
			o = outcome(Failed)
		case NotOffered:
			o = outcome(NotApplicable)
		}
		profile, standing := pad(c.Profile, width+1), pad(c.Standing.Label(), len(NotOffered))
		indent := columns("  " + o.Mark() + " " + profile + " " + standing + " ")
		reason := wrap(c.Reason, p.width-indent)
		p.row(2, p.mark(o), p.paint(bold, profile), p.paint(o.style(), standing), p.paint(dim, reason[0]))
		p.rows(indent, dim, reason[1:])
	}
}
