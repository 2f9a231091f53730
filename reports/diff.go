package reports

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/lists"
)

// Compare matches two runs' checks by id. Baselines and --strict do not make a check count as changed.
func Compare(before, after *Report) (*Diff, error) {
	if before.Protocol != after.Protocol {
		return nil, fmt.Errorf("the reports are of different protocols: %s and %s", before.Protocol.Title(), after.Protocol.Title())
	}
	d := &Diff{Before: &before.Report, After: &after.Report}
	earlier, later := before.checksByID(), after.checksByID()
	for _, c := range lists.Where(after.Checks, nil) {
		record(d, Change{Before: earlier[c.ID], After: c})
	}
	for _, c := range lists.Where(before.Checks, func(c *Check) bool { return later[c.ID] == nil }) {
		record(d, Change{Before: c})
	}
	return d, nil
}

// record adds a change to the list that it belongs in, if any.
func record(d *Diff, c Change) {
	broken := func(c *Check) bool { return c != nil && c.Broken() }
	judged := func(c *Check) bool { return c != nil && (c.Broken() || c.Status == Passed) }
	if broken(c.Before) && broken(c.After) && c.Before.MoreFindings == 0 {
		earlier := d.Before.Endpoints(c.Before)
		c.Spread = slices.DeleteFunc(d.After.Endpoints(c.After), func(name string) bool { return slices.Contains(earlier, name) })
	}
	switch {
	case broken(c.After) && !judged(c.Before) && (c.Before == nil || c.Before.Status != NotApplicable):
		d.Revealed = append(d.Revealed, c)
	case broken(c.After) && (!broken(c.Before) || len(c.Spread) > 0):
		d.Regressions = append(d.Regressions, c)
	case broken(c.After):
		d.StillBroken = append(d.StillBroken, c)
	case broken(c.Before) && judged(c.After):
		d.Fixes = append(d.Fixes, c)
	case judged(c.Before) && !judged(c.After):
		d.Unjudged = append(d.Unjudged, c)
	}
}
