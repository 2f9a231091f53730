package checks

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v4"

	"github.com/mcpconform/mcpconform/reports"
)

var updateRequirements = flag.Bool("update-requirements", false, "rewrite docs/requirements.md")

// requirementMap is testdata/requirements.yaml, whose head explains the fields.
type requirementMap struct {
	Pages []struct {
		Page, In string
		Rows     []requirement
	}
	Others map[string]requirement
}

type requirement struct {
	Must, Should, In, Open, Unseen string
	Checks                         []string
}

func (r requirement) text() string { return r.Must + r.Should }

func (r requirement) level() reports.Level {
	if r.Must != "" {
		return reports.Must
	}
	return reports.Should
}

var coverages = []string{"Checked", "Partly checked", "Open", "Cannot be seen"}

func (r requirement) coverage() string {
	switch {
	case r.Unseen != "":
		return "Cannot be seen"
	case r.Open == "":
		return "Checked"
	case len(r.Checks) > 0:
		return "Partly checked"
	}
	return "Open"
}

func readRequirements(g Gomega) (m requirementMap, rows []requirement) {
	data, err := os.ReadFile("testdata/requirements.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.Load(data, &m, yaml.WithKnownFields())).To(Succeed())
	for _, p := range m.Pages {
		for i := range p.Rows {
			p.Rows[i].In = cmp.Or(p.Rows[i].In, p.In)
		}
		rows = append(rows, p.Rows...)
	}
	return m, rows
}

func TestTheRequirementMapAgreesWithTheChecks(t *testing.T) {
	g := NewWithT(t)
	m, rows := readRequirements(g)
	grounds := map[string][]requirement{}
	for _, r := range rows {
		g.Expect([]string{r.Must, r.Should}).To(ConsistOf("", Not(BeEmpty())), "a row is a must or a should")
		if visible := len(r.Checks) > 0 || r.Open != ""; visible != (r.Unseen == "") {
			t.Errorf("%q needs either unseen, or one of checks and open", r.text())
		}
		g.Expect(r.In).To(BeElementOf("", lastHandshake, firstStateless, anExtension))
		for _, id := range r.Checks {
			grounds["context."+id] = append(grounds["context."+id], r)
		}
	}
	for id, r := range m.Others {
		g.Expect(grounds["context."+id]).To(BeEmpty(), "%s is in a row and among the others", id)
		grounds["context."+id] = one(r)
	}
	for _, c := range Protocol().Checks {
		switch covered := grounds[c.ID]; {
		case covered == nil:
			t.Errorf("%s is not in testdata/requirements.yaml", c.ID)
		case c.Level == reports.Must && !slices.ContainsFunc(covered, func(r requirement) bool { return r.Must != "" }):
			t.Errorf("%s is a must with no MUST behind it", c.ID)
		case slices.ContainsFunc(covered, func(r requirement) bool {
			return r.In != "" && r.In != anExtension && (r.In < c.From || r.In > cmp.Or(c.Until, r.In))
		}):
			t.Errorf("%s covers a requirement of a revision in which it does not hold", c.ID)
		}
		delete(grounds, c.ID)
	}
	g.Expect(slices.Sorted(maps.Keys(grounds))).To(BeEmpty(), "the map names checks that do not exist")
}

const anExtension = "extensions"

const requirementsHead = `# Requirements

What the Model Context Protocol demands of a server, and which [checks](checks.md) cover it. The rows are model-labelled
paraphrases, and one may stand for several sentences. Demands on clients, gateways and custom transports are left out.
A check that covers a MUST may still only warn; ` + "`mcpconform explain ID`" + ` says why.

Generated from ` + "`suite/internal/jsonrpc/checks/testdata/requirements.yaml`.\n"

func requirementsPage(m requirementMap, rows []requirement) string {
	page := []string{requirementsHead}
	row := func(cells ...string) { page = append(page, "| "+strings.Join(cells, " | ")+" |") }
	table := func(title string, columns ...string) {
		page = append(page, "## "+title+"\n")
		row(columns...)
		page = append(page, strings.Repeat("|---", len(columns))+"|")
	}
	table("Counts", append([]string{"In", "Level"}, coverages...)...)
	for _, in := range []string{firstStateless, lastHandshake, anExtension} {
		for _, level := range []reports.Level{reports.Must, reports.Should} {
			cells := []string{in, string(level)}
			for _, coverage := range coverages {
				cells = append(cells, fmt.Sprint(len(keep(rows, func(r requirement) bool {
					return (r.In == in || r.In == "" && in != anExtension) && r.level() == level && r.coverage() == coverage
				}))))
			}
			row(cells...)
		}
	}
	for _, p := range m.Pages {
		page = append(page, "")
		table(p.Page, "Requirement", "Level", "In", "Coverage")
		for _, r := range p.Rows {
			row(r.text(), string(r.level()), cmp.Or(r.In, "both"), strings.Join(slices.Concat(
				when(len(r.Checks) > 0, "`context."+strings.Join(r.Checks, "`, `context.")+"`"),
				when(r.Open != "", "**Open.** "+r.Open), when(r.Unseen != "", "*Cannot be seen.* "+r.Unseen)), ". "))
		}
	}
	page = append(page, "")
	table("Checks that rest on something else", "Check", "Rests on")
	for _, id := range slices.Sorted(maps.Keys(m.Others)) {
		row("`context."+id+"`", m.Others[id].text())
	}
	return strings.Join(page, "\n") + "\n"
}

func TestTheRequirementsPageIsCurrent(t *testing.T) {
	const path = "../../../../docs/requirements.md"
	g := NewWithT(t)
	want := requirementsPage(readRequirements(g))
	if *updateRequirements {
		g.Expect(os.WriteFile(path, []byte(want), 0o644)).To(Succeed())
	}
	have, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	if string(have) != want {
		t.Error("docs/requirements.md is out of date: run go test ./suite/internal/jsonrpc/checks -run Requirement -update-requirements")
	}
}
