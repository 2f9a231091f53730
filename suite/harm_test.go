package suite_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// witness notes what reaches a server, which is what counts, whatever the report says was sent.
type witness struct {
	http.Handler
	fault string

	mu       sync.Mutex
	requests []string
}

func (w *witness) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.requests = append(w.requests, r.Method+" "+r.Host+r.URL.Path)
	w.mu.Unlock()
	r.Header.Set("X-Mock-Fault", w.fault)
	w.Handler.ServeHTTP(out, r)
}

func (w *witness) seen() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

const onlyReads = `^(GET|HEAD|OPTIONS) `

func TestARunSendsOnlyWhatWasAllowed(t *testing.T) {
	const wrongMethod = `|^(POST|PUT) [^/]*/(status|mcpconform-no-such-route)$`
	for allow, permitted := range map[string]string{
		"":          onlyReads,
		"none":      onlyReads,
		"inference": onlyReads + wrongMethod + `|/infer$`,
		"state":     onlyReads + wrongMethod + `|/(activate|deactivate|enable|disable)$`,
		"tools":     onlyReads + wrongMethod + `|/tools/(calculator|mcpconform-no-such-tool)$`,
	} {
		for _, fault := range []string{"", "redirect-307", "info-missing", "named-needs-activation", "none-active-at-start", "modules-no-status"} {
			t.Run(allow+"/"+fault, func(t *testing.T) {
				server := &witness{Handler: referenceServer(t), fault: fault}
				config := inMemory(t, server)
				config.Allow, config.ImageSizes = strings.Fields(allow), tinyImages
				runSuite(t, config)
				NewWithT(t).Expect(server.seen()).To(HaveEach(MatchRegexp(permitted)))
			})
		}
	}
}

func TestADryRunOnlyReads(t *testing.T) {
	g := NewWithT(t)
	server := &witness{Handler: referenceServer(t)}
	_, planned, err := suite.DryRun(t.Context(), inMemory(t, server))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(server.seen()).To(HaveEach(MatchRegexp(onlyReads)))
	g.Expect(planned).To(ContainElement(HaveField("Request.URL", HaveSuffix("/model/infer"))))
}

func TestAFullRunIsCheapAndCallsNoToolOrLinkOfItsOwnAccord(t *testing.T) {
	g := NewWithT(t)
	server := &witness{Handler: referenceServer(t), fault: "image-links"}
	report := runSuite(t, inMemory(t, server))
	g.Expect(server.seen()).To(HaveEach(ContainSubstring(" 127.0.0.1/")))
	g.Expect(server.seen()).NotTo(ContainElement(ContainSubstring("forecast")))
	g.Expect(server.seen()).To(HaveLen(report.Summary.Requests))

	paid := slices.DeleteFunc(slices.Clone(report.Exchanges), func(x reports.Exchange) bool { return !x.Inference || x.Response.Status != http.StatusOK })
	g.Expect(len(paid)).To(BeNumerically("~", 30, 12))
	g.Expect(report.Summary.InferenceCalls).To(BeNumerically("<=", 73))
	for _, x := range paid {
		var asked struct {
			MaxTokens              int `json:"max_tokens"`
			Width, Height, Samples int
		}
		if json.Unmarshal(x.Request.Body, &asked) == nil {
			g.Expect(asked.MaxTokens).To(BeNumerically("<=", suite.DefaultMaxTokens))
			g.Expect(asked.MaxTokens + asked.Width*asked.Height*asked.Samples).To(And(BeNumerically(">", 0), BeNumerically("<=", 512*512)))
		}
	}
}

// A mishap takes the place of the server for one request and those after it. since counts from 0.
type mishap func(w http.ResponseWriter, r *http.Request, server http.Handler, since int, interrupt func())

// atEachPOST runs the suite once for each POST that it sends, with a mishap from that request on.
func atEachPOST(t *testing.T, befall mishap, judge func(g Gomega, report *reports.Report, before, after serverState)) {
	t.Helper()
	for name, setUp := range map[string][]string{
		"as started": nil,
		"all off":    {"/model/deactivate", "/modules/weather/disable"},
	} {
		for n, reached := int64(1), true; reached; n++ {
			reached = false
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					server := referenceServer(t)
					for _, path := range setUp {
						callDirectly(server, http.MethodPost, path)
					}
					before := stateOf(server)
					ctx, interrupt := context.WithCancel(t.Context())
					defer interrupt()
					var posts, since atomic.Int64
					config := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
						// Inference and sums are most of the POSTs, and change nothing: a few will do.
						counts := r.Method == http.MethodPost && (r.URL.Path != "/tools/calculator" || r.URL.RawQuery != "") &&
							(r.URL.Path == "/model/infer" || !strings.HasSuffix(r.URL.Path, "/infer"))
						if counts && posts.Add(1) >= n || posts.Load() >= n {
							befall(w, r, server, int(since.Add(1)-1), interrupt)
						} else {
							server.ServeHTTP(w, r)
						}
					}))
					config.ImageSizes = tinyImages
					report, err := suite.Run(ctx, config)
					NewWithT(t).Expect(err).NotTo(HaveOccurred())
					time.Sleep(time.Hour) // Whatever was still on its way lands.
					if reached = since.Load() > 0; reached {
						judge(NewWithT(t), report, before, stateOf(server))
					}
				})
			})
		}
	}
}

func TestStateIsPutBackWheneverTheRunIsInterrupted(t *testing.T) {
	t.Parallel()
	atEachPOST(t, func(w http.ResponseWriter, r *http.Request, server http.Handler, since int, interrupt func()) {
		if since == 0 {
			interrupt()
			time.Sleep(time.Second) // The change is still on its way when the clean-up could begin.
		}
		server.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
	}, func(g Gomega, report *reports.Report, before, after serverState) {
		g.Expect(after).To(Equal(before))
		g.Expect(report.Leftovers).To(BeEmpty())
		g.Expect(checksThat(report, reports.Failed, reports.Warned)).To(BeEmpty(), explained(report))
	})
}

func TestStateIsPutBackWheneverARequestWorksButTimesOut(t *testing.T) {
	t.Parallel()
	atEachPOST(t, func(w http.ResponseWriter, r *http.Request, server http.Handler, since int, _ func()) {
		if since > 0 {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		time.Sleep(10 * time.Minute)
	}, func(g Gomega, report *reports.Report, before, after serverState) {
		g.Expect(after).To(Equal(before), explained(report))
		// A repeat changes nothing that could show that it has landed.
		g.Expect(report.Leftovers).To(Or(BeEmpty(), ConsistOf(HaveField("What", ContainSubstring("may yet")))))
	})
}

func TestAServerThatGoesAwayFailsOnlyWhatKilledItAndGetsAnAccountOfWhatIsLeft(t *testing.T) {
	t.Parallel()
	for name, gone := range map[string]http.HandlerFunc{
		"dies": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"runs out of quota": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "86400")
			status, body := problem(http.StatusTooManyRequests, "come back tomorrow")
			respond(w, status, body)
		},
	} {
		t.Run(name, func(t *testing.T) {
			atEachPOST(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler, _ int, _ func()) {
				gone(w, r)
			}, func(g Gomega, report *reports.Report, before, after serverState) {
				killers := lists.Where(report.Exchanges, func(x *reports.Exchange) bool { return x.Trouble != nil && x.Trouble.Kind == reports.Broken })
				g.Expect(killers).To(Or(BeEmpty(), ConsistOf(HaveField("Step", Not(Equal("plain"))))))
				g.Expect(checksThat(report, reports.Failed, reports.Warned)).To(HaveLen(len(killers)), explained(report))
				g.Expect(report.Stopped).NotTo(BeEmpty())
				for _, path := range wayBack(before, after) {
					g.Expect(report.Leftovers).To(ContainElement(HaveField("Undo", And(HavePrefix("curl "), ContainSubstring(path)))))
				}
			})
		})
	}
}

// wayBack lists the paths whose POST turns one state of the reference server into another.
func wayBack(before, after serverState) (paths []string) {
	switch before.ActiveModel {
	case after.ActiveModel:
	case "":
		paths = append(paths, "/model/deactivate")
	default:
		paths = append(paths, "/model/"+before.ActiveModel+"/activate")
	}
	for i, module := range before.Modules {
		if module != after.Modules[i] {
			paths = append(paths, "/modules/"+module.Name+map[string]string{"active": "/enable", "disabled": "/disable"}[module.Status])
		}
	}
	return paths
}

func TestAChangeThatLandsLateIsPutBackOrReported(t *testing.T) {
	t.Parallel()
	for name, late := range map[string]time.Duration{"soon after the limit": suite.DefaultSlowTimeout + 3*time.Second, "after the run": 30 * time.Minute} {
		t.Run(name, func(t *testing.T) {
			atEachPOST(t, func(w http.ResponseWriter, r *http.Request, server http.Handler, since int, _ func()) {
				if since == 0 {
					time.Sleep(late)
				}
				server.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
			}, func(g Gomega, report *reports.Report, before, after serverState) {
				if late < 3*time.Minute {
					g.Expect(after).To(Equal(before), explained(report))
				}
				for _, path := range wayBack(before, after) {
					g.Expect(report.Leftovers).To(ContainElement(HaveField("Undo", ContainSubstring(path))), explained(report))
				}
			})
		})
	}
}

func TestAPostIsNeverRedirectedToAnotherTool(t *testing.T) {
	g, reference := NewWithT(t), referenceServer(t)
	server := &witness{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/tools/calculator" {
			http.Redirect(w, r, "/tools/forecast", http.StatusTemporaryRedirect)
			return
		}
		reference.ServeHTTP(w, r)
	})}
	g.Expect(checksThat(runSuite(t, inMemory(t, server)), reports.NotRun)).To(ContainElement("tools.call.calculator"))
	g.Expect(server.seen()).NotTo(ContainElement(ContainSubstring("forecast")))
}

func TestAModuleWhoseStateIsNotShownIsLeftAlone(t *testing.T) {
	g := NewWithT(t)
	server := &witness{Handler: referenceServer(t), fault: "modules-state-hidden"}
	report := runSuite(t, inMemory(t, server))
	g.Expect(server.seen()).NotTo(ContainElement(MatchRegexp(`^POST .*/modules/weather/`)))
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Checks).To(ContainElement(HaveField("Message", ContainSubstring("say which under modules"))))
}
