package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

// Fact is a labelled line above a verification, such as who signed.
type Fact struct{ Label, Text string }

// Verification is what judging a report's evidence again has shown.
type Verification struct {
	Verdict                              result.Verdict
	Stated                               result.Suite
	Judged                               *result.Report
	Differences, Corrections, NotCovered []string
}

// DifferencesShown is how many differences a verification lists.
const DifferencesShown = 20

// WriteVerification prints the facts, the claims that the evidence supports, and whether they are those stated.
func (t Terminal) WriteVerification(w io.Writer, v Verification, facts ...Fact) error {
	p, r := &printer{Terminal: t}, v.Judged
	for _, fact := range append(facts,
		Fact{"protocol", r.Protocol.Title()}, Fact{"target", r.Target}, Fact{"checked", date(r) + ", by mcpconform " + v.Stated.Version},
		Fact{"checks", Edition(v.Stated)},
		Fact{"settings", flags(r.Settings)}, Fact{"plan", planInWords(r.Settings)},
		Fact{"verdict", fmt.Sprintf("%s: %s", r.Verdict, tallyOf(lists.Where(r.Checks, nil)))},
	) {
		p.prose(0, pad(fact.Label, labelWidth), plain, fact.Text)
	}
	p.list("Notes", plain, r.Notes)
	p.list(fmt.Sprintf("Corrections since edition %d", v.Stated.Judged()), yellow, v.Corrections)
	p.list("Not covered: checks that are newer than the run", plain, v.NotCovered)
	p.claims(r.Claims())
	shown := v.Differences[:min(len(v.Differences), DifferencesShown)]
	p.list("Differences", red, shown)
	if more := len(v.Differences) - len(shown); more > 0 {
		p.row(2, p.paint(dim, fmt.Sprintf("… and %d more", more)))
	}
	switch {
	case v.Verdict == result.Pass && len(v.Corrections) > 0:
		p.banner(yellow, "verified", fmt.Sprintf("By its own edition, the evidence gives the stated results. As corrected, it gives the profiles above and the verdict %q.", r.Verdict))
	case v.Verdict == result.Pass:
		p.banner(green, "verified", fmt.Sprintf("Judged again, the evidence gives the stated results and the verdict %q.", r.Verdict))
	case v.Verdict == result.Fail:
		indent := p.banner(red, "rejected", "The evidence does not give the stated results.")
		p.prose(indent, "", dim, "The file was edited, or a credential of the run was an ordinary word, and redacting it changed the evidence.")
	default:
		indent := p.banner(yellow, "unconfirmed", "This build does not know that edition of the checks, so the results above are its own.")
		p.row(indent, p.paint(dim, "stated    "), p.paint(plain, Edition(v.Stated)+", "+Line(v.Stated.Digest)))
		p.row(indent, p.paint(dim, "this build"), p.paint(plain, Edition(r.Suite)+", "+r.Suite.Digest))
		p.prose(indent, "", plain, fmt.Sprintf("Verify it with mcpconform %s, or check the server again with this build.", v.Stated.Version))
	}
	return p.writeTo(w)
}

var standingOutcomes = map[result.Standing]outcome{result.Withheld: failed, result.NotOffered: notApplicable}

func (p *printer) claims(claims []result.Claim) {
	p.heading("Profiles that the evidence supports", len(claims))
	width := 0
	for _, c := range claims {
		width = max(width, columns(c.Profile))
	}
	for _, c := range claims {
		o := cmp.Or(standingOutcomes[c.Standing], passed)
		profile, standing := pad(c.Profile, width+1), pad(c.Standing.Label(), len(result.NotOffered))
		indent := columns("  " + o.Mark() + " " + profile + " " + standing + " ")
		reason := wrap(c.Reason, p.Width-indent)
		p.row(2, p.mark(o), p.paint(bold, profile), p.paint(o.style(), standing), p.paint(dim, reason[0]))
		p.rows(indent, dim, reason[1:])
	}
}
