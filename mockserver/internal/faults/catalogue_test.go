package faults

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

var update = flag.Bool("update", false, "write the catalogue into docs/faults.md")

func TestEveryFaultIsWellFormed(t *testing.T) {
	g := NewWithT(t)
	for i, fault := range Catalogue() {
		g.Expect(find(fault.Name)).To(Equal(i), "two faults are called %s", fault.Name)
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
	titles := map[string]string{kit.REST: "REST", kit.JSONRPC: "JSON-RPC"}
	verdicts := map[string]string{"legal": "yes", "breaks-should": "no (should)", "breaks-must": "no (must)"}
	var out strings.Builder
	var protocol, theme string
	for _, fault := range Catalogue() {
		if fault.Protocol != protocol {
			fmt.Fprintf(&out, "\n## %s faults\n", titles[fault.Protocol])
		}
		if fault.Theme != theme {
			fmt.Fprintf(&out, "\n### %s\n\n| Name | Behaviour | Legal | Reported by |\n|---|---|---|---|\n", fault.Theme)
		}
		var trips []string
		for _, id := range fault.Trips {
			trips = append(trips, "`"+id+"`")
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", fault.Name, strings.ReplaceAll(fault.Description, "|", `\|`),
			verdicts[fault.Legality], strings.Join(trips, ", "))
		protocol, theme = fault.Protocol, fault.Theme
	}
	return out.String()
}
