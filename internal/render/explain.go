package render

import (
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

const (
	causesShown = 3
	labelWidth  = 10
)

// Explain is one broken check in full, as printable plain text.
func Explain(r *result.Report, c *result.Check) string { return explain(r, c, len(c.Findings)) }

func explain(r *result.Report, c *result.Check, limit int) string {
	var p printer
	p.explain(r, c, 0, limit)
	return strings.TrimRight(p.String(), "\n")
}

func (p *printer) explain(r *result.Report, c *result.Check, indent, limit int) {
	p.prose(indent, "", plain, c.Requirement)
	if c.Source != "" {
		p.prose(indent, "", dim, "Source: "+c.Source)
	}
	why := explanationOf(r, c, limit)
	if len(c.Findings) == 0 {
		p.prose(indent, "", outcomeOf(c).style(), c.Message)
	}
	for _, together := range why.ByRequest {
		p.row(0)
		p.causes(r.Exchange(together[0].Exchange), together, indent, outcomeOf(c).style())
	}
	if why.More > 0 {
		p.row(0)
		p.row(indent, p.paint(dim, "… and "+words.Count(why.More, "more finding")))
	}
}

// causes prints what one request showed, between its heading and its command.
func (p *printer) causes(e *result.Exchange, together []cause, indent int, wrong style) {
	field := func(label string, s style, text string) { p.prose(indent+2, pad(label, labelWidth), s, text) }
	if e != nil {
		p.row(indent, p.paint(bold, title(e)), p.paint(dim, "→ "+answer(e)))
	}
	for _, c := range together {
		field("at", plain, c.Location())
		field("expected", green, c.Expected)
		field("actual", wrong, c.Actual)
		if c.Elsewhere != "" {
			field("also in", plain, c.Elsewhere)
		}
	}
	if e != nil && e.Curl != "" {
		// Never wrapped, so that it can be copied.
		p.row(indent+2, p.paint(dim, pad("reproduce", labelWidth))+p.paint(cyan, e.Curl))
	}
}
