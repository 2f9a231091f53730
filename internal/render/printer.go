package render

import (
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reports/result"
)

// style is an ANSI graphic rendition.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
	banner style = ";1;7"
)

var (
	outcomeStyles = map[outcome]style{passed: green, failed: red, warned: yellow, known: yellow, notRun: cyan}
	verdictStyles = map[result.Verdict]style{result.Pass: green, result.Fail: red, result.Partial: yellow, result.Incomplete: yellow}
)

func (o outcome) style() style { return cmp.Or(outcomeStyles[o], dim) }

// printer builds indented plain or coloured text.
type printer struct {
	strings.Builder
	Terminal
}

// paint is how all text enters the output, so none of it escapes being made printable.
func (p *printer) paint(s style, text string) string {
	text = command(text)
	if !p.Colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// row prints parts that are already painted, a space apart.
func (p *printer) row(indent int, parts ...string) {
	p.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+strings.Join(parts, " "), " "))
	p.WriteByte('\n')
}

func (p *printer) rows(indent int, s style, texts []string) {
	for _, text := range texts {
		p.row(indent, p.paint(s, text))
	}
}

// heading is left out if it would stand over no items.
func (p *printer) heading(text string, items int) {
	if items > 0 {
		p.row(0)
		p.row(0, p.paint(bold, text))
	}
}

// prose prints wrapped text after a dim label, which may be empty.
func (p *printer) prose(indent int, label string, s style, text string) {
	for _, wrapped := range wrap(Line(text), p.Width-indent-columns(label)) {
		p.row(indent, p.paint(dim, label)+p.paint(s, wrapped))
		label = pad("", columns(label))
	}
}

func (p *printer) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

func columns(s string) int { return utf8.RuneCountInString(s) }

func pad(s string, width int) string { return s + strings.Repeat(" ", max(0, width-columns(s))) }

// wrap breaks text at spaces, unless the width is too small to be of use.
func wrap(text string, width int) []string {
	const narrowest = 30
	if width < narrowest {
		return []string{text}
	}
	words := strings.Split(text, " ")
	lines := []string{words[0]}
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; columns(*last)+1+columns(word) <= width {
			*last += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
