package render

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

func checksWith(r *result.Report, wanted ...outcome) []*result.Check {
	return lists.Where(r.Checks, func(c *result.Check) bool { return slices.Contains(wanted, outcomeOf(c)) })
}

func sections(r *result.Report) [][]*result.Check {
	return lists.GroupBy(lists.Where(r.Checks, nil), func(c *result.Check) string { return c.Section })
}

func checkID(c *result.Check) string { return c.ID }

// cause is one finding, however many exchanges showed it.
type cause struct {
	result.Finding
	// Elsewhere names the other requests in which it was seen.
	Elsewhere string
}

// explanation is why a check is broken.
type explanation struct {
	// ByRequest has the causes to show, each under the first request that showed it.
	ByRequest [][]cause
	// More counts the others.
	More int
}

func explanationOf(r *result.Report, c *result.Check, limit int) explanation {
	same := lists.GroupBy(c.Findings, result.Finding.String)
	shown := lists.Map(same[:min(limit, len(same))], func(findings []result.Finding) cause {
		var titles []string
		for _, f := range findings {
			if e := r.Exchange(f.Exchange); e != nil {
				titles = append(titles, title(e))
			}
		}
		titles = lists.Distinct(titles)
		return cause{findings[0], words.Some(titles[min(1, len(titles)):], causesShown)}
	})
	return explanation{lists.GroupBy(shown, func(c cause) int { return c.Exchange }), len(same) - len(shown) + c.MoreFindings}
}

// manyEndpoints is the number of checks from which one cause is told once.
const manyEndpoints = 3

// byCause gathers broken checks whose findings are the same on many endpoints.
// Every other check is a group of its own.
func byCause(broken []*result.Check) [][]*result.Check {
	var groups [][]*result.Check
	for _, alike := range lists.GroupBy(broken, signature) {
		if len(lists.GroupBy(alike, func(c *result.Check) string { return c.Endpoint })) >= manyEndpoints {
			groups = append(groups, alike)
		} else {
			groups = slices.AppendSeq(groups, slices.Chunk(alike, 1))
		}
	}
	return groups
}

func signature(c *result.Check) string {
	if len(c.Findings) == 0 {
		return c.ID
	}
	symptoms := lists.Map(c.Findings, result.Finding.String)
	slices.Sort(symptoms)
	return string(outcomeOf(c)) + "\n" + strings.Join(slices.Compact(symptoms), "\n")
}

// whyNotRun has a line for each reason why checks did not run. All that broken
// checks blocked share one, since those are told in full elsewhere.
func whyNotRun(r *result.Report) []string {
	why := func(c *result.Check) string {
		if c.BlockedBy != "" {
			return "blocked by "
		}
		return c.Message
	}
	return lists.Map(lists.GroupBy(checksWith(r, notRun), why), func(same []*result.Check) string {
		which := same[0].ID
		if len(same) > 1 {
			which = words.Count(len(same), "check")
		}
		blockers := lists.Distinct(lists.Map(same, func(c *result.Check) string { return c.BlockedBy }))
		return which + ": " + why(same[0]) + words.Some(blockers, causesShown)
	})
}
