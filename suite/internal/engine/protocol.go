// Package engine runs a protocol's probes and judges its checks. It knows no protocol.
//
// Probes form a tree: each works on the results of its parent, and sends its own requests.
// A check hangs on a probe and judges its results, with no I/O. So the checks that are selected
// decide what is sent, and a report can be judged again offline, by running the same probes
// over its recorded exchanges.
package engine

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcpconform/reports"
)

// Protocol is the checks of one protocol. The probes are those that they hang on.
type Protocol struct {
	Name reports.Protocol
	// Checks are in the order in which people read them: section by section, and in each layer by layer.
	Checks []Check

	cite func(page, revision string) string
	// digest is set when the checks are those of an earlier edition.
	digest string
}

// NewProtocol makes a protocol of checks that all come from one root. cite gives the source of a page in a revision.
func NewProtocol(name reports.Protocol, cite func(page, revision string) string, checks []Check) *Protocol {
	return (&Protocol{Name: name, cite: cite}).With(checks...)
}

// With is the protocol with more checks, which may be made for one run and bring probes of their own.
func (p *Protocol) With(checks ...Check) *Protocol {
	more := *p
	more.Checks = slices.Concat(p.Checks, checks)
	sections := map[string]int{}
	for _, c := range more.Checks {
		sections[c.Section] = cmp.Or(sections[c.Section], len(sections)+1)
	}
	slices.SortStableFunc(more.Checks, func(a, b Check) int {
		return cmp.Or(cmp.Compare(sections[a.Section], sections[b.Section]), cmp.Compare(a.Layer, b.Layer))
	})
	return &more
}

// Source cites a check's requirement in a revision, or for an empty one in the last that has it.
func (p *Protocol) Source(c *Check, revision string) string {
	return p.cite(c.Page, cmp.Or(revision, c.Until))
}

// probes lists every node that a check hangs on, each after those that it reads. The root is the first.
func (p *Protocol) probes() (all []*node) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if !seen[n] {
			seen[n] = true
			for _, input := range n.inputs() {
				visit(input)
			}
			all = append(all, n)
		}
	}
	for i := range p.Checks {
		visit(p.Checks[i].probe)
	}
	return all
}
