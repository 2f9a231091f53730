package render

import (
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

// Terminal renders results for a person to read.
type Terminal struct {
	// Colour turns ANSI colours on.
	Colour bool
	// Width is the column at which prose wraps; 0 never wraps.
	Width int
	// Quiet leaves out all but what needs attention and the verdict.
	Quiet bool
	// Verbose lists every check and every finding.
	Verbose bool
}

const reasonsShown = 8

// WriteReport prints the results by section, what went wrong, and the verdict.
func (t Terminal) WriteReport(w io.Writer, r *result.Report) error {
	p := &printer{Terminal: t}
	p.row(0, p.paint(bold, r.Protocol.Title()), p.paint(dim, "at"), p.paint(plain, r.Target))
	if !p.Quiet {
		p.sections(r)
	}
	// Failures come last, nearest to where the reader's eye rests.
	p.broken(r, "Warnings", warned)
	p.broken(r, "Failures", failed)
	p.known(r)
	p.notRun(r)
	if !p.Quiet {
		p.list("Notes", plain, r.Notes)
	}
	p.list("Out-of-date baseline", red, lists.Map(r.StaleBaseline, staleLine))
	p.leftovers(r)
	p.list("Stopped early", yellow, nonEmpty(r.Stopped))
	p.verdict(r)
	return p.writeTo(w)
}

func (p *printer) sections(r *result.Report) {
	width := 0
	for _, checks := range sections(r) {
		width = max(width, columns(Line(checks[0].Section)))
	}
	for i, checks := range sections(r) {
		if i == 0 || p.Verbose {
			p.row(0)
		}
		counts := tallyOf(checks)
		p.row(2, p.mark(counts.Worst()), p.paint(bold, pad(Line(checks[0].Section), width+1)), p.tally(counts))
		if p.Verbose {
			p.everyCheck(checks)
		}
	}
}

func (p *printer) everyCheck(checks []*result.Check) {
	for _, c := range checks {
		remark := c.Message
		if c.Status == result.Passed || c.Broken() {
			remark = c.Requirement
		}
		p.row(4, p.mark(outcomeOf(c)), p.paint(plain, c.ID), p.paint(dim, Line(remark)))
	}
}

func (p *printer) mark(o outcome) string { return p.paint(o.style(), o.Mark()) }

func (p *printer) tally(t tally) string {
	return strings.Join(lists.Map(t.Present(), func(o outcome) string { return p.paint(o.style(), t.phrase(o)) }), ", ")
}

func (p *printer) broken(r *result.Report, title string, o outcome) {
	checks := checksWith(r, o)
	groups := byCause(checks)
	if p.Verbose {
		groups = lists.GroupBy(checks, checkID)
	}
	for _, section := range lists.GroupBy(groups, func(alike []*result.Check) string { return alike[0].Section }) {
		p.heading(title+" · "+section[0][0].Section, len(section))
		for _, alike := range section {
			c, limit := alike[0], causesShown
			if p.Verbose {
				limit = len(c.Findings)
			}
			p.row(0)
			p.row(2, p.mark(o), p.paint(o.style()+";"+bold, c.ID), p.paint(dim, "("+string(c.Level)+")"))
			p.explain(r, c, 4, limit)
			if others := alike[1:]; len(others) > 0 {
				p.row(0)
				p.row(4, p.paint(bold, "The same cause breaks "+words.Count(len(others), "more check")+":"))
				p.prose(6, "", plain, strings.Join(lists.Map(others, checkID), ", "))
			}
		}
	}
}

func (p *printer) known(r *result.Report) {
	if p.Verbose {
		p.broken(r, "Known failures", known)
	}
	checks := checksWith(r, known)
	if p.Quiet {
		return
	}
	p.heading("Known failures, from the baseline", len(checks))
	for _, c := range checks {
		p.row(2, p.mark(known), p.paint(plain, c.ID), p.paint(dim, Line(c.BaselineReason)))
	}
}

func (p *printer) notRun(r *result.Report) {
	reasons := whyNotRun(r)
	p.heading("Not run", len(reasons))
	for i, why := range reasons {
		if rest := len(reasons) - i; i == reasonsShown && rest > 1 && !p.Verbose {
			p.row(2, p.paint(dim, "… and "+words.Count(rest, "more cause")+"; --verbose lists them"))
			return
		}
		p.prose(2, notRun.Mark()+" ", plain, why)
	}
}

func (p *printer) list(title string, s style, items []string) {
	p.heading(title, len(items))
	for _, item := range items {
		p.prose(2, "• ", s, item)
	}
}

func (p *printer) leftovers(r *result.Report) {
	p.heading("Left changed on the server", len(r.Leftovers))
	for _, left := range r.Leftovers {
		p.prose(2, "• ", red, left.What)
		if left.Undo != "" {
			p.row(4, p.paint(dim, "undo with"), p.paint(cyan, left.Undo))
		}
	}
}

// banner prints the last word, and returns the indent that lines up with its sentence.
func (p *printer) banner(s style, word, sentence string) int {
	word = strings.ToUpper(word)
	if p.Colour {
		word = " " + word + " "
	}
	p.row(0)
	indent := columns(word) + 2
	lines := wrap(sentence, p.Width-indent)
	p.row(0, p.paint(s+banner, word), "", p.paint(plain, lines[0]))
	p.rows(indent, plain, lines[1:])
	return indent
}

func (p *printer) verdict(r *result.Report) {
	indent := p.banner(verdictStyles[r.Verdict], string(r.Verdict), Meaning(r))
	p.row(indent, p.tally(tallyOf(lists.Where(r.Checks, nil))))
	p.row(indent, p.paint(dim, effort(r)))
	if r.Advice != "" {
		p.row(0)
		p.prose(0, "", bold, r.Advice)
	}
}
