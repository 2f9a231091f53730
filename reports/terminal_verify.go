package reports

import (
	"fmt"
	"io"
)

// Fact is a labelled line above a verification, such as who signed.
type Fact struct{ Label, Text string }

// WriteVerification prints the facts, the claims that the evidence supports, and whether they are those stated.
func (t Terminal) WriteVerification(w io.Writer, v *Verification, facts ...Fact) error {
	p, r := t.printer(), v.Judged
	for _, fact := range append(facts,
		Fact{"protocol", r.Protocol.Title()}, Fact{"target", r.Target}, Fact{"checked", r.date() + ", by mcpconform " + v.Stated.Version},
		Fact{"checks", v.Stated.editionInWords()},
		Fact{"settings", r.Settings.flags()}, Fact{"plan", r.Settings.planInWords()},
		Fact{"verdict", fmt.Sprintf("%s: %s", r.Verdict, tallyOf(r.checks(nil)))},
	) {
		p.prose(0, pad(fact.Label, labelWidth), plain, fact.Text)
	}
	p.list("Notes", plain, r.Notes)
	p.list(fmt.Sprintf("Corrections since edition %d", v.Stated.Judged()), yellow, mapSlice(v.Corrections, Correction.String))
	p.list("Not covered: checks that are newer than the run", plain, v.NotCovered)
	p.claims(r.Claims())
	shown := v.Differences[:min(len(v.Differences), mostDifferences)]
	p.list("Differences", red, shown)
	if more := len(v.Differences) - len(shown); more > 0 {
		p.row(2, p.paint(dim, fmt.Sprintf("… and %d more", more)))
	}
	switch verdict := v.Verdict(); {
	case verdict == Pass && len(v.Corrections) > 0:
		p.banner(yellow, "verified", fmt.Sprintf("By its own edition, the evidence gives the stated results. As corrected, it gives the profiles above and the verdict %q.", r.Verdict))
	case verdict == Pass:
		p.banner(green, "verified", fmt.Sprintf("Judged again, the evidence gives the stated results and the verdict %q.", r.Verdict))
	case verdict == Fail:
		indent := p.banner(red, "rejected", "The evidence does not give the stated results.")
		p.prose(indent, "", dim, "The file was edited, or a credential of the run was an ordinary word, and redacting it spoiled the evidence.")
	default:
		indent := p.banner(yellow, "unconfirmed", "This build does not know that edition of the checks, so the results above are its own.")
		p.row(indent, p.paint(dim, "stated    "), p.paint(plain, v.Stated.editionInWords()+", "+line(v.Stated.Digest)))
		p.row(indent, p.paint(dim, "this build"), p.paint(plain, r.Suite.editionInWords()+", "+r.Suite.Digest))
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
