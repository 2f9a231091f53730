package reports

import (
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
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

const hindrancesShown = 8

// WriteReport prints the results by section, what went wrong, and the verdict.
func (t Terminal) WriteReport(w io.Writer, r *Report) error {
	p := t.printer()
	p.row(0, p.paint(bold, r.Protocol.Title()), p.paint(dim, "at"), p.paint(plain, r.Target))
	if !t.Quiet {
		t.sections(p, r)
	}
	// Failures come last, nearest to where the reader's eye rests.
	t.broken(p, r, "Warnings", outcome(Warned))
	t.broken(p, r, "Failures", outcome(Failed))
	t.known(p, r)
	t.notRun(p, r)
	if !t.Quiet {
		p.list("Notes", plain, r.Notes)
	}
	p.list("Out-of-date baseline", red, mapSlice(r.StaleBaseline, StaleEntry.sentence))
	p.leftovers(r)
	p.verdict(r)
	return p.writeTo(w)
}

func (t Terminal) printer() *printer { return &printer{colour: t.Colour, width: t.Width} }

func (t Terminal) sections(p *printer, r *Report) {
	sections := r.sections()
	width := 0
	for _, checks := range sections {
		width = max(width, columns(line(checks[0].Section)))
	}
	for i, checks := range sections {
		if i == 0 || t.Verbose {
			p.row(0)
		}
		counts := tallyOf(checks)
		p.row(2, p.mark(counts.worst()), p.paint(bold, pad(line(checks[0].Section), width+1)), p.tally(counts))
		if t.Verbose {
			p.everyCheck(checks)
		}
	}
}

func (p *printer) everyCheck(checks []*Check) {
	for _, c := range checks {
		remark := c.Message
		if c.Status == Passed || c.Broken() {
			remark = c.Requirement
		}
		p.row(4, p.mark(c.outcome()), p.paint(plain, c.ID), p.paint(dim, line(remark)))
	}
}

func (p *printer) mark(o outcome) string { return p.paint(o.style(), o.Mark()) }

func (p *printer) tally(t tally) string {
	return strings.Join(mapSlice(t.present(), func(o outcome) string { return p.paint(o.style(), t.phrase(o)) }), ", ")
}

func (t Terminal) broken(p *printer, r *Report, title string, o outcome) {
	checks := r.checksWith(o)
	groups := byCause(checks)
	if t.Verbose {
		groups = groupBy(checks, checkID)
	}
	for _, section := range groupBy(groups, func(alike []*Check) string { return alike[0].Section }) {
		p.heading(title + " · " + section[0][0].Section)
		for _, alike := range section {
			c, limit := alike[0], causesShown
			if t.Verbose {
				limit = len(c.Findings)
			}
			p.row(0)
			p.row(2, p.mark(o), p.paint(o.style()+";"+bold, c.ID), p.paint(dim, "("+string(c.Level)+")"))
			p.explain(r, c, 4, limit)
			if others := alike[1:]; len(others) > 0 {
				p.row(0)
				p.row(4, p.paint(bold, "The same cause breaks "+words.Count(len(others), "more check")+":"))
				p.prose(6, "", plain, strings.Join(mapSlice(others, checkID), ", "))
			}
		}
	}
}

func (t Terminal) known(p *printer, r *Report) {
	if t.Verbose {
		t.broken(p, r, "Known failures", known)
	}
	checks := r.checksWith(known)
	if len(checks) == 0 || t.Quiet {
		return
	}
	p.heading("Known failures, from the baseline")
	for _, c := range checks {
		p.row(2, p.mark(known), p.paint(plain, c.ID), p.paint(dim, line(c.BaselineReason)))
	}
}

func (t Terminal) notRun(p *printer, r *Report) {
	hindrances := r.hindrances()
	if len(hindrances) == 0 {
		return
	}
	p.heading("Not run")
	for i, h := range hindrances {
		if rest := len(hindrances) - i; i == hindrancesShown && rest > 1 && !t.Verbose {
			p.row(2, p.paint(dim, "… and "+words.Count(rest, "more cause")+"; --verbose lists them"))
			return
		}
		p.prose(2, outcome(NotRun).Mark()+" ", plain, h.String())
	}
}

func (p *printer) list(title string, s style, items []string) {
	if len(items) > 0 {
		p.heading(title)
	}
	for _, item := range items {
		p.prose(2, "• ", s, item)
	}
}

func (p *printer) leftovers(r *Report) {
	if len(r.Leftovers) > 0 {
		p.heading("Left changed on the server")
	}
	for _, left := range r.Leftovers {
		p.prose(2, "• ", red, left.What)
		if left.Undo != "" {
			p.row(4, p.paint(dim, "undo with"), p.paint(cyan, left.Undo))
		}
	}
}

func (v Verdict) style() style {
	switch v {
	case Pass:
		return green
	case Fail:
		return red
	default:
		return yellow
	}
}

// banner prints the last word, and returns the indent that lines up with its sentence.
func (p *printer) banner(s style, word, sentence string) int {
	word = strings.ToUpper(word)
	if p.colour {
		word = " " + word + " "
	}
	p.row(0)
	indent := columns(word) + 2
	lines := wrap(sentence, p.width-indent)
	p.row(0, p.paint(s+banner, word), "", p.paint(plain, lines[0]))
	p.rows(indent, plain, lines[1:])
	return indent
}

func (p *printer) verdict(r *Report) {
	if r.Stopped != "" {
		p.heading("Stopped early")
		p.prose(2, "", yellow, r.Stopped)
	}
	indent := p.banner(r.Verdict.style(), string(r.Verdict), r.meaning())
	p.row(indent, p.tally(tallyOf(r.checks(nil))))
	p.row(indent, p.paint(dim, r.effort()))
	if r.Advice != "" {
		p.row(0)
		p.prose(0, "", bold, r.Advice)
	}
}
