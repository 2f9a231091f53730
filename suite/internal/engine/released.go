package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
)

// release is one protocol's checks in an earlier edition, as its reports name them.
type release struct {
	edition  int
	protocol reports.Protocol
	digest   string
}

// released gives digestOf each earlier edition's checks. A report that states
// checks with this digest thereby tells which ones its edition had.
var released = map[release]string{
	{1, reports.Control, "sha256:e75ff1961e0557fe339c910d97953f79510629638fec3faacc111631a8280835"}: "sha256:c2463b8f0c88872cfcf231fb0d1741ab643e355b9de3fd5732a4f4790345ba2f",
	{1, reports.Context, "sha256:3650559a2ed7239c5934ef40819d5b428554a1edf7f5dbf0e10c158d4ae3bec0"}: "sha256:b9fbdcb192f3634e38282bfac65b69844743e32f3ecd1a3853a4f5cb265a69c9",
}

// digestOf leaves out the order, and the level, which may depend on the target.
func digestOf(checks []reports.Check) string {
	lines := make([]string, len(checks))
	for i := range checks {
		lines[i] = fmt.Sprintf("%q %q %q\n", checks[i].ID, checks[i].Profile, checks[i].Requirement)
	}
	slices.Sort(lines)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
}

// Digest identifies the protocol's set of checks.
func (p *Protocol) Digest() string {
	if p.digest != "" {
		return p.digest
	}
	checks := make([]reports.Check, len(p.Checks))
	for i := range p.Checks {
		checks[i] = reports.Check{ID: p.Checks[i].ID, Profile: p.Checks[i].Profile, Requirement: p.Checks[i].Requirement}
	}
	return digestOf(checks)
}

// Earlier is the protocol with the checks of the earlier edition that a report
// names, and how they differ from this build's. Both are nil if it names none.
func (p *Protocol) Earlier(report *reports.Report) (*Protocol, *reports.EarlierEdition) {
	digest, found := released[release{report.Suite.Sent(), p.Name, report.Suite.Digest}]
	if !found || report.Suite.Judged() > reports.Edition {
		return nil, nil
	}
	earlier := *p
	earlier.digest = report.Suite.Digest
	if digestOf(report.Checks) != digest {
		return &earlier, &reports.EarlierEdition{Edited: true}
	}
	stated := map[string]*reports.Check{}
	for i := range report.Checks {
		stated[report.Checks[i].ID] = &report.Checks[i]
	}
	isNew := func(id string) bool { return stated[id] == nil }
	var edition reports.EarlierEdition
	earlier.Checks = nil
	for _, c := range p.Checks {
		if isNew(c.ID) {
			edition.NotCovered = append(edition.NotCovered, c.ID)
			continue
		}
		c.Profile, c.Requirement = stated[c.ID].Profile, stated[c.ID].Requirement
		earlier.Checks = append(earlier.Checks, c)
	}
	return &earlier, &edition
}

// withEdition ties a stored plan to the edition that followed it. Two editions may word
// every check alike, and a report must not pass for the other's once its suite is renamed.
func withEdition(plan json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"edition":%d,%s`, reports.Edition, plan[1:])
}

func editionOf(plan json.RawMessage) int {
	stored := struct{ Edition int }{1}
	_ = json.Unmarshal(plan, &stored) // What is no number is no edition.
	return stored.Edition
}
