package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

func changedID(c result.Change) string { return cmp.Or(c.After, c.Before).ID }

func movement(c result.Change) string {
	label := func(c *result.Check) string {
		if c == nil {
			return "absent"
		}
		return c.Status.Label()
	}
	return label(c.Before) + " → " + label(c.After)
}

// WriteDiff prints the fixes, what is no longer judged, what is newly seen broken and the verdict.
func (t Terminal) WriteDiff(w io.Writer, d *result.Diff, strict bool) error {
	p := &printer{Terminal: t}
	p.run("old", d.Before)
	p.run("new", d.After)
	if d.Before.Suite.Digest != d.After.Suite.Digest {
		p.prose(0, "", yellow, "The two runs had different checks, so a change may be the suite's and not the server's.")
	}
	p.changes("Fixes", passed, d.Fixes)
	p.changes("Still broken", known, d.StillBroken)
	p.changes("No longer judged", notRun, d.Unjudged)
	p.breaks(d, "Broken, and not tried in the old run", d.Revealed)
	p.breaks(d, "Regressions", d.Regressions)
	verdict := d.Verdict(strict)
	p.banner(verdictStyles[verdict], string(verdict), fmt.Sprintf("%s, %d fixed, %d still broken, %d no longer judged, %d broken and not tried before.",
		words.Count(len(d.Regressions), "regression"), len(d.Fixes), len(d.StillBroken), len(d.Unjudged), len(d.Revealed)))
	return p.writeTo(w)
}

func (p *printer) breaks(d *result.Diff, title string, changes []result.Change) {
	p.heading(title, len(changes))
	for _, c := range changes {
		o, remark := outcome(c.After.Status), movement(c)
		if len(c.Spread) > 0 {
			remark = "now also at " + words.Some(lists.Map(c.Spread, endpointName), causesShown)
		}
		p.row(0)
		p.row(2, p.mark(o), p.paint(o.style()+";"+bold, changedID(c)), p.paint(dim, "("+remark+")"))
		p.explain(d.After, c.After, 4, causesShown)
	}
}

func (p *printer) run(label string, r *result.Report) {
	p.row(0, p.paint(dim, label), p.paint(verdictStyles[r.Verdict], string(r.Verdict)), p.paint(dim, "at"), p.paint(plain, r.Target), p.paint(dim, "on "+date(r)))
}

func (p *printer) changes(title string, o outcome, changes []result.Change) {
	p.heading(title, len(changes))
	const listed = 20
	for _, same := range lists.GroupBy(changes, movement) {
		if len(same) > listed && o == notRun {
			p.prose(2, o.Mark()+" ", plain, fmt.Sprintf("%d checks (%s): %s", len(same), movement(same[0]), words.Some(lists.Map(same, changedID), causesShown)))
			continue
		}
		for _, c := range same {
			p.row(2, p.mark(o), p.paint(plain, changedID(c)), p.paint(dim, "("+movement(c)+")"))
		}
	}
}
