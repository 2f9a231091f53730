package reports

import (
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
)

const (
	causesShown = 3
	labelWidth  = 10
)

// Explain renders one broken check as printable plain text: the requirement,
// what was expected and found where, and the command that reproduces it.
func (r *Report) Explain(c *Check) string { return r.explain(c, len(c.Findings)) }

func (r *Report) explain(c *Check, limit int) string {
	var p printer
	p.explain(r, c, 0, limit)
	return strings.TrimRight(p.String(), "\n")
}

func (p *printer) explain(r *Report, c *Check, indent, limit int) {
	p.prose(indent, "", plain, c.Requirement)
	if c.Source != "" {
		p.prose(indent, "", dim, "Source: "+c.Source)
	}
	causes := r.causes(c)
	if len(causes) == 0 {
		p.prose(indent, "", c.outcome().style(), c.Message)
	}
	shown := causes[:min(limit, len(causes))]
	// Causes of one request share its heading and its command.
	for _, together := range groupBy(shown, func(c cause) int { return c.Exchange }) {
		p.row(0)
		p.causes(together, indent, c.outcome().style())
	}
	if more := len(causes) - len(shown) + c.MoreFindings; more > 0 {
		p.row(0)
		p.row(indent, p.paint(dim, "… and "+words.Count(more, "more finding")))
	}
}

func (p *printer) causes(together []cause, indent int, wrong style) {
	field := func(label string, s style, text string) { p.prose(indent+2, pad(label, labelWidth), s, text) }
	seenIn := together[0].seenIn
	if len(seenIn) > 0 {
		p.row(indent, p.paint(bold, seenIn[0].title()), p.paint(dim, "→ "+seenIn[0].answer()))
	}
	for _, c := range together {
		field("at", plain, c.Location())
		field("expected", green, c.Expected)
		field("actual", wrong, c.Actual)
		if others := c.elsewhere(); len(others) > 0 {
			field("also in", plain, someOf(others, causesShown))
		}
	}
	if len(seenIn) > 0 && seenIn[0].Curl != "" {
		// Never wrapped, so that it can be copied.
		p.row(indent+2, p.paint(dim, pad("reproduce", labelWidth))+p.paint(cyan, seenIn[0].Curl))
	}
}
