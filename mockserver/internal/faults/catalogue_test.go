package faults

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var update = flag.Bool("update", false, "write the catalogue into docs/faults.md")

func TestEveryFaultIsWellFormed(t *testing.T) {
	g := NewWithT(t)
	for _, fault := range Catalogue() {
		found, _ := Lookup(fault.Name)
		g.Expect(found).To(BeIdenticalTo(fault), "two faults are called %s", fault.Name)
		g.Expect(fault.Name).To(MatchRegexp(`^[a-z0-9]+(-[a-z0-9]+)*$`))
		g.Expect(fault.Description).To(MatchRegexp(`^\S.*\.$`), fault.Name)
		g.Expect(fault.Theme).NotTo(BeEmpty(), fault.Name)
	}
}

func TestTheDocsListTheCatalogue(t *testing.T) {
	const path, marker = "../../../docs/faults.md", "<!-- The rest is generated: go test ./mockserver/internal/faults -update -->\n"
	g := NewWithT(t)
	page, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker + catalogueAsMarkdown()
	if *update {
		g.Expect(os.WriteFile(path, []byte(want), 0o644)).To(Succeed())
	} else if string(page) != want {
		t.Error("docs/faults.md is out of date: run go test ./mockserver/internal/faults -update")
	}
}

func catalogueAsMarkdown() string {
	titles := map[Protocol]string{Control: "REST", Context: "JSON-RPC"}
	verdicts := map[Legality]string{Legal: "yes", BreaksShould: "no (should)", BreaksMust: "no (must)"}
	var out strings.Builder
	var previous Fault
	for _, fault := range Catalogue() {
		if fault.Protocol != previous.Protocol {
			fmt.Fprintf(&out, "\n## %s faults\n", titles[fault.Protocol])
		}
		if fault.Theme != previous.Theme {
			fmt.Fprintf(&out, "\n### %s\n\n| Name | Behaviour | Legal | Reported by |\n|---|---|---|---|\n", fault.Theme)
		}
		var trips []string
		for _, id := range fault.Trips {
			trips = append(trips, "`"+id+"`")
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", fault.Name, strings.ReplaceAll(fault.Description, "|", `\|`),
			verdicts[fault.Legality], strings.Join(trips, ", "))
		previous = *fault
	}
	return out.String()
}
