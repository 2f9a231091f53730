package suite_test

import (
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// recordedFailures are the musts that the one public implementation breaks.
var recordedFailures = []string{
	"models.active.answers", "models.deactivate.shape", "errors.envelope",
	"inference.stream.no-error", "inference.speech.answers", "resources.read.answers",
}

func TestTheRecordedServerGetsItsTrueVerdict(t *testing.T) {
	g := NewWithT(t)
	server := newStandIn()
	before := stateOf(server)
	report := runSuite(t, suite.Config{Handler: server, Allow: []string{"all"}, Tools: map[string]map[string]any{"notes": {"action": "get"}}})

	g.Expect(checksThat(report, reports.Failed)).To(ConsistOf(recordedFailures), explained(report))
	g.Expect(checksThat(report, reports.Warned)).To(ConsistOf(
		// 500 for a client's mistake.
		"models.activate.unknown-404", "inference.named.unknown-404", "inference.text.malformed-json", "tools.call.bad-input",
		"inference.text.mistyped-input", "inference.text.odd-input",
		// Mistakes that it accepts, or refuses too late.
		"inference.text.out-of-range", "inference.text.mistyped-prompt", "inference.image.out-of-range", "inference.stream.refuses-early",
		// Fields of the examples that it lacks.
		"tools.list.fields", "modules.get.fields", "metrics.read.fields", "models.deactivate.fields",
		"inference.named.leaves-active",
		// Like the provider behind the recorded server, it paints one pixel.
		"inference.image.size",
	), explained(report))
	g.Expect(stateOf(server)).To(Equal(before))
	expectSameOffline(g, report)
}

func TestTheRecordedRateLimitAddsNoFailureAndHidesNoChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		server := newStandIn()
		before := stateOf(newStandIn())
		server.limit = 100
		report := runSuite(t, inMemory(t, server))
		server.limit = 0
		g.Expect(recordedFailures).To(ContainElements(checksThat(report, reports.Failed)), explained(report))
		g.Expect(checksThat(report, reports.Warned)).To(ContainElement("ratelimit.retry-after"))
		expectRestoredOrReported(g, report, before, stateOf(server))
	})
}
