package reports

import (
	"fmt"
	"io"
	"strings"
)

// markdownDetailLimit keeps the file well under the 1 MiB that a GitHub step summary may hold.
const markdownDetailLimit = 512 << 10

// markdown builds a GitHub-flavoured document. Text that a target can reach
// goes only into code spans and fences, where no link, mention or tag is live.
type markdown struct{ strings.Builder }

// WriteMarkdown writes the report for a pull request or a step summary.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var m markdown
	counts := tallyOf(r.checks(nil))
	m.block("## %s mcpconform: %s", r.Verdict.emoji(), r.Verdict)
	m.block("%s at %s", r.Protocol.Title(), codeSpan(r.Target))
	m.block("**%s** %s; %s.", r.meaning(), counts, r.effort())
	m.list("Stopped early", nonEmpty(r.Stopped))
	m.list("To complete the run", nonEmpty(r.Advice))
	m.list("Out-of-date baseline", mapSlice(r.StaleBaseline, StaleEntry.sentence))
	for _, left := range r.Leftovers {
		m.block("**Left changed on the server:** %s. Undo it with:", codeSpan(left.What))
		m.fence("sh", command(left.Undo))
	}
	m.sections(r, counts.present())
	m.broken(r, "Failures", outcome(Failed))
	m.broken(r, "Warnings", outcome(Warned))
	m.list("Known failures", mapSlice(r.checksWith(known), func(c *Check) string {
		return strings.TrimSuffix(c.ID+": "+c.BaselineReason, ": ")
	}))
	m.list("Not run", mapSlice(r.hindrances(), hindrance.String))
	m.list("Notes", r.Notes)
	m.claims(r.Claims())
	m.block("Checked on %s by mcpconform %s.", r.date(), codeSpan(r.Suite.Version))
	_, err := io.WriteString(w, m.String())
	return err
}

func (v Verdict) emoji() string {
	switch v {
	case Pass:
		return "✅"
	case Fail:
		return "❌"
	default:
		return "⚠️"
	}
}

func nonEmpty(s string) []string {
	if s == "" {
		return nil
	}
	return []string{s}
}

func (m *markdown) block(format string, args ...any) { fmt.Fprintf(m, format+"\n\n", args...) }

func (m *markdown) list(title string, items []string) {
	if len(items) > 0 {
		m.block("### %s", title)
		m.block("- %s", strings.Join(mapSlice(items, codeSpan), "\n- "))
	}
}

func (m *markdown) fence(language, text string) {
	ticks := ticksAround(text, "```")
	m.block("%s%s\n%s\n%s", ticks, language, text, ticks)
}

func (m *markdown) table(header []string, rows [][]string) {
	row := func(cells []string) string {
		return "| " + strings.Join(mapSlice(cells, func(cell string) string { return strings.ReplaceAll(cell, "|", "¦") }), " | ") + " |"
	}
	m.block("%s\n%s|\n%s", row(header), strings.Repeat("| --- ", len(header)), strings.Join(mapSlice(rows, row), "\n"))
}

func (m *markdown) sections(r *Report, present []outcome) {
	m.block("### Results")
	m.table(append([]string{"Section"}, mapSlice(present, outcome.Label)...), mapSlice(r.sections(), func(checks []*Check) []string {
		counts := tallyOf(checks)
		return append([]string{counts.worst().Mark() + " " + ownWords(checks[0].Section)}, mapSlice(present, func(o outcome) string {
			if counts[o] == 0 {
				return ""
			}
			return fmt.Sprint(counts[o])
		})...)
	}))
}

func (m *markdown) broken(r *Report, title string, o outcome) {
	groups := byCause(r.checksWith(o))
	if len(groups) > 0 {
		m.block("### %s", title)
	}
	for _, alike := range groups {
		c := alike[0]
		m.block("#### %s %s (%s)", o.Mark(), codeSpan(c.ID), c.Level)
		if m.Len() < markdownDetailLimit {
			m.fence("text", r.explain(c, causesShown))
		}
		if others := alike[1:]; len(others) > 0 {
			m.block("The same cause breaks %s.", strings.Join(mapSlice(mapSlice(others, checkID), codeSpan), ", "))
		}
	}
}

func (m *markdown) claims(claims []Claim) {
	m.block("### Profiles")
	m.table([]string{"Profile", "Standing", "Why no higher"}, mapSlice(claims, func(c Claim) []string {
		return []string{ownWords(c.Profile), c.Standing.Label(), codeSpan(c.Reason)}
	}))
}

// ownWords leaves a plain name as it is, and makes code of anything else.
func ownWords(s string) string {
	if strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz ,-") == "" {
		return s
	}
	return codeSpan(s)
}

func codeSpan(s string) string {
	if s = line(s); strings.TrimSpace(s) == "" {
		return ""
	}
	ticks := ticksAround(s, "`")
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// ticksAround is a run of backticks longer than any in text.
func ticksAround(text, shortest string) string {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(longest+1, len(shortest)))
}
