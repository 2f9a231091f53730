package suite_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func TestAServerWrittenFromTheStandardAlonePasses(t *testing.T) {
	g := NewWithT(t)
	server := newMinimalServer()
	before := stateOf(server)
	report := runSuite(t, suite.Config{
		Handler: server, Allow: []string{"all"}, Strict: true, Tools: map[string]map[string]any{"shout": {"text": "hi"}},
	})
	g.Expect(report.Verdict).To(Equal(reports.Pass), explained(report))
	g.Expect(checksThat(report, reports.Passed)).To(ContainElements(
		"inference.stream.events", "inference.image.size", "inference.speech.srt", "tools.call.answers",
		"resources.read.answers", "modules.switch.list-follows", "routes.encoded-ids"))
	g.Expect(stateOf(server)).To(Equal(before))
	expectSameOffline(g, report)
}

func TestTheStandardsOwnExamplesPass(t *testing.T) {
	g := NewWithT(t)
	report := runSuite(t, suite.Config{Handler: &exampleServer{}, Allow: []string{"all"}, Strict: true})
	g.Expect(report.Verdict).To(Equal(reports.Pass), explained(report))
	g.Expect(checksThat(report, reports.Passed)).To(ContainElements("inference.text.shape", "tools.call.calculator", "models.deactivate.takes-effect"))
	g.Expect(checksThat(report, reports.NotApplicable)).To(ContainElements("inference.image.answers", "inference.speech.answers"))
}
