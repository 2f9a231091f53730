package reports

import (
	"encoding/json"
	"encoding/xml"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"

	"github.com/mcpconform/mcpconform/internal/render"
)

// hostileTexts are seeded mixtures of what each output format could mistake for its own syntax.
func hostileTexts() []string {
	pieces := []string{
		"\x1b[2J", "\x1b]8;;x\a", "\u009b31m", "\r", "\n", "\r\n", "\t", "\x00", "\x7f", "\u202e", "\u2066", "\u2028", "\ufffe", "\xff", "\xc3",
		"::error::x", " ::stop-commands::x", "\u00a0::", "##[error]", "##vso[task.complete]", "#", "[", "%0A", "%",
		"<script>alert(1)</script>", "</pre>", `"><img src=x onerror=alert(1)>`, "]]>", "&amp;", "<!--", `"body": "-"`, `"exchanges": [`,
		"`", "```", "~~~", "|", `\`, "[a](http://a.test)", "![a](b)", "www.a.test", "# ", "**", " ", "é", "日本語", strings.Repeat("word ", 9),
	}
	random := rand.New(rand.NewPCG(4, 4))
	texts := slices.Clone(pieces)
	for range 40 {
		var mixture strings.Builder
		for range 2 + random.IntN(8) {
			mixture.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, mixture.String())
	}
	return texts
}

var (
	controls    = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}\x{2028}\x{fffe}]`)
	logCommands = regexp.MustCompile(`(?m)^[\s\x{a0}]*::|##[a-z]*\[`)
)

func expectInert(g Gomega, output, input string) {
	g.Expect(utf8.ValidString(output)).To(BeTrue(), "%q", input)
	g.Expect(controls.FindString(output)).To(BeEmpty(), "%q", input)
	g.Expect(logCommands.FindString(output)).To(BeEmpty(), "%q", input)
}

func TestHostileTextStaysTextInATerminal(t *testing.T) {
	g := NewWithT(t)
	for _, input := range hostileTexts() {
		r := everyText(input)
		expectInert(g, rendered(t, shown(render.Terminal{}, r)), input)
		expectInert(g, rendered(t, shown(render.Terminal{Verbose: true, Width: 50}, r)), input)
		expectInert(g, r.Explain(&r.Checks[0]), input)
	}
}

func TestHostileTextAddsNoAnnotation(t *testing.T) {
	g := NewWithT(t)
	opening := regexp.MustCompile(`(?m)^::(error|warning) title=[^:,]+::`)
	for _, input := range hostileTexts() {
		output := rendered(t, annotations(everyText(input)))
		g.Expect(opening.FindAllString(output, -1)).To(HaveLen(5))
		g.Expect(strings.Count(output, "\n")).To(Equal(5))
		decoded := strings.NewReplacer("%0A", "\n", "%25", "%").Replace(opening.ReplaceAllString(output, ""))
		expectInert(g, decoded, input)
	}
}

func TestHostileTextLeavesJUnitWellFormed(t *testing.T) {
	g := NewWithT(t)
	for _, input := range hostileTexts() {
		output := rendered(t, everyText(input).WriteJUnit)
		expectInert(g, output, input)
		var parsed junitSuites
		g.Expect(xml.Unmarshal([]byte(output), &parsed)).To(Succeed())
		g.Expect(parsed.Suites[0].Cases[0].Failure.Message).To(Equal(render.Printable(input)))
	}
}

func TestHostileTextSurvivesJSON(t *testing.T) {
	g := NewWithT(t)
	for _, input := range hostileTexts() {
		r := everyText(input)
		output := rendered(t, r.WriteJSON)
		expectInert(g, output, input)
		g.Expect(json.Marshal(r)).To(MatchJSON(output))
		read, err := Parse([]byte(output))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(read.Exchanges[0].Response.Body)).To(Equal(input))
	}
}

func TestHostileTextAddsNoMarkdown(t *testing.T) {
	g := NewWithT(t)
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	structure := func(document string) (kinds []string) {
		_ = ast.Walk(parser.Parse(text.NewReader([]byte(document))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && node.Kind() != ast.KindText {
				kinds = append(kinds, node.Kind().String())
			}
			return ast.WalkContinue, nil
		})
		return kinds
	}
	harmless := structure(rendered(t, everyText("x").WriteMarkdown))
	g.Expect(harmless).To(ContainElements("Table", "FencedCodeBlock", "CodeSpan"))
	for _, input := range hostileTexts() {
		output := rendered(t, everyText(input+"x").WriteMarkdown)
		expectInert(g, output, input)
		g.Expect(structure(output)).To(Equal(harmless), "%q", input)
	}
}

func TestHostileTextAddsNoHTML(t *testing.T) {
	g := NewWithT(t)
	structure := func(page string) string {
		var names strings.Builder
		document, err := html.Parse(strings.NewReader(page))
		g.Expect(err).NotTo(HaveOccurred())
		for node := range document.Descendants() {
			if node.Type != html.TextNode {
				names.WriteString(node.Data + " ")
			}
			for _, attribute := range node.Attr {
				names.WriteString(attribute.Key + "= ")
			}
		}
		return names.String()
	}
	harmless := structure(rendered(t, everyText("x").WriteHTML))
	for _, input := range hostileTexts() {
		output := rendered(t, everyText(input+"x").WriteHTML)
		g.Expect(utf8.ValidString(output)).To(BeTrue())
		g.Expect(controls.FindString(output)).To(BeEmpty(), "%q", input)
		g.Expect(structure(output)).To(Equal(harmless), "%q", input)
	}
}

// A stored report can hold any text even where a run writes only the suite's own.
func TestAnEditedReportIsPrintableInHTML(t *testing.T) {
	const hidden = "\x1b\u202e"
	r := everyText("x")
	r.Suite.Version, r.Suite.Digest, r.Settings.Only = hidden, hidden, []string{hidden}
	for i := range r.Checks {
		c, e := &r.Checks[i], &r.Exchanges[i]
		c.ID += hidden
		c.Section, c.Profile, c.Requirement, c.Source, c.Endpoint, c.BlockedBy = hidden, hidden, hidden, hidden, hidden, hidden
		e.Probe, e.Step, e.Endpoint, e.Request.Method = hidden, hidden, hidden, hidden
	}
	r.Stopped, r.Leftovers = "", nil
	NewWithT(t).Expect(controls.FindString(rendered(t, r.WriteHTML))).To(BeEmpty())
}
