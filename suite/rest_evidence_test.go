package suite_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
)

func TestRESTToolsThatWentUncalledLeaveTheRunIncomplete(t *testing.T) {
	g := NewWithT(t)
	config := inMemory(t, &witness{Handler: referenceServer(t), fault: "tools-no-calculator"})
	config.ImageSizes = tinyImages
	report := runSuite(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(explained(report)).To(And(ContainSubstring(`"my-forecast"`), ContainSubstring("under tools in the --config"), ContainSubstring("--allow inference,state")))
	expectSameOffline(g, report)

	config.Allow = []string{"inference", "state"}
	g.Expect(runSuite(t, config).Verdict).To(Equal(reports.Partial))
	config.Allow, config.Skip = []string{"all"}, []string{"tools.call"}
	g.Expect(runSuite(t, config).Verdict).To(Equal(reports.Partial))
}

func TestARESTServerThatListsNothingIsIncompleteUnlessNarrowed(t *testing.T) {
	g := NewWithT(t)
	config := inMemory(t, &witness{Handler: referenceServer(t), fault: "models-none,tools-none,resources-none,modules-none"})
	report := runSuite(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Incomplete), explained(report))
	g.Expect(explained(report)).To(ContainSubstring("lists no model, tool, resource or module"))
	expectSameOffline(g, report)

	config.Allow = []string{"none"}
	g.Expect(runSuite(t, config).Verdict).To(Equal(reports.Partial))
}

func TestValuesThatDifferOnlyLateAreToldApart(t *testing.T) {
	long := strings.Repeat("x", 300)
	t.Run("capabilities", func(t *testing.T) {
		model := func(end string) string { return `{"id":"m","capabilities":["` + long + end + `"]}` }
		server := exceptAt(referenceServer(t), "/models", saying(`{"models":[`+model("a")+`]}`))
		config := inMemory(t, exceptAt(server, "/model/m", saying(model("b"))))
		config.Allow = []string{"none"}
		NewWithT(t).Expect(checksThat(runSuite(t, config), reports.Warned)).To(ContainElement("models.get.agrees-with-list"))
	})
	t.Run("ids in a replay", func(t *testing.T) {
		var models []string
		for _, end := range "abcdefgh" {
			models = append(models, `{"id":"`+long+string(end)+`"}`)
		}
		server := exceptAt(referenceServer(t), "/models", saying(`{"models":[`+strings.Join(models, ",")+`]}`))
		config := inMemory(t, exceptAt(server, "xa xb xc xd xe xf xg xh", func(w http.ResponseWriter, r *http.Request) {
			saying(`{"id":"`+strings.TrimPrefix(r.URL.Path, "/model/")+`"}`)(w, r)
		}))
		config.Allow = []string{"none"}
		g, report := NewWithT(t), runSuite(t, config)
		g.Expect(checksThat(report, reports.Passed)).To(ContainElement("models.get.id-matches"))
		expectSameOffline(g, report)
	})
}

func TestANullModelIDCountsAsAbsent(t *testing.T) {
	g, server := NewWithT(t), referenceServer(t)
	config := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(replacing{w, `"modelId":`, `"modelId":null,"servedBy":`}, r)
	}))
	config.ImageSizes = tinyImages
	report := runSuite(t, config)
	g.Expect(checksThat(report, reports.Failed, reports.Warned)).To(ConsistOf("inference.model-id"))
	g.Expect(report.Verdict).To(Equal(reports.Pass), explained(report))
}

func TestABrokenFirstReadDoesNotHideWhatTheLastOneGetsWrong(t *testing.T) {
	var asked atomic.Bool
	config := inMemory(t, exceptAt(referenceServer(t), "/metrics", func(w http.ResponseWriter, r *http.Request) {
		if asked.Swap(true) {
			saying(`{"requests":-1}`)(w, r)
		} else {
			saying(`{"requests":NaN}`)(w, r)
		}
	}))
	config.Allow = []string{"none"}
	report := runSuite(t, config)
	NewWithT(t).Expect(checksThat(report, reports.Failed)).To(ConsistOf("json.body", "metrics.read.shape"), explained(report))
}
