package engine

import (
	"slices"

	"github.com/mcpconform/mcpconform/reports"
)

// wantedProbes picks from all the probes those that the selected checks hang on.
func (s *Session) wantedProbes(p *Protocol, all []*node) []*node {
	wanted, everything := map[*node]bool{}, false
	// budget is what optional evidence may do.
	var want func(n *node, budget Effect)
	want = func(n *node, budget Effect) {
		if n.optional && n.sources[0].needs()&^budget != 0 {
			return
		}
		wanted[n], everything = true, everything || n.everything
		for _, input := range n.inputs() {
			want(input, budget)
		}
	}
	for i := range p.Checks {
		if c := &p.Checks[i]; s.selection.exclusion(c) == "" && s.selection.forbidden(c) == 0 {
			// Optional evidence alone is never worth a paid call, or a tool's.
			want(c.probe, (c.Effect()|State)&s.selection.inUse)
		}
	}
	for _, n := range all {
		if n.name != "" && s.selection.allows(n.needs()) && (everything || s.recorded.holds(n.name) && s.editions.sent < reports.Edition) {
			want(n, Read)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(n *node) bool { return !wanted[n] })
}

// leftOutOfEvidence reports whether a narrowed run of an earlier edition, whose checks hung on fewer probes, did without one.
func (s *Session) leftOutOfEvidence(name string) bool {
	return s.editions.sent < reports.Edition && len(s.selection.Only)+len(s.selection.Skip) > 0 && !s.recorded.holds(name)
}
