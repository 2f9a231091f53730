package suite_test

import (
	"net/http"
	"runtime/debug"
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

// The matrices make much garbage on a small heap.
func init() { debug.SetGCPercent(400) }

// inMatrix is every fault, or with -short every eighth, which is enough for the race detector.
func inMatrix(faults []mockserver.Fault) (chosen []mockserver.Fault) {
	for i, fault := range faults {
		if !testing.Short() || i%8 == 0 {
			chosen = append(chosen, fault)
		}
	}
	return chosen
}

func restFaults() []mockserver.Fault {
	return slices.DeleteFunc(mockserver.Faults(), func(f mockserver.Fault) bool { return f.Protocol != string(reports.Control) })
}

// These leave the suite nothing to judge, or too little for a pass.
var wholeServerOutages = strings.Fields("error-401 error-429 error-503 proxy-html-502 stall drop-connection inference-429")

// rightlyIdle holds the checks that truly have nothing to judge under a fault that breaks a must.
var rightlyIdle = map[string][]string{"deactivate-success-true": {"models.deactivate.previous-model"}}

// judgedDespite holds faults that block other checks, none of which is left once the user skips what reports them.
var judgedDespite = strings.Fields(`stream-typed-as-text stream-typed-as-ndjson stream-invalid-utf8 text-second-model-fails
	image-500-when-active unknown-model-null unknown-route-succeeds infers-with-none-active`)

// workOf is the check that shows that a profile's work succeeded.
var workOf = map[string]string{
	"core": "models.list.answers", "text": "inference.text.answers", "streaming": "inference.stream.answers",
	"image": "inference.image.answers", "speech": "inference.speech.answers", "tools": "tools.call.answers",
	"resources": "resources.read.answers", "modules": "modules.enable.answers",
}

func TestMatrix(t *testing.T) {
	config := inMemory(t, referenceServer(t))
	config.ImageSizes = tinyImages
	clean := runSuite(t, config)
	for _, fault := range inMatrix(restFaults()) {
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { proveFault(t, fault, clean) })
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

// withFault is a full run on a fresh reference server that has the fault, and a test that the run put the server back.
func withFault(t *testing.T, fault mockserver.Fault) (config suite.Config, expectRestored func(*reports.Report)) {
	t.Helper()
	server := referenceServer(t)
	// Some faults set the state up on their first request, so it is noted after that.
	before := sync.OnceValue(func() serverState { return stateOf(server) })
	config = inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer before()
		r.Header.Set("X-Mock-Fault", fault.Name)
		server.ServeHTTP(w, r)
	}))
	config.KeepContent = true // It spares a second judging.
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
	return config, func(report *reports.Report) { expectRestoredOrReported(NewWithT(t), report, before(), stateOf(server)) }
}

func proveFault(t *testing.T, fault mockserver.Fault, clean *reports.Report) {
	t.Helper()
	g := NewWithT(t)
	config, expectRestored := withFault(t, fault)
	config.KeepContent = false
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
	if fault.Legality == "breaks-must" {
		passed := checksThat(clean, reports.Passed)
		idle := slices.DeleteFunc(checksThat(report, reports.NotApplicable), func(id string) bool { return !slices.Contains(passed, id) })
		g.Expect(idle).To(ConsistOf(rightlyIdle[fault.Name]), "the fault blocks these, and they say that they do not apply")
	}
	for _, claim := range report.Claims() {
		if claim.Standing == reports.Strict || claim.Standing == reports.Conformant {
			g.Expect(checksThat(report, reports.Passed)).To(ContainElement(workOf[claim.Profile]), claim.Profile)
		}
	}
	expectRestored(report)
	expectSameOffline(g, report)
	if len(fault.Trips) > 0 && !slices.Contains(wholeServerOutages, fault.Name) {
		proveAlone(t, fault)
		proveSkipped(t, fault, report)
	}
}

// proveAlone shows that each check sends what it needs to see the fault.
func proveAlone(t *testing.T, fault mockserver.Fault) {
	t.Helper()
	for _, id := range fault.Trips {
		config, expectRestored := withFault(t, fault)
		config.Only = []string{id}
		report := runSuite(t, config)
		NewWithT(t).Expect(checksThat(report, reports.Failed, reports.Warned)).To(ConsistOf(id), "with --only %s: %s", id, explained(report))
		expectRestored(report)
	}
}

// proveSkipped shows that skipping the checks that report a fault takes nothing from the others.
func proveSkipped(t *testing.T, fault mockserver.Fault, full *reports.Report) {
	t.Helper()
	g := NewWithT(t)
	config, expectRestored := withFault(t, fault)
	config.Skip = fault.Trips
	report := runSuite(t, config)
	for i, check := range report.Checks {
		switch was := full.Checks[i].Status; {
		case slices.Contains(fault.Trips, check.ID):
		case was == reports.NotRun && slices.Contains(judgedDespite, fault.Name):
			g.Expect(check.Status).NotTo(Equal(reports.NotRun), "with --skip, %s: %s", check.ID, check.Message)
		case was == reports.NotRun:
		case check.Status == reports.NotRun && slices.ContainsFunc(report.Exchanges, func(x reports.Exchange) bool { return x.Trouble != nil }):
			// Which requests are spared a wait behind one that hangs is left to chance.
		default:
			g.Expect(check.Status).To(Equal(was), "with --skip, %s: %s", check.ID, check.Message)
		}
	}
	expectRestored(report)
}
