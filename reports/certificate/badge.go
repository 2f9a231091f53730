package certificate

import (
	"fmt"
	"html"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
)

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" viewBox="0 0 %[1]d 20" role="img" aria-label="%[2]s">
  <title>%[2]s</title>
  <clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)"><rect width="%[1]d" height="20" fill="#444b57"/><rect x="%[3]d" width="%[1]d" height="20" fill="%[4]s"/></g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    %[5]s
    %[6]s
  </g>
</svg>
`

// WriteBadge writes an SVG that gives the lowest level among the claims, and how many of the offered profiles they cover.
func (c *Certificate) WriteBadge(w io.Writer) error {
	level, colour, offered := reports.Strict, "#11733f", 0
	var standings []string
	for _, claim := range c.Claims {
		standings = append(standings, claim.Profile+" "+claim.Standing.Label())
		if claim.Standing == reports.Conformant {
			level = reports.Conformant
		}
		if claim.Standing != reports.NotOffered {
			offered++
		}
	}
	earned := len(c.Earned())
	if earned < offered {
		colour = "#8a5700"
	}
	message := fmt.Sprintf("%s · %d of %d profiles", level, earned, offered)
	if earned == 0 {
		message = "no claim"
	}
	protocol := c.Report.Protocol.Title()
	left, middle := badgeText(protocol, 0)
	right, width := badgeText(message, middle)
	title := fmt.Sprintf("%s %s, %s: %s", c.Product, c.Version, protocol, strings.Join(standings, ", "))
	_, err := fmt.Fprintf(w, badgeSVG, width, html.EscapeString(render.Printable(title)), middle, colour, left, right)
	return err
}

// badgeText fixes the text's length, so that it fits whichever font the viewer has.
func badgeText(text string, start int) (element string, end int) {
	const padding, letterWidth = 7, 6
	length := utf8.RuneCountInString(text) * letterWidth
	return fmt.Sprintf(`<text x="%d" y="14" textLength="%d" lengthAdjust="spacingAndGlyphs">%s</text>`, start+padding, length, text), start + length + 2*padding
}
