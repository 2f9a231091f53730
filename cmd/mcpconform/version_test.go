package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func TestVersionNamesTheBuildAndItsChecks(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs([]string{"version"})
	g.Expect(root.Execute()).To(Succeed())

	g.Expect(out.String()).To(HavePrefix("mcpconform version " + suite.Version() + " (go"))
	g.Expect(out.String()).To(MatchRegexp(`(?m)^control: [1-9]\d* checks, ` + suite.Digest(reports.Control) + `$`))
}
