package engine_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

// shop is the target of a protocol made up for these tests. It answers each path with 200 and {}, unless told otherwise.
type shop struct {
	answers map[string]reports.Response
	mu      sync.Mutex
	sent    []string
}

func (*shop) Describe(req *engine.Request, x *reports.Exchange) {
	x.Request.URL, x.Curl = req.Path, "get "+req.Path
}
func (*shop) Pause(time.Duration) {}

func (s *shop) Send(session *engine.Session, req *engine.Request) *engine.Exchange {
	x := session.NewExchange(req)
	if reason := session.Stopped(); reason != "" && !req.Cleanup {
		return x.Invalidate(reason)
	}
	session.Record(x)
	s.mu.Lock()
	s.sent = append(s.sent, req.Path)
	answer, told := s.answers[req.Path]
	s.mu.Unlock()
	if !told {
		answer = answering(http.StatusOK, "{}")
	}
	if x.Response = &answer; req.Enough != nil {
		req.Enough(answer.Body)
	}
	return x
}

func answering(status int, body string) reports.Response {
	return reports.Response{Status: status, Body: reports.Body(body)}
}

func get(s *engine.Step, path string) *engine.Exchange {
	return s.Send(engine.Request{Step: path, Path: path, Invalid: strings.HasPrefix(path, "/no-"), Cleanup: strings.HasPrefix(path, "/close")})
}

var root = engine.Root("open", func(s *engine.Step, _ string, use func(*engine.Exchange)) error {
	defer get(s, "/close")
	use(get(s, "/"))
	return nil
})

// fetching is a probe that gets one path for each of its parent's results.
func fetching[P any](parent engine.Probe[P], path string, effect engine.Effect) engine.Probe[*engine.Exchange] {
	return parent.Probe(path[1:], effect, func(s *engine.Step, _ P) *engine.Exchange { return get(s, path) })
}

func expecting(p engine.Probe[*engine.Exchange], id string, m match.Matcher) engine.Check {
	return p.Must(id, "", "", func(g *engine.G, x *engine.Exchange) { g.Expect(x).To(m) })
}

func answers(p engine.Probe[*engine.Exchange], id string) engine.Check {
	return expecting(p, id, match.HaveStatus(http.StatusOK)).Blocking()
}

var everyExchange = root.Everything().Select(func(s *engine.Step, _ *engine.Exchange) []*engine.Exchange { return s.Exchanges() })

func protocolOf(checks ...engine.Check) *engine.Protocol {
	return engine.NewProtocol(reports.Control, func(page, revision string) string { return revision + "/" + page }, checks)
}

// check runs a protocol, and shows that its report is judged alike offline. Without settings, everything is allowed.
func (s *shop) check(t *testing.T, p *engine.Protocol, settings reports.Settings) map[string]reports.Check {
	t.Helper()
	g := NewWithT(t)
	if settings.Plan = json.RawMessage(`{"size":1}`); settings.Allow == nil {
		settings.Allow = []string{"all"}
	}
	run, err := engine.Start(p, engine.Options{Transport: s, Settings: settings, Plan: ""})
	g.Expect(err).NotTo(HaveOccurred())
	report := run.Report("")
	replay, err := engine.Replay(p, report, "", s.Describe, run)
	g.Expect(err).NotTo(HaveOccurred())
	again := replay.Report("")
	g.Expect(again.Checks).To(Equal(report.Checks))
	g.Expect(again.Stopped).To(Equal(report.Stopped))
	byID := map[string]reports.Check{}
	for _, c := range report.Checks {
		byID[c.ID] = c
	}
	return byID
}

func be(status reports.Status) OmegaMatcher { return HaveField("Status", status) }

func beBlockedBy(id string) OmegaMatcher { return And(be(reports.NotRun), HaveField("BlockedBy", id)) }
