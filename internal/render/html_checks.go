package render

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
	"github.com/mcpconform/mcpconform/schemas"
)

const evidenceShown = 24

// pageCheck is a check with as much of its explanation as is shown.
type pageCheck struct {
	*result.Check
	explanation
	Report *result.Report
}

// InBrief is a check as a problem shows it, and InFull as its own row does.
func (p page) InBrief(c *result.Check) pageCheck {
	return pageCheck{c, explanationOf(p.Report, c, causesShown), p.Report}
}

func (p page) InFull(c *result.Check) pageCheck {
	return pageCheck{c, explanationOf(p.Report, c, len(c.Findings)), p.Report}
}

// Endpoints has one on each line.
func (c pageCheck) Endpoints() string {
	return strings.Join(lists.Map(lists.Map(c.Report.Endpoints(c.Check), endpointName), Line), "\n")
}

func (c pageCheck) SomeEvidence() []int { return c.Evidence[:min(len(c.Evidence), evidenceShown)] }

func (c pageCheck) MoreEvidence() int { return max(0, len(c.Evidence)-evidenceShown) }

func (p page) Problems() [][]*result.Check {
	return byCause(slices.Concat(checksWith(p.Report, failed), checksWith(p.Report, warned), checksWith(p.Report, known)))
}

// Sections has the worst checks of each first.
func (p page) Sections() [][]*result.Check {
	all := sections(p.Report)
	for _, checks := range all {
		slices.SortStableFunc(checks, func(a, b *result.Check) int {
			return slices.Index(outcomes, outcomeOf(a)) - slices.Index(outcomes, outcomeOf(b))
		})
	}
	return all
}

// BrokenBy maps the id of an exchange to the checks that it broke.
func (p page) BrokenBy() map[int][]*result.Check {
	broken := map[int][]*result.Check{}
	for _, c := range lists.Where(p.Checks, (*result.Check).Broken) {
		for _, id := range lists.Distinct(lists.Map(c.Findings, func(f result.Finding) int { return f.Exchange })) {
			broken[id] = append(broken[id], c)
		}
	}
	return broken
}

// matrixRow is one endpoint. The widths are percentages of the slowest answer of the run.
type matrixRow struct {
	Name                      string
	Tally                     tally
	Requests                  int
	Median, Slowest           string
	MedianWidth, SlowestWidth float64
}

func matrix(r *result.Report) []matrixRow {
	checks, requests, times := map[string][]*result.Check{}, map[string]int{}, map[string][]float64{}
	var names []string
	if r.Protocol == result.Control {
		names = lists.Map(schemas.Endpoints(), schemas.Endpoint.String)
	}
	slowest := 0.0
	for _, e := range r.Exchanges {
		names = append(names, e.Endpoint)
		requests[e.Endpoint]++
		// Refusals are quick, and would flatter the figures.
		if e.Response != nil && e.Response.Status < 400 && !e.Invalid && !e.Superseded {
			times[e.Endpoint] = append(times[e.Endpoint], e.DurationMS)
			slowest = max(slowest, e.DurationMS)
		}
	}
	for _, c := range lists.Where(r.Checks, nil) {
		for _, name := range r.Endpoints(c) {
			names, checks[name] = append(names, name), append(checks[name], c)
		}
	}
	if slices.Contains(names, "") {
		names = append(nonEmpty(names...), "")
	}
	return lists.Map(lists.Distinct(names), func(name string) matrixRow {
		row := matrixRow{Name: Line(endpointName(name)), Tally: tallyOf(checks[name]), Requests: requests[name]}
		if sorted := slices.Sorted(slices.Values(times[name])); len(sorted) > 0 {
			last := len(sorted) - 1
			median := (sorted[last/2] + sorted[(last+1)/2]) / 2
			row.Median, row.MedianWidth = duration(median), percent(median, slowest)
			row.Slowest, row.SlowestWidth = duration(sorted[last]), percent(sorted[last], slowest)
		}
		return row
	})
}
