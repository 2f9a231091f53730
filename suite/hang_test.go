package suite_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

const hangLimit = time.Minute

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func stallAfterHeaders(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = http.NewResponseController(w).Flush()
	stall(w, r)
}

// hangingWhen is a server with some answers replaced. hangs is given the method, the path and the body.
func hangingWhen(server http.Handler, hangs func(request string) bool, instead http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if hangs(r.Method + " " + r.URL.Path + " " + string(body)) {
			instead(w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	})
}

// timedRun returns a full run's report, and how many time-outs long the run was.
func timedRun(t *testing.T, protocol reports.Protocol, handler http.Handler) (*reports.Report, float64) {
	t.Helper()
	config := inMemory(t, handler)
	config.Protocol, config.Timeout, config.ImageSizes = protocol, hangLimit, tinyImages
	if protocol == reports.Context {
		config.URL += "/mcp"
		config.Tools = map[string]map[string]any{"calculator": {"expression": "6 * 7"}}
	}
	began := time.Now()
	report := runSuite(t, config)
	took := float64(time.Since(began)) / float64(hangLimit)
	expectSameOffline(NewWithT(t), report)
	return report, took
}

func TestAServerThatHangsAtAnyPointSoonGetsItsVerdict(t *testing.T) {
	t.Parallel()
	for _, protocol := range []reports.Protocol{reports.Control, reports.Context} {
		for name, test := range map[string]struct {
			prefix string
			hang   http.HandlerFunc
			// most includes the clean-up. Where reads still work, it takes more to tell a hung server from a hung endpoint.
			most float64
		}{
			"on everything":     {"", stall, 3},
			"after the headers": {"", stallAfterHeaders, 3},
			"on every POST":     {"POST", stall, 5},
		} {
			for answers, reached := int64(0), true; reached; answers += 1 + min(answers, 6) {
				if answers == 0 && (protocol == reports.Context || test.prefix == "") {
					continue // That is no server at all.
				}
				reached = false
				t.Run(fmt.Sprint(protocol, "/", name, "/", answers), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						g, server := NewWithT(t), referenceServer(t)
						before := stateOf(server)
						var seen atomic.Int64
						report, took := timedRun(t, protocol, hangingWhen(server, func(request string) bool {
							return strings.HasPrefix(request, test.prefix) && seen.Add(1) > answers
						}, test.hang))
						if reached = seen.Load() > answers; reached {
							g.Expect(report.Verdict.ExitCode()).NotTo(BeZero())
							g.Expect(took).To(BeNumerically("<=", test.most), explained(report))
							expectRestoredOrReported(g, report, before, stateOf(server))
						}
					})
				})
			}
		}
	}
}

func TestOneHangingEndpointLeavesTheOthersJudged(t *testing.T) {
	var uris []string
	for i := range 100 {
		uris = append(uris, fmt.Sprintf(`{"uri":"slow://%d","name":"slow","description":"Slow"}`, i))
	}
	withManyResources := func(server http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			server.ServeHTTP(replacing{w, `"resources":[`, `"resources":[` + strings.Join(uris, ",") + ","}, r)
		})
	}
	for name, test := range map[string]struct {
		protocol       reports.Protocol
		at             string
		failed, passed string
		most           float64
	}{
		"100 resources":          {reports.Control, "GET /resources/slow", "resources.read.answers", "tools.call.calculator", 2},
		"100 JSON-RPC resources": {reports.Context, `"resources/read"`, "context.messages.answered", "context.tools.call", 2},
		"a list":                 {reports.Control, "GET /tools ", "tools.list.answers", "inference.text.answers", 2},
		"a JSON-RPC list":        {reports.Context, `"prompts/list"`, "context.messages.answered", "context.tools.call", 2},
		"one model":              {reports.Control, `"prompt":"A lighthouse`, "inference.image.answers", "inference.speech.answers", 2},
		"unknown routes":         {reports.Control, "no-such-route", "errors.answered", "inference.text.answers", 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				hangs := func(request string) bool { return strings.Contains(request, test.at) }
				report, took := timedRun(t, test.protocol, hangingWhen(withManyResources(referenceServer(t)), hangs, stall))
				g.Expect(report.Stopped).To(BeEmpty())
				g.Expect(checksThat(report, reports.Failed, reports.Warned)).To(ContainElement(test.failed), explained(report))
				g.Expect(checksThat(report, reports.Passed)).To(ContainElement(test.passed), explained(report))
				g.Expect(took).To(BeNumerically("<", test.most+0.5))
			})
		})
	}
}

// replacing edits an answer on its way out.
type replacing struct {
	http.ResponseWriter
	from, to string
}

func (r replacing) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r replacing) WriteHeader(status int) {
	r.Header().Del("Content-Length")
	r.ResponseWriter.WriteHeader(status)
}

func (r replacing) Write(body []byte) (int, error) {
	r.Header().Del("Content-Length")
	_, err := io.WriteString(r.ResponseWriter, strings.Replace(string(body), r.from, r.to, 1))
	return len(body), err
}

func TestAServerThatIsOnlySlowInACrowdPasses(t *testing.T) {
	for _, protocol := range []reports.Protocol{reports.Control, reports.Context} {
		synctest.Test(t, func(t *testing.T) {
			server := referenceServer(t)
			var busy atomic.Int64
			report, _ := timedRun(t, protocol, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				// The requests in flight share one processor, and each needs a third of the limit.
				busy.Add(1)
				for left := hangLimit / 3; left > 0 && r.Context().Err() == nil; left -= time.Second / time.Duration(busy.Load()) {
					time.Sleep(time.Second)
				}
				if busy.Add(-1); r.Context().Err() == nil {
					server.ServeHTTP(w, r)
				}
			}))
			NewWithT(t).Expect(checksThat(report, reports.Failed, reports.Warned)).To(BeEmpty(), explained(report))
			NewWithT(t).Expect(report.Stopped).To(BeEmpty())
		})
	}
}

func TestAWaitIsExplainedInALog(t *testing.T) {
	var once sync.Once
	throttle := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	for want, test := range map[string]struct {
		when    func(string) bool
		instead http.HandlerFunc
	}{
		"Probing: waiting up to 30s for the answer to GET /tools\n": {func(r string) bool { return r == "GET /tools " }, stall},
		"Probing: waiting up to 7s for the server to take requests again, after a 429 or 503\n": {
			func(string) (first bool) { once.Do(func() { first = true }); return first }, throttle,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			config := inMemory(t, hangingWhen(referenceServer(t), test.when, test.instead))
			config.Allow, config.Progress = nil, render.NewProgress(&log, 0).Update
			runSuite(t, config)
			NewWithT(t).Expect(log.String()).To(ContainSubstring(want))
			NewWithT(t).Expect(strings.Count(log.String(), "waiting")).To(Equal(1))
		})
	}
}

func TestAChildThatStopsAnsweringSoonGetsItsVerdict(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the server is a POSIX shell script")
	}
	g := NewWithT(t)
	report := runSuite(t, suite.Config{Timeout: time.Second, Stdio: `read line; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{"tools":{},"resources":{},"prompts":{}},"serverInfo":{"name":"mute","version":"1"}}}'; cat >/dev/null`})
	g.Expect(report.Verdict.ExitCode()).NotTo(BeZero())
	g.Expect(report.Stopped).To(ContainSubstring("stopped answering"))
	g.Expect(slices.DeleteFunc(slices.Clone(report.Exchanges), func(x reports.Exchange) bool { return x.Trouble == nil })).To(HaveLen(2))
	expectSameOffline(g, report)
}
