package reports

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/schemas"
)

type pageSection struct {
	Title, Tally string
	Checks       []pageCheck
}

type pageCheck struct {
	Outcome                      outcome
	Level                        Level
	ID, Message, Source, Profile string
	// Requirement is split at its backticks: every second part is code.
	Requirement               []string
	BlockedBy, BaselineReason string
	// Endpoints has one on each line.
	Endpoints    string
	Causes       []pageCause
	MoreFindings int
	Evidence     []int
	MoreEvidence int
	// Alike holds the ids of other checks with the same cause.
	Alike []string
}

type pageCause struct {
	Exchange                                       int
	Request, Answer                                string
	Location, Expected, Actual, Elsewhere, Command string
}

const evidenceShown = 24

func (r *Report) pageCheck(c *Check, limit int) pageCheck {
	causes := r.causes(c)
	shown := causes[:min(len(causes), limit)]
	return pageCheck{
		Outcome: c.outcome(), Level: c.Level,
		ID: line(c.ID), Requirement: strings.Split(line(c.Requirement), "`"), Message: line(c.Message), Source: line(c.Source), Profile: line(c.Profile),
		BlockedBy: line(c.BlockedBy), BaselineReason: line(c.BaselineReason),
		Endpoints: strings.Join(mapSlice(r.endpointsOf(c), line), "\n"),
		Causes:    pageCauses(shown), MoreFindings: len(causes) - len(shown) + c.MoreFindings,
		Evidence: c.Evidence[:min(len(c.Evidence), evidenceShown)], MoreEvidence: max(0, len(c.Evidence)-evidenceShown),
	}
}

// pageCauses names a request above the first of its causes, and gives its command below the last.
func pageCauses(causes []cause) []pageCause {
	var all []pageCause
	for _, together := range groupBy(causes, func(c cause) int { return c.Exchange }) {
		shown := mapSlice(together, func(c cause) pageCause {
			return pageCause{Location: line(c.Location()), Expected: line(c.Expected), Actual: line(c.Actual), Elsewhere: line(someOf(c.elsewhere(), causesShown))}
		})
		if seenIn := together[0].seenIn; len(seenIn) > 0 {
			e := seenIn[0]
			shown[0].Exchange, shown[0].Request, shown[0].Answer = e.ID, line(e.title()), e.answer()
			shown[len(shown)-1].Command = command(e.Curl)
		}
		all = append(all, shown...)
	}
	return all
}

func (r *Report) pageProblems() []pageCheck {
	groups := byCause(slices.Concat(r.checksWith(outcome(Failed)), r.checksWith(outcome(Warned)), r.checksWith(known)))
	return mapSlice(groups, func(alike []*Check) pageCheck {
		problem := r.pageCheck(alike[0], causesShown)
		problem.Alike = mapSlice(mapSlice(alike[1:], checkID), line)
		return problem
	})
}

func (r *Report) pageSections() []pageSection {
	return mapSlice(r.sections(), func(checks []*Check) pageSection {
		slices.SortStableFunc(checks, func(a, b *Check) int {
			return slices.Index(outcomes[:], a.outcome()) - slices.Index(outcomes[:], b.outcome())
		})
		return pageSection{line(checks[0].Section), tallyOf(checks).String(), mapSlice(checks, func(c *Check) pageCheck {
			return r.pageCheck(c, len(c.Findings))
		})}
	})
}

// pageEndpoint is a row of the matrix. The widths are percentages of the slowest answer of the run.
type pageEndpoint struct {
	Name                      string
	Worst                     outcome
	Cells                     []pageCount
	Requests                  int
	Median, Slowest           string
	MedianWidth, SlowestWidth float64
}

func (r *Report) pageMatrix(columns []pageCount) []pageEndpoint {
	checks, requests, times := map[string][]*Check{}, map[string]int{}, map[string][]float64{}
	var names []string
	if r.Protocol == Control {
		names = mapSlice(schemas.Endpoints(), schemas.Endpoint.String)
	}
	slowest := 0.0
	for i := range r.Exchanges {
		e := &r.Exchanges[i]
		names = append(names, e.endpoint())
		requests[e.endpoint()]++
		// Refusals are quick, and would flatter the figures.
		if e.Response != nil && e.Response.Status < 400 && !e.Invalid && !e.Superseded {
			times[e.endpoint()] = append(times[e.endpoint()], e.DurationMS)
			slowest = max(slowest, e.DurationMS)
		}
	}
	for _, c := range r.checks(nil) {
		for _, name := range r.endpointsOf(c) {
			names, checks[name] = append(names, name), append(checks[name], c)
		}
	}
	if slices.Contains(names, otherEndpoint) {
		names = append(slices.DeleteFunc(names, func(name string) bool { return name == otherEndpoint }), otherEndpoint)
	}
	return mapSlice(groupBy(names, line), func(same []string) pageEndpoint {
		name := same[0]
		counts := tallyOf(checks[name])
		row := pageEndpoint{Name: line(name), Worst: counts.worst(), Requests: requests[name]}
		row.Cells = mapSlice(columns, func(column pageCount) pageCount {
			return pageCount{Outcome: column.Outcome, Count: counts[column.Outcome]}
		})
		if sorted := slices.Sorted(slices.Values(times[name])); len(sorted) > 0 {
			last := len(sorted) - 1
			median := (sorted[last/2] + sorted[(last+1)/2]) / 2
			row.Median, row.MedianWidth = duration(median), percent(median, slowest)
			row.Slowest, row.SlowestWidth = duration(sorted[last]), percent(sorted[last], slowest)
		}
		return row
	})
}
