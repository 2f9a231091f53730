package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

// markdownDetailLimit keeps the file well under the 1 MiB that a GitHub step summary may hold.
const markdownDetailLimit = 512 << 10

// markdown builds a GitHub-flavoured document. Text that a target can reach
// goes only into code spans and fences, where no link, mention or tag is live.
type markdown struct{ strings.Builder }

// Markdown writes the report for a pull request or a step summary.
func Markdown(w io.Writer, r *result.Report) error {
	var m markdown
	counts := tallyOf(lists.Where(r.Checks, nil))
	m.block("## %s mcpconform: %s", cmp.Or(emoji[r.Verdict], "⚠️"), r.Verdict)
	m.block("%s at %s", r.Protocol.Title(), codeSpan(r.Target))
	m.block("**%s** %s; %s.", Meaning(r), counts, effort(r))
	m.list("Stopped early", nonEmpty(r.Stopped))
	m.list("To complete the run", nonEmpty(r.Advice))
	m.list("Out-of-date baseline", lists.Map(r.StaleBaseline, staleLine))
	for _, left := range r.Leftovers {
		m.block("**Left changed on the server:** %s. Undo it with:", codeSpan(left.What))
		m.fence("sh", command(left.Undo))
	}
	m.sections(r, counts.Present())
	m.broken(r, "Failures", failed)
	m.broken(r, "Warnings", warned)
	m.list("Known failures", lists.Map(checksWith(r, known), func(c *result.Check) string {
		return strings.TrimSuffix(c.ID+": "+c.BaselineReason, ": ")
	}))
	m.list("Not run", whyNotRun(r))
	m.list("Notes", r.Notes)
	m.block("### Profiles")
	m.table([]string{"Profile", "Standing", "Why no higher"}, lists.Map(r.Claims(), func(c result.Claim) []string {
		return []string{ownWords(c.Profile), c.Standing.Label(), codeSpan(c.Reason)}
	}))
	m.block("Checked on %s by mcpconform %s.", date(r), codeSpan(r.Suite.Version))
	_, err := io.WriteString(w, m.String())
	return err
}

var emoji = map[result.Verdict]string{result.Pass: "✅", result.Fail: "❌"}

func (m *markdown) block(format string, args ...any) { fmt.Fprintf(m, format+"\n\n", args...) }

func (m *markdown) list(title string, items []string) {
	if len(items) > 0 {
		m.block("### %s", title)
		m.block("- %s", strings.Join(lists.Map(items, codeSpan), "\n- "))
	}
}

func (m *markdown) fence(language, text string) {
	ticks := ticksAround(text, "```")
	m.block("%s%s\n%s\n%s", ticks, language, text, ticks)
}

func (m *markdown) table(header []string, rows [][]string) {
	row := func(cells []string) string {
		return "| " + strings.Join(lists.Map(cells, func(cell string) string { return strings.ReplaceAll(cell, "|", "¦") }), " | ") + " |"
	}
	m.block("%s\n%s|\n%s", row(header), strings.Repeat("| --- ", len(header)), strings.Join(lists.Map(rows, row), "\n"))
}

func (m *markdown) sections(r *result.Report, present []outcome) {
	m.block("### Results")
	m.table(append([]string{"Section"}, lists.Map(present, outcome.Label)...), lists.Map(sections(r), func(checks []*result.Check) []string {
		counts := tallyOf(checks)
		return append([]string{counts.Worst().Mark() + " " + ownWords(checks[0].Section)}, lists.Map(present, func(o outcome) string {
			if counts[o] == 0 {
				return ""
			}
			return fmt.Sprint(counts[o])
		})...)
	}))
}

func (m *markdown) broken(r *result.Report, title string, o outcome) {
	groups := byCause(checksWith(r, o))
	if len(groups) > 0 {
		m.block("### %s", title)
	}
	for _, alike := range groups {
		c := alike[0]
		m.block("#### %s %s (%s)", o.Mark(), codeSpan(c.ID), c.Level)
		if m.Len() < markdownDetailLimit {
			m.fence("text", explain(r, c, causesShown))
		}
		if others := alike[1:]; len(others) > 0 {
			m.block("The same cause breaks %s.", strings.Join(lists.Map(lists.Map(others, checkID), codeSpan), ", "))
		}
	}
}

// ownWords leaves a plain name as it is, and makes code of anything else.
func ownWords(s string) string {
	if strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz ,-") == "" {
		return s
	}
	return codeSpan(s)
}

func codeSpan(s string) string {
	if s = Line(s); strings.TrimSpace(s) == "" {
		return ""
	}
	ticks := ticksAround(s, "`")
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// ticksAround lengthens a run of backticks until it is longer than any in text.
func ticksAround(text, ticks string) string {
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}
