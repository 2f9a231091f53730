package render

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

var (
	//go:embed page/report.html
	pageSource string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

// The template escapes markup. Text from a report must also pass through line, command or a
// function that calls them, which makes it printable and bounds its length.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"line": Line, "command": command, "duration": duration, "split": strings.Split,
		"meaning": Meaning, "effort": effort, "date": date, "edition": Edition, "flags": flags,
		"title": title, "answer": answer, "purpose": purpose, "endpoint": endpointName, "head": messageHead, "status": statusLine, "body": bodyText,
		"outcome": outcomeOf, "tally": tallyOf, "matrix": matrix, "streams": streams, "gallery": galleryOf,
	}).Parse(pageSource))
})

// page is what the template shows.
type page struct {
	*result.Report
	Policy string
	Style  template.CSS
	Script template.JS
}

// HTML writes one page that loads nothing and reads fully without its script.
func HTML(w io.Writer, r *result.Report) error {
	// A browser hashes the text after it has turned CRLF into LF.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hashSource(style), hashSource(script))
	out := bufio.NewWriter(w)
	if err := pageTemplate().Execute(out, page{r, policy, template.CSS(style), template.JS(script)}); err != nil {
		return err
	}
	return out.Flush()
}

// HeldBack groups the profiles by the reason that holds them back.
func (p page) HeldBack() [][]result.Claim {
	explained := slices.DeleteFunc(p.Claims(), func(c result.Claim) bool { return c.Reason == "" })
	return lists.GroupBy(explained, func(c result.Claim) string { return c.Reason })
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// share is one outcome's part of the checks; Start and Width are percentages.
type share struct {
	Outcome      outcome
	Count        int
	Start, Width float64
}

func (p page) Shares() []share {
	counts, total, before := tallyOf(lists.Where(p.Checks, nil)), float64(len(p.Checks)), 0
	return lists.Map(counts.Present(), func(o outcome) share {
		start := before
		before += counts[o]
		return share{o, counts[o], percent(float64(start), total), percent(float64(counts[o]), total)}
	})
}

// percent is part's share of whole, to two decimals and from 0 to 100.
func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(int(min(max(part/whole, 0), 1)*10000+0.5)) / 100
}

type notice struct {
	Title    string
	Outcome  outcome
	Lines    []string
	Commands []string
}

// Alerts go above the problems, which can fill many screens.
func (p page) Alerts() []notice {
	return []notice{
		{
			"Left changed on the server", failed,
			lists.Map(p.Leftovers, func(l result.Leftover) string { return l.What }),
			lists.Map(p.Leftovers, func(l result.Leftover) string { return l.Undo }),
		},
		{"Stopped early", warned, nonEmpty(p.Stopped), nil},
		{"Out-of-date baseline", failed, lists.Map(p.StaleBaseline, staleLine), nil},
	}
}

func (p page) Notices() []notice {
	return []notice{
		{"Not run", notRun, append(whyNotRun(p.Report), nonEmpty(p.Advice)...), nil},
		{"Notes", notApplicable, p.Notes, nil},
	}
}
