package suite

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
)

const scriptedURL = "http://localhost"

// scripted is a transport whose answers are the reference server's until a test registers others.
type scripted struct {
	*httpmock.MockTransport
	serve httpmock.Responder
}

func newScripted(t *testing.T) scripted {
	mock := newMock(t, mockserver.Options{})
	s := scripted{httpmock.NewMockTransport(), func(r *http.Request) (*http.Response, error) {
		recorder, incoming := httptest.NewRecorder(), httptest.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), r.Body)
		incoming.Header = r.Header
		mock.ServeHTTP(recorder, incoming)
		return recorder.Result(), nil
	}}
	s.answerAll(s.serve)
	return s
}

func (s scripted) answerAll(responder httpmock.Responder) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodHead, http.MethodOptions} {
		s.RegisterRegexpResponder(method, regexp.MustCompile(""), responder)
	}
}

func (s scripted) posts() int { return s.GetCallCountInfo()["POST =~"] }

func (s scripted) config(allow ...string) Config {
	return Config{URL: scriptedURL, Transport: s, Allow: allow}
}

func throttle(retryAfter string) httpmock.Responder {
	return httpmock.NewJsonResponderOrPanic(http.StatusTooManyRequests, map[string]any{"error": map[string]string{"code": "slow_down", "message": "Too many"}}).
		HeaderSet(http.Header{"Retry-After": {retryAfter}})
}

func idsWith(report *reports.Report, status reports.Status) (ids []string) {
	for _, c := range report.Checks {
		if c.Status == status {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func TestWhatIsNotAllowedIsNotSent(t *testing.T) {
	g, s := NewWithT(t), newScripted(t)
	report := mustRun(t, s.config())
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Advice).To(ContainSubstring("--allow all"))
	g.Expect(report.Summary.Requests).To(Equal(s.GetTotalCallCount()))
	g.Expect(mustRun(t, s.config("none")).Verdict).To(Equal(reports.Partial))

	sent, planned, err := DryRun(t.Context(), s.config("all"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sent).To(HaveEach(HaveField("Request.Method", http.MethodGet)))
	g.Expect(s.posts()).To(BeZero())

	posts := func(exchanges []reports.Exchange) (lines []string) {
		for _, x := range exchanges {
			if x.Request.Method == http.MethodPost && x.Probe != "restore" {
				// A line may begin with the request that it follows.
				commands := strings.Split(x.Curl, " && ")
				lines = append(lines, commands[len(commands)-1])
			}
		}
		return lines
	}
	g.Expect(posts(mustRun(t, s.config("all")).Exchanges)).To(ConsistOf(posts(planned)))
	for effect, path := range map[string]string{"inference": `/infer[?']`, "tools": `/tools/`, "state": `(activate|able|status|no-such-route)[?']`} {
		report := mustRun(t, s.config(effect))
		g.Expect(report.Verdict).To(Equal(reports.Partial), effect)
		g.Expect(posts(report.Exchanges)).To(HaveEach(MatchRegexp(path)))
	}
}

func TestAnyCheckPassesWhenSelectedAlone(t *testing.T) {
	s := newScripted(t)
	for _, want := range mustRun(t, s.config("all")).Checks {
		config := s.config("all")
		config.Only = []string{want.ID}
		NewWithT(t).Expect(idsWith(mustRun(t, config), want.Status)).To(ContainElement(want.ID))
	}
}

func TestRetryAfterIsHonouredWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s, began := NewWithT(t), newScripted(t), time.Now()
		date := began.Add(30 * time.Second).UTC().Format(http.TimeFormat)
		s.RegisterResponder(http.MethodGet, scriptedURL+"/tools", throttle("7").Then(throttle(date)).Then(s.serve))
		report := mustRun(t, s.config("all"))
		g.Expect(report.Verdict).To(Equal(reports.Pass))
		g.Expect(idsWith(report, reports.Passed)).To(ContainElements("ratelimit.envelope", "ratelimit.retry-after-format"))
		g.Expect(time.Since(began)).To(BeNumerically("~", 30*time.Second, time.Second))

		s.RegisterResponder(http.MethodPost, scriptedURL+"/tools/calculator", throttle("3600"))
		report = mustRun(t, s.config("all"))
		g.Expect(report.Verdict).To(Equal(reports.Incomplete))
		g.Expect(report.Stopped).To(ContainSubstring("--retry-budget"))
		g.Expect(time.Since(began)).To(BeNumerically("~", 30*time.Second, time.Second))
	})
}

func TestRateSpacesTheRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := newScripted(t).config("all")
		config.Rate = 4
		var starts []float64
		for _, x := range mustRun(t, config).Exchanges {
			starts = append(starts, x.StartMS)
		}
		slices.Sort(starts)
		for i := range starts {
			NewWithT(t).Expect(starts[i]).To(BeNumerically("~", 250*i, 1))
		}
	})
}

func TestWaitOutlastsAStartingServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s, began := NewWithT(t), newScripted(t), time.Now()
		s.answerAll(func(r *http.Request) (*http.Response, error) {
			switch elapsed := time.Since(began); {
			case elapsed < 5*time.Second:
				return nil, syscall.ECONNREFUSED
			case elapsed < 10*time.Second:
				return httpmock.NewStringResponse(http.StatusBadGateway, "<html>"), nil
			}
			return s.serve(r)
		})
		config := s.config("all")
		config.Wait = 2 * time.Second
		_, err := Run(t.Context(), config)
		g.Expect(err).To(MatchError(ContainSubstring("no server answers")))
		config.Wait = time.Minute
		g.Expect(mustRun(t, config).Verdict).To(Equal(reports.Pass))
	})
}

func TestAServerThatDiesAtAnyPointIsNeverFailed(t *testing.T) {
	g := NewWithT(t)
	total := mustRun(t, newScripted(t).config("all")).Summary.Requests
	for name, dead := range map[string]httpmock.Responder{
		"refused": httpmock.NewErrorResponder(errors.New("connection refused")),
		"proxied": httpmock.NewStringResponder(http.StatusBadGateway, "<html>"),
	} {
		for survives := 9; survives < total-4; survives += 5 {
			s := newScripted(t)
			var served atomic.Int64
			s.answerAll(func(r *http.Request) (*http.Response, error) {
				if served.Add(1) > int64(survives) {
					return dead(r)
				}
				return s.serve(r)
			})
			report := mustRun(t, s.config("all"))
			if slices.ContainsFunc(report.Exchanges, func(x reports.Exchange) bool { return x.Step == "coming back" && x.Trouble != nil }) {
				continue // To die just as a client leaves is a fault.
			}
			g.Expect(append(idsWith(report, reports.Failed), idsWith(report, reports.Warned)...)).To(BeEmpty(), "%s after %d", name, survives)
			g.Expect(report.Verdict).To(Equal(reports.Incomplete))
			g.Expect(report.Stopped).To(ContainSubstring("stopped answering"))
		}
	}
}

func TestRejudgeBelievesOnlyTheEvidence(t *testing.T) {
	g, s := NewWithT(t), newScripted(t)
	s.RegisterResponder(http.MethodPost, scriptedURL+"/tools/calculator", httpmock.NewJsonResponderOrPanic(http.StatusOK, map[string]int{"result": 5}))
	report := mustRun(t, s.config("all"))
	for i := range report.Checks {
		report.Checks[i].Status = reports.Passed
	}
	again, err := Rejudge(report)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(idsWith(again, reports.Failed)).To(ConsistOf("tools.call.calculator"))

	report.Exchanges = slices.DeleteFunc(report.Exchanges, func(x reports.Exchange) bool { return strings.Contains(x.Request.URL, "/calculator") })
	_, err = Rejudge(report)
	g.Expect(err).To(MatchError(ContainSubstring("removed or reordered")))
	for i := range report.Exchanges {
		report.Exchanges[i].ID = i + 1
	}
	again, err = Rejudge(report)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Verdict).To(Equal(reports.Incomplete))
	g.Expect(idsWith(again, reports.NotRun)).To(ContainElement("tools.call.calculator"))
}

func TestAServerThatDoesOneThingAtATimePasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, worker := newScripted(t), make(chan struct{}, 1)
		s.answerAll(func(r *http.Request) (*http.Response, error) {
			worker <- struct{}{}
			defer func() { <-worker }()
			time.Sleep(15 * time.Second)
			return s.serve(r)
		})
		config := s.config("all")
		config.Timeout = 20 * time.Second
		report := mustRun(t, config)
		NewWithT(t).Expect(report.Verdict).To(Equal(reports.Pass))
		NewWithT(t).Expect(report.Exchanges).To(HaveEach(HaveField("Superseded", false)))
	})
}

func TestATokenThatExpiresStopsTheRun(t *testing.T) {
	g, s := NewWithT(t), newScripted(t)
	var served atomic.Int64
	s.answerAll(func(r *http.Request) (*http.Response, error) {
		if served.Add(1) > 30 {
			return httpmock.NewStringResponse(http.StatusUnauthorized, "expired"), nil
		}
		return s.serve(r)
	})
	config := s.config("all")
	config.Token = "short-lived-token"
	report := mustRun(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Stopped).To(ContainSubstring("stopped accepting the credentials"))
}

func TestAnIDTooLongForAURLIsNotAddressed(t *testing.T) {
	g, s := NewWithT(t), newScripted(t)
	s.RegisterResponder(http.MethodGet, scriptedURL+"/resources", httpmock.NewJsonResponderOrPanic(http.StatusOK, map[string]any{
		"resources": []any{map[string]string{"uri": strings.Repeat("é", 1<<20), "description": "Long"}},
	}))
	report := mustRun(t, s.config("none"))
	g.Expect(idsWith(report, reports.NotRun)).To(ContainElement("resources.read.answers"))
	for _, x := range report.Exchanges {
		g.Expect(len(x.Curl)).To(BeNumerically("<", 1000))
	}
}

func TestRejudgeNoticesSettingsThatHideEvidence(t *testing.T) {
	g := NewWithT(t)
	report := mustRun(t, Config{Handler: newMock(t, mockserver.Options{Faults: []string{"auth-any-token"}}), Allow: everything, Token: "let-me-in"})
	g.Expect(report.Verdict).To(Equal(reports.Fail))
	report.Settings.Plan = bytes.Replace(report.Settings.Plan, []byte(`"credentials":true,`), nil, 1)
	again, err := Rejudge(report)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Stopped).To(ContainSubstring("do not account for"))

	for i := range report.Exchanges {
		report.Exchanges[i].Superseded = report.Exchanges[i].Endpoint == "GET /status"
	}
	again, err = Rejudge(report)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(idsWith(again, reports.NotRun)).To(ContainElement("server.status.answers"))
}
