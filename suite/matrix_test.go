package suite_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func restFaults() []mockserver.Fault {
	return slices.DeleteFunc(mockserver.Faults(), func(f mockserver.Fault) bool { return f.Protocol != string(reports.Control) })
}

// These leave the suite nothing to judge, or too little for a pass.
var wholeServerOutages = strings.Fields("error-401 error-429 error-503 proxy-html-502 stall drop-connection inference-429")

func TestMatrix(t *testing.T) {
	for _, fault := range restFaults() {
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { proveFault(t, fault) })
		})
	}
}

func TestMatrixTripsEveryCheck(t *testing.T) {
	var checks, tripped []string
	for _, check := range suite.Checks(reports.Control) {
		checks = append(checks, check.ID)
	}
	for _, fault := range restFaults() {
		tripped = append(tripped, fault.Trips...)
	}
	slices.Sort(tripped)
	NewWithT(t).Expect(slices.Compact(tripped)).To(ConsistOf(checks))
}

func proveFault(t *testing.T, fault mockserver.Fault) {
	t.Helper()
	g := NewWithT(t)
	server := referenceServer(t)
	// Some faults set the state up on their first request, so it is noted after that.
	before := sync.OnceValue(func() serverState { return stateOf(server) })
	config := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer before()
		r.Header.Set("X-Mock-Fault", fault.Name)
		server.ServeHTTP(w, r)
	}))
	if fault.Theme != "Images" {
		config.ImageSizes = tinyImages
	}
	switch {
	case fault.Name == "auth-api-key":
		config.Header = http.Header{"X-Api-Key": {"let-me-in"}}
	case fault.Theme == "Authentication":
		config.Token = "let-me-in"
	case fault.Name == "modules-state-hidden":
		config.Modules = map[string]bool{"weather": true}
	case fault.Name == "tools-no-calculator":
		config.Tools = map[string]map[string]any{"my-forecast": {"city": "Oslo"}}
	}

	report, err := suite.Run(t.Context(), config)
	if slices.Contains(wholeServerOutages, fault.Name) && err != nil {
		return
	}
	g.Expect(err).NotTo(HaveOccurred())
	why := explained(report)
	g.Expect(checksThat(report, reports.Failed, reports.Warned)).To(ConsistOf(fault.Trips), why)
	switch {
	case slices.Contains(wholeServerOutages, fault.Name):
		g.Expect(report.Verdict.ExitCode()).NotTo(BeZero())
	case fault.Legality == "breaks-must":
		g.Expect(report.Verdict).To(Equal(reports.Fail), why)
	case fault.Legality == "breaks-should":
		g.Expect(checksThat(report, reports.Warned)).NotTo(BeEmpty(), why)
		g.Expect(checksThat(report, reports.Failed)).To(BeEmpty(), why)
	default:
		g.Expect(report.Verdict).To(Equal(reports.Pass), why)
	}
	for _, check := range report.Checks {
		if check.Status == reports.NotRun && report.Stopped == "" {
			g.Expect(fault.Trips).To(ContainElement(check.BlockedBy), "%s did not run, and does not point to the finding: %s", check.ID, check.Message)
		}
	}
	expectRestoredOrReported(g, report, before(), stateOf(server))
	expectSameOffline(g, report)
}
