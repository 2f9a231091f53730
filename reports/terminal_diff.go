package reports

import (
	"fmt"
	"io"

	"github.com/mcpconform/mcpconform/internal/words"
)

func (c Change) id() string {
	if c.After == nil {
		return c.Before.ID
	}
	return c.After.ID
}

func (c Change) movement() string {
	label := func(c *Check) string {
		if c == nil {
			return "absent"
		}
		return outcome(c.Status).Label()
	}
	return label(c.Before) + " → " + label(c.After)
}

// WriteDiff prints the fixes, what is no longer judged, what is newly seen broken and the verdict.
func (t Terminal) WriteDiff(w io.Writer, d *Diff, strict bool) error {
	p := t.printer()
	p.run("old", d.before)
	p.run("new", d.after)
	if d.before.Suite.Digest != d.after.Suite.Digest {
		p.prose(0, "", yellow, "The two runs had different checks, so a change may be the suite's and not the server's.")
	}
	p.changes("Fixes", outcome(Passed), d.Fixes)
	p.changes("Still broken", known, d.StillBroken)
	p.changes("No longer judged", outcome(NotRun), d.Unjudged)
	p.breaks(d, "Broken, and not tried in the old run", d.Revealed)
	p.breaks(d, "Regressions", d.Regressions)
	verdict := d.Verdict(strict)
	p.banner(verdict.style(), string(verdict), fmt.Sprintf("%s, %d fixed, %d still broken, %d no longer judged, %d broken and not tried before.",
		words.Count(len(d.Regressions), "regression"), len(d.Fixes), len(d.StillBroken), len(d.Unjudged), len(d.Revealed)))
	return p.writeTo(w)
}

func (p *printer) breaks(d *Diff, title string, changes []Change) {
	if len(changes) > 0 {
		p.heading(title)
	}
	for _, c := range changes {
		o, remark := outcome(c.After.Status), c.movement()
		if spread := d.spread(c); len(spread) > 0 {
			remark = "now also at " + someOf(spread, causesShown)
		}
		p.row(0)
		p.row(2, p.mark(o), p.paint(o.style()+";"+bold, c.id()), p.paint(dim, "("+remark+")"))
		p.explain(d.after, c.After, 4, causesShown)
	}
}

func (p *printer) run(label string, r *Report) {
	p.row(0, p.paint(dim, label), p.paint(r.Verdict.style(), string(r.Verdict)), p.paint(dim, "at"), p.paint(plain, r.Target), p.paint(dim, "on "+r.date()))
}

func (p *printer) changes(title string, o outcome, changes []Change) {
	if len(changes) > 0 {
		p.heading(title)
	}
	const listed = 20
	for _, same := range groupBy(changes, Change.movement) {
		if len(same) > listed && o == outcome(NotRun) {
			p.prose(2, o.Mark()+" ", plain, fmt.Sprintf("%d checks (%s): %s", len(same), same[0].movement(), someOf(mapSlice(same, Change.id), causesShown)))
			continue
		}
		for _, c := range same {
			p.row(2, p.mark(o), p.paint(plain, c.id()), p.paint(dim, "("+c.movement()+")"))
		}
	}
}
