package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// checks lists the checks that keep accepts; nil accepts all.
func (r *Report) checks(keep func(*Check) bool) []*Check {
	var kept []*Check
	for i := range r.Checks {
		if keep == nil || keep(&r.Checks[i]) {
			kept = append(kept, &r.Checks[i])
		}
	}
	return kept
}

func (r *Report) checksWith(wanted ...outcome) []*Check {
	return r.checks(func(c *Check) bool { return slices.Contains(wanted, c.outcome()) })
}

func (r *Report) checksByID() map[string]*Check {
	byID := make(map[string]*Check, len(r.Checks))
	for _, c := range r.checks(nil) {
		byID[c.ID] = c
	}
	return byID
}

func (r *Report) sections() [][]*Check {
	return groupBy(r.checks(nil), func(c *Check) string { return c.Section })
}

func checkID(c *Check) string { return c.ID }

// cause is one finding, and every exchange in which it was seen.
type cause struct {
	Finding
	seenIn []*Exchange
}

func symptom(f Finding) Finding {
	f.Exchange = 0
	return f
}

func (r *Report) causes(c *Check) []cause {
	return mapSlice(groupBy(c.Findings, symptom), func(same []Finding) cause {
		found := cause{Finding: same[0]}
		for _, f := range same {
			if e := r.Exchange(f.Exchange); e != nil {
				found.seenIn = append(found.seenIn, e)
			}
		}
		return found
	})
}

// elsewhere names the requests after the first in which the cause was seen.
func (c cause) elsewhere() []string {
	if len(c.seenIn) == 0 {
		return nil
	}
	return mapSlice(groupBy(c.seenIn, (*Exchange).title)[1:], func(same []*Exchange) string { return same[0].title() })
}

// manyEndpoints is the number of checks from which one cause is told once.
const manyEndpoints = 3

// byCause gathers broken checks whose findings are the same on many endpoints.
// Every other check is a group of its own.
func byCause(broken []*Check) [][]*Check {
	var groups [][]*Check
	for _, alike := range groupBy(broken, signature) {
		if len(groupBy(alike, func(c *Check) string { return c.Endpoint })) >= manyEndpoints {
			groups = append(groups, alike)
		} else {
			groups = slices.AppendSeq(groups, slices.Chunk(alike, 1))
		}
	}
	return groups
}

func signature(c *Check) string {
	if len(c.Findings) == 0 {
		return c.ID
	}
	symptoms := mapSlice(c.Findings, Finding.String)
	slices.Sort(symptoms)
	return string(c.outcome()) + "\n" + strings.Join(slices.Compact(symptoms), "\n")
}

// hindrance is one reason why checks did not run.
type hindrance struct {
	why    string
	checks []*Check
}

// hindrances has one entry for all that broken checks blocked, since those are told in full elsewhere.
func (r *Report) hindrances() []hindrance {
	why := func(c *Check) string {
		if c.BlockedBy != "" {
			return "blocked by "
		}
		return c.Message
	}
	blocker := func(c *Check) string { return c.BlockedBy }
	return mapSlice(groupBy(r.checksWith(outcome(NotRun)), why), func(same []*Check) hindrance {
		blockers := mapSlice(groupBy(same, blocker), func(blocked []*Check) string { return blocked[0].BlockedBy })
		return hindrance{why(same[0]) + someOf(blockers, causesShown), same}
	})
}

func (h hindrance) String() string {
	if len(h.checks) == 1 {
		return h.checks[0].ID + ": " + h.why
	}
	return fmt.Sprintf("%d checks: %s", len(h.checks), h.why)
}

// otherEndpoint stands for routes that no standard names, and checks that concern no one route.
const otherEndpoint = "Other"

func (e *Exchange) endpoint() string { return cmp.Or(e.Endpoint, otherEndpoint) }

// endpointsOf places a check at its own endpoint, else where it was broken, else where it held.
func (r *Report) endpointsOf(c *Check) []string {
	if c.Endpoint != "" {
		return []string{c.Endpoint}
	}
	ids := c.Evidence
	if c.Broken() {
		ids = mapSlice(c.Findings, func(f Finding) int { return f.Exchange })
	}
	var names []string
	for _, id := range ids {
		if e := r.Exchange(id); e != nil {
			names = append(names, e.endpoint())
		}
	}
	if len(names) == 0 {
		return []string{otherEndpoint}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
