package reports

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed page/report.html
	pageSource string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Parse(pageSource))
})

// page is what the template shows. Text reaches it printable; the template escapes the markup.
type page struct {
	Policy string
	Style  template.CSS
	Script template.JS

	Verdict                                  Verdict
	Meaning, Protocol, Target, Effort        string
	Date, Version, Edition, Digest, Settings string
	Counts                                   []pageCount
	Claims                                   []Claim
	Reasons                                  []Fact
	Alerts, Notices                          []pageNotice
	Problems                                 []pageCheck
	Matrix                                   []pageEndpoint
	Streams, MoreStreams                     []pageStream
	Gallery                                  gallery
	Sections                                 []pageSection
	ExchangeCount                            int
	Exchanges                                iter.Seq[pageExchange]
}

// pageCount is one outcome's share of the checks; Start and Width are percentages.
type pageCount struct {
	Outcome      outcome
	Count        int
	Start, Width float64
}

type pageNotice struct {
	Title    string
	Outcome  outcome
	Lines    []string
	Commands []string
}

// WriteHTML writes one page that loads nothing and reads fully without its script.
func (r *Report) WriteHTML(w io.Writer) error {
	// A browser hashes the text after it has turned CRLF into LF.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	counts := pageCounts(r.checks(nil))
	claims := mapSlice(r.Claims(), func(c Claim) Claim { return Claim{line(c.Profile), c.Standing, line(c.Reason)} })
	p := page{
		Policy: fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hashSource(style), hashSource(script)),
		Style:  template.CSS(style), Script: template.JS(script),

		Verdict: r.Verdict, Meaning: r.meaning(), Protocol: r.Protocol.Title(), Target: line(r.Target), Effort: r.effort(),
		Date: r.date(), Version: line(r.Suite.Version), Digest: line(r.Suite.Digest), Edition: r.Suite.editionInWords(), Settings: line(r.Settings.flags()),
		Counts: counts,
		Claims: claims, Reasons: reasons(claims),

		Alerts: r.pageAlerts(), Notices: r.pageNotices(), Problems: r.pageProblems(), Matrix: r.pageMatrix(counts),
		Gallery: r.gallery(), Sections: r.pageSections(),
		ExchangeCount: len(r.Exchanges), Exchanges: r.pageExchanges(),
	}
	p.Streams, p.MoreStreams = r.pageStreams()
	out := bufio.NewWriter(w)
	if err := pageTemplate().Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
}

// reasons gives each reason once, with the profiles that it holds back.
func reasons(claims []Claim) []Fact {
	explained := slices.DeleteFunc(slices.Clone(claims), func(c Claim) bool { return c.Reason == "" })
	return mapSlice(groupBy(explained, func(c Claim) string { return c.Reason }), func(same []Claim) Fact {
		return Fact{strings.Join(mapSlice(same, func(c Claim) string { return c.Profile }), ", "), same[0].Reason}
	})
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func pageCounts(checks []*Check) []pageCount {
	counts, before := tallyOf(checks), 0
	return mapSlice(counts.present(), func(o outcome) pageCount {
		start := before
		before += counts[o]
		return pageCount{o, counts[o], percent(float64(start), float64(len(checks))), percent(float64(counts[o]), float64(len(checks)))}
	})
}

// percent is part's share of whole, to two decimals and from 0 to 100.
func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(int(min(max(part/whole, 0), 1)*10000+0.5)) / 100
}

// pageAlerts go above the problems, which can fill many screens.
func (r *Report) pageAlerts() []pageNotice {
	return withLines([]pageNotice{
		{
			"Left changed on the server", outcome(Failed),
			mapSlice(r.Leftovers, func(l Leftover) string { return l.What }),
			mapSlice(r.Leftovers, func(l Leftover) string { return command(l.Undo) }),
		},
		{"Stopped early", outcome(Warned), nonEmpty(r.Stopped), nil},
		{"Out-of-date baseline", outcome(Failed), mapSlice(r.StaleBaseline, StaleEntry.sentence), nil},
	})
}

func (r *Report) pageNotices() []pageNotice {
	return withLines([]pageNotice{
		{"Not run", outcome(NotRun), append(mapSlice(r.hindrances(), hindrance.String), nonEmpty(r.Advice)...), nil},
		{"Notes", outcome(NotApplicable), r.Notes, nil},
	})
}

// withLines keeps the notices that have something to say, and makes it printable.
func withLines(notices []pageNotice) []pageNotice {
	for i := range notices {
		notices[i].Lines = mapSlice(notices[i].Lines, line)
	}
	return slices.DeleteFunc(notices, func(n pageNotice) bool { return len(n.Lines) == 0 })
}
