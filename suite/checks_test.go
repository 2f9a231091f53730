package suite_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func TestEachCheckIsDescribed(t *testing.T) {
	g := NewWithT(t)
	var earlier []string
	for _, check := range append(suite.Checks(reports.Control), suite.Checks(reports.Context)...) {
		g.Expect(check.ID).To(MatchRegexp(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`))
		g.Expect(earlier).NotTo(ContainElement(check.ID))
		g.Expect([]string{check.Requirement, check.Reason}).To(HaveEach(HaveSuffix(".")), check.ID)
		g.Expect(check.Source).To(MatchRegexp(`^MCP Standard Methods, .|^https://(modelcontextprotocol.io/specification/[0-9-]+|github.com/modelcontextprotocol)/.`), check.ID)
		earlier = append(earlier, check.ID)
		if check.Protocol == reports.Context && check.Profile == "core" {
			g.Expect(check.Allow).To(BeEmpty(), "a run that only reads has to be able to earn core: "+check.ID)
		}
	}
}

func TestAFindingCitesTheRevisionInWhichItWasSeen(t *testing.T) {
	const specification = "https://modelcontextprotocol.io/specification/"
	for revisions, want := range map[string]string{
		"rpc-stateless-only": specification + "2026-07-28/basic/transports/streamable-http#security-&-endpoint",
		"rpc-handshake-only": specification + "2025-11-25/basic/transports#streamable-http",
	} {
		config := suite.Config{Handler: rpcMock(t, revisions, ""), URL: "/mcp", Protocol: reports.Context, Only: []string{"context.http.origin"}}
		config.Header = map[string][]string{"X-Mock-Fault": {"rpc-any-origin"}}
		NewWithT(t).Expect(runSuite(t, config).Checks).To(ContainElement(And(HaveField("Status", reports.Failed), HaveField("Source", want))))
	}
}
