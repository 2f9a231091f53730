package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

func TestACheckPassesOnlyOnEvidence(t *testing.T) {
	item := fetching(root, "/item", engine.Read)
	saying := func(id string, say func(*engine.G, *engine.Exchange)) engine.Check { return item.Must(id, "", "", say) }
	stops := root.Probe("stop", engine.Read, func(s *engine.Step, _ *engine.Exchange) *engine.Exchange {
		s.Stop("gone")
		return get(s, "/late")
	}).
		In(1)
	checks := []engine.Check{
		saying("silent", func(*engine.G, *engine.Exchange) {}),
		saying("held", func(g *engine.G, x *engine.Exchange) {
			g.NotApplicable("nothing there")
			g.Expect(x).To(match.BeComplete())
		}),
		saying("partly", func(g *engine.G, x *engine.Exchange) {
			g.NotRun("too large")
			g.Expect(x).To(match.BeComplete())
		}),
		saying("found", func(g *engine.G, x *engine.Exchange) {
			g.NotRun("too large")
			g.Expect(x).To(match.HaveJSON("/price", 4))
		}),
		saying("excluded", func(g *engine.G, _ *engine.Exchange) { g.Excluded("by the file") }),
		answers(item.Where(func(*engine.Exchange) bool { return false }, "no such item"), "filtered"),
		answers(fetching(root, "/locked", engine.Read), "refused"),
	}
	s, g := &shop{answers: map[string]reports.Response{"/locked": answering(401, "")}}, NewWithT(t)
	results := s.check(t, protocolOf(checks...), reports.Settings{})
	g.Expect(results["silent"]).To(be(reports.NotApplicable))
	g.Expect(results["held"]).To(be(reports.Passed))
	g.Expect(results["partly"]).To(And(be(reports.NotRun), HaveField("Message", "too large")))
	g.Expect(results["found"].Findings).To(ConsistOf(And(HaveField("Pointer", "/price"), HaveField("Expected", "4"), HaveField("Actual", "nothing"))))
	g.Expect(results["excluded"]).To(be(reports.Excluded))
	g.Expect(results["filtered"]).To(And(be(reports.NotApplicable), HaveField("Message", "no such item")))
	g.Expect(results["refused"]).To(And(be(reports.NotRun), HaveField("Message", ContainSubstring("401"))))

	results = s.check(t, protocolOf(checks[0], answers(stops, "late")), reports.Settings{})
	g.Expect(results).To(HaveEach(And(be(reports.NotRun), HaveField("Message", "gone"))))
}

func TestOneMistakeIsReportedOnce(t *testing.T) {
	item := fetching(root, "/item", engine.Read)
	mistake := item.Probe("mistake", engine.Read, func(s *engine.Step, plain *engine.Exchange) *engine.Exchange {
		x := get(s, "/no-item")
		x.DependsOn(plain)
		return x
	})
	priced := item.Needing(func(x *engine.Exchange) bool { return x.Text("price") != "" }, "no price")
	p := protocolOf(
		expecting(item, "cheap", match.HaveJSON("/price", "1")),
		expecting(item, "named", match.HaveJSON("/name", "pen")),
		expecting(priced, "priced", match.BeComplete()),
		expecting(mistake, "refuses", match.HaveStatus(404)),
		expecting(item, "shape", match.HaveJSON("/price", match.BePresent("a price"))).With(engine.About{Layer: -1}),
		answers(item, "answers").With(engine.About{Layer: -2}),
	)
	run := func(answer reports.Response) map[string]reports.Check {
		return (&shop{answers: map[string]reports.Response{"/item": answer, "/no-item": answering(404, "")}}).check(t, p, reports.Settings{})
	}
	g := NewWithT(t)
	down := run(answering(500, "{}"))
	g.Expect(down["answers"]).To(be(reports.Failed))
	delete(down, "answers")
	g.Expect(down).To(HaveEach(beBlockedBy("answers")))

	misshapen := run(answering(200, `{"name":"pen"}`))
	g.Expect(misshapen["shape"]).To(be(reports.Failed))
	g.Expect([]reports.Check{misshapen["cheap"], misshapen["priced"]}).To(HaveEach(beBlockedBy("shape")))
	g.Expect([]reports.Check{misshapen["named"], misshapen["refuses"]}).To(HaveEach(be(reports.Passed)))
}

func TestASkippedCheckBlocksOnlyWhatCannotBeJudged(t *testing.T) {
	item, down, unknown := fetching(root, "/item", engine.Read), fetching(root, "/down", engine.Read), fetching(root, "/no-item", engine.Read)
	p := protocolOf(
		expecting(item, "skip.id", match.HaveJSON("/id", "a")).Blocking(), answers(down, "skip.answers"),
		expecting(unknown, "skip.unknown", match.HaveStatus(Not(Equal(200)))).Blocking(),
		expecting(item, "holds", match.HaveJSON("/name", "pen")),
		expecting(item, "doubted", match.HaveJSON("/name", "ink")),
		expecting(down, "nothing", match.HaveJSON("/name", "pen")),
		expecting(engine.Merge(item, down), "elsewhere", match.HaveJSON("/name", "pen")),
		expecting(unknown, "404", match.HaveStatus(404)),
	)
	s, g := &shop{answers: map[string]reports.Response{"/item": answering(200, `{"id":"b","name":"pen"}`), "/down": answering(500, "")}}, NewWithT(t)
	full := s.check(t, p, reports.Settings{})
	g.Expect([]reports.Check{full["holds"], full["elsewhere"], full["404"]}).To(HaveEach(be(reports.NotRun)))

	results := s.check(t, p, reports.Settings{Skip: []string{"skip"}})
	g.Expect([]reports.Check{results["holds"], results["elsewhere"]}).To(HaveEach(be(reports.Passed)))
	g.Expect(results["404"]).To(be(reports.Failed))
	g.Expect(results["doubted"]).To(beBlockedBy("skip.id"))
	g.Expect(results["nothing"]).To(beBlockedBy("skip.answers"))
}

func TestARuleOfTheWireJudgesRefusalsAndPassesOverWhatIsBlocked(t *testing.T) {
	locked, down := fetching(root, "/locked", engine.Read), fetching(root, "/down", engine.Read)
	failures := everyExchange.Where(func(x *engine.Exchange) bool { return x.Status() >= 400 }, "no error")
	s, g := &shop{answers: map[string]reports.Response{"/locked": answering(401, `{"error":1}`), "/down": answering(500, "")}}, NewWithT(t)
	rule := expecting(failures, "rule", match.HaveJSON("/error", match.BePresent("an error")))
	g.Expect(s.check(t, protocolOf(answers(down, "down"), answers(locked, "locked"), rule), reports.Settings{})["rule"]).To(be(reports.Passed))
	g.Expect(s.check(t, protocolOf(answers(down, "down"), rule), reports.Settings{})["rule"]).To(beBlockedBy("down"))
}
