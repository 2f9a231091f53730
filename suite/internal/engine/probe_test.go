package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

func TestTheSelectedChecksDecideWhatIsSent(t *testing.T) {
	list := fetching(root, "/list", engine.Read)
	order, pay := fetching(list, "/order", engine.State), fetching(root, "/pay", engine.Inference)
	p := protocolOf(
		answers(list, "list"), answers(order, "order"), answers(pay, "pay"), answers(everyExchange, "wire"),
		answers(engine.Merge(list, order.Optional(), pay.Optional()), "more"),
	)
	for want, settings := range map[string]reports.Settings{
		"/list":             {Only: []string{"list"}},
		"/list /order":      {Only: []string{"order"}},
		"/pay":              {Only: []string{"pay"}},
		"/list /order /pay": {Only: []string{"wire"}},
		"/order /list":      {Only: []string{"more"}},
		"/list  /order":     {Skip: []string{"pay"}},
		"/list  /pay":       {Allow: []string{"inference"}},
	} {
		s := &shop{}
		s.check(t, p, settings)
		NewWithT(t).Expect(s.sent).To(ConsistOf(strings.Fields("/ /close "+want)), "%+v", settings)
	}
}

// Whatever the tree, a probe runs once, after its parent and the earlier phases, and only if a selected check is below it.
func TestRandomTreesRunInOrder(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	type made struct {
		probe         engine.Probe[*engine.Exchange]
		path          string
		parent, phase int
	}
	for range 200 {
		tree, only := []made{{probe: root, path: "/"}}, []string{"c1"}
		var checks []engine.Check
		for i := 1; i <= 10; i++ {
			parent, phase, path := random.IntN(i), random.IntN(3), fmt.Sprint("/p", i)
			probe := fetching(tree[parent].probe, path, []engine.Effect{engine.Read, engine.State}[random.IntN(2)]).In(phase)
			tree, checks = append(tree, made{probe, path, parent, max(phase, tree[parent].phase)}), append(checks, answers(probe, fmt.Sprint("c", i)))
			if random.IntN(3) == 0 {
				only = append(only, checks[i-1].ID)
			}
		}
		s := &shop{}
		results := s.check(t, protocolOf(checks...), reports.Settings{Only: only})
		want := map[string]bool{"/": true, "/close": true}
		for i := len(tree) - 1; i > 0; i-- {
			if slices.Contains(only, checks[i-1].ID) {
				g.Expect(results[checks[i-1].ID]).To(be(reports.Passed))
				want[tree[i].path] = true
			}
			if want[tree[i].path] {
				want[tree[tree[i].parent].path] = true
			}
		}
		g.Expect(s.sent).To(And(HaveLen(len(want)), HaveEach(BeKeyOf(want))))
		for i, a := range tree {
			for _, b := range tree[1:] {
				if want[a.path] && want[b.path] && (b.parent == i || b.phase > a.phase) {
					g.Expect(slices.Index(s.sent, a.path)).To(BeNumerically("<", slices.Index(s.sent, b.path)))
				}
			}
		}
	}
}

type session string

func (s session) Revision() string { return string(s) }

var sessions = root.Scope("session", engine.Read, func(s *engine.Step, _ *engine.Exchange, use func(session)) {
	for _, revision := range []session{"2001", "2003", "2002"} {
		func() {
			defer get(s, "/close"+string(revision))
			use(revision)
		}()
	}
})

func inSession(path string) engine.Probe[*engine.Exchange] {
	return sessions.Probe("ask", engine.Read, func(s *engine.Step, in session) *engine.Exchange { return get(s, path+string(in)) })
}

func TestAScopeLastsForItsProbes(t *testing.T) {
	s, first := &shop{}, inSession("/a")
	second := sessions.Probe("ask", engine.Read, func(s *engine.Step, _ session) *engine.Exchange {
		return get(s, first.Results(s)[0].Step+"/b")
	})
	s.check(t, protocolOf(answers(second, "b")), reports.Settings{})
	NewWithT(t).Expect(s.sent).To(Equal(strings.Fields("/ /a2001 /a2001/b /close2001 /a2003 /a2003/b /close2003 /a2002 /a2002/b /close2002 /close")))
}

func TestScopesCleanUpAfterAPanic(t *testing.T) {
	s := &shop{}
	broken := sessions.Probe("ask", engine.Read, func(*engine.Step, session) *engine.Exchange { panic("a bug") })
	g := NewWithT(t)
	g.Expect(func() {
		s.check(t, protocolOf(answers(broken, "a"), answers(inSession("/b"), "b")), reports.Settings{})
	}).To(PanicWith("a bug"))
	g.Expect(s.sent[len(s.sent)-2:]).To(Equal([]string{"/close2001", "/close"}))
}

func TestACheckHoldsInItsRevisionsAndCitesThem(t *testing.T) {
	s := &shop{answers: map[string]reports.Response{"/a2001": answering(500, ""), "/a2002": answering(500, "")}}
	asked, g := inSession("/a"), NewWithT(t)
	within := func(id, from, until string) engine.Check {
		return expecting(asked, id, match.HaveStatus(200)).With(engine.About{From: from, Until: until, Page: "page"})
	}
	results := s.check(t, protocolOf(within("all", "", ""), within("old", "", "2001"), within("new", "2003", ""), within("next", "2004", "")), reports.Settings{})
	g.Expect(results["all"]).To(And(HaveField("Findings", HaveLen(2)), HaveField("Source", "2002/page")))
	g.Expect(results["old"]).To(And(HaveField("Findings", HaveLen(1)), HaveField("Source", "2001/page")))
	g.Expect(results["new"]).To(be(reports.Passed))
	g.Expect(results["next"]).To(And(be(reports.NotApplicable), HaveField("Message", ContainSubstring("2004 or later"))))
}

func TestARunCanAddChecksWithRequestsOfTheirOwn(t *testing.T) {
	s, g := &shop{answers: map[string]reports.Response{"/mine": answering(500, "")}}, NewWithT(t)
	shared := protocolOf(expecting(everyExchange, "wire", match.HaveStatus(200)))
	results := s.check(t, shared.With(expecting(fetching(root, "/mine", engine.Tools), "mine", match.HaveStatus(500))), reports.Settings{})
	g.Expect(results["mine"]).To(be(reports.Passed))
	g.Expect(results["wire"]).To(be(reports.Failed))
	g.Expect(s.check(t, shared, reports.Settings{})).To(And(HaveLen(1), HaveKeyWithValue("wire", be(reports.Passed))))
}

func TestARequestFromTheServerIsAnswered(t *testing.T) {
	question := answering(200, "/question")
	question.Header = http.Header{"Content-Type": {"text/event-stream"}}
	s := &shop{answers: map[string]reports.Response{"/ask": question}}
	asked := root.Probe("ask", engine.Read, func(s *engine.Step, _ *engine.Exchange) *engine.Exchange {
		return s.Send(engine.Request{Path: "/ask", Watch: func(body []byte, reply func(engine.Request)) bool {
			reply(engine.Request{Step: "reply", Path: string(body) + "/reply"})
			return false
		}})
	})
	s.check(t, protocolOf(answers(asked, "a")), reports.Settings{})
	NewWithT(t).Expect(s.sent).To(Equal([]string{"/", "/ask", "/question/reply", "/close"}))
}

func TestAReplayBelievesOnlyTheEvidence(t *testing.T) {
	s, g := &shop{}, NewWithT(t)
	p := protocolOf(answers(fetching(root, "/a", engine.Read).In(1), "a"), answers(fetching(root, "/b", engine.Read).In(2), "b"))
	run, err := engine.Start(p, engine.Options{Transport: s, Plan: "", Settings: reports.Settings{Plan: json.RawMessage(`{"size":1}`)}})
	g.Expect(err).NotTo(HaveOccurred())
	edited := func(edit func(*reports.Report)) *reports.Report {
		report := run.Report("")
		edit(report)
		replay, err := engine.Replay(p, report, "", s.Describe, run)
		g.Expect(err).NotTo(HaveOccurred())
		return replay.Report("")
	}
	g.Expect(edited(func(r *reports.Report) { r.Exchanges = r.Exchanges[:2] }).Checks).To(HaveExactElements(be(reports.Passed), be(reports.NotRun)))
	g.Expect(edited(func(r *reports.Report) { r.Settings.Skip = []string{"b"} }).Stopped).To(ContainSubstring("do not account for"))
	g.Expect(edited(func(r *reports.Report) { r.Exchanges[1].Curl = "rm" }).Exchanges[1].Curl).To(Equal("get /a"))
}
