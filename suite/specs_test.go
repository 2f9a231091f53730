package suite_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// Ginkgo runs once in a process and filters are flags, so a user's tests run as children of this binary.
const childVariable = "SUITE_TEST_CHILD"

type childConfig struct {
	URL               string
	Allow, Only, Skip []string
}

func configOfChild(t *testing.T) suite.Config {
	var given childConfig
	if json.Unmarshal([]byte(os.Getenv(childVariable)), &given) != nil {
		t.Skip("other tests run this one as a child")
	}
	return suite.Config{URL: given.URL, Allow: given.Allow, Only: given.Only, Skip: given.Skip, ImageSizes: tinyImages}
}

func TestChildSpecs(t *testing.T) {
	config := configOfChild(t)
	ginkgo.Describe("Staging", ginkgo.Label("outer"), func() {
		suite.Describe(reports.Control, func() suite.Config { return config })
		ginkgo.It("has a spec of its own", ginkgo.Label("own"), func() {})
	})
	ginkgo.RunSpecs(t, "Shop", ginkgo.Label("nightly"))
}

func TestChildSubtests(t *testing.T) {
	report := suite.Test(t, configOfChild(t))
	expectSameOffline(NewWithT(t), report)
	t.Logf("verdict %s, judged %v", report.Verdict, checksThat(report, reports.Passed, reports.Warned, reports.Failed))
}

// countingServer is the mock, with a list of the requests that it got.
type countingServer struct {
	*mockserver.Server
	config childConfig
	// after is called once the mock has handled a request.
	after atomic.Pointer[func(*http.Request)]

	mu       sync.Mutex
	requests []string
}

func newCountingServer(t *testing.T, faults ...string) *countingServer {
	mock, err := mockserver.New(mockserver.Options{Instant: true, Faults: faults})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(mock.Close)
	s := &countingServer{Server: mock}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		mock.ServeHTTP(w, r)
		if after := s.after.Load(); after != nil {
			(*after)(r)
		}
	}))
	t.Cleanup(listening.Close)
	s.config = childConfig{URL: listening.URL, Allow: []string{"all"}}
	return s
}

// take returns the requests since it was last called.
func (s *countingServer) take() (requests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	slices.Sort(requests)
	return requests
}

// sentBy returns the requests of a plain run with these checks alone.
func (s *countingServer) sentBy(t *testing.T, only ...string) []string {
	runSuite(t, suite.Config{URL: s.config.URL, Protocol: reports.Control, Allow: s.config.Allow, Only: only, ImageSizes: tinyImages})
	return s.take()
}

func (s *countingServer) child(ctx context.Context, program string, args ...string) *exec.Cmd {
	config, _ := json.Marshal(s.config)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), childVariable+"="+string(config))
	return cmd
}

// runSpecs returns the specs that were not filtered out, and whether the suite passed.
func (s *countingServer) runSpecs(t *testing.T, flags ...string) (specs types.SpecReports, passed bool) {
	path := filepath.Join(t.TempDir(), "report.json")
	output, failure := s.child(t.Context(), os.Args[0], append(flags, "-test.run=^TestChildSpecs$", "-ginkgo.json-report="+path)...).CombinedOutput()
	data, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	var suites []types.Report
	NewWithT(t).Expect(json.Unmarshal(data, &suites)).To(Succeed())
	return slices.DeleteFunc(suites[0].SpecReports.WithLeafNodeType(types.NodeTypeIt), func(spec types.SpecReport) bool { return spec.NumAttempts == 0 }), failure == nil
}

func failures(specs types.SpecReports) (texts []string) {
	for _, spec := range specs.WithState(types.SpecStateFailureStates) {
		texts = append(texts, spec.LeafNodeText+"\n"+spec.Failure.Message)
	}
	return texts
}

var (
	aPost      = HavePrefix("POST ")
	inference  = MatchRegexp(`^POST .*/infer$`)
	aToolCall  = HavePrefix("POST /tools/")
	activation = HaveSuffix("/activate")
)

func TestDescribeNestsAndLabelsASpecForEachCheck(t *testing.T) {
	g, server := NewWithT(t), newCountingServer(t, "stream-error-only")
	specs, passed := server.runSpecs(t, "-ginkgo.label-filter=!own", "-ginkgo.randomize-all")
	g.Expect(passed).To(BeFalse())
	g.Expect(failures(specs)).To(ConsistOf(And(HavePrefix("inference.stream.no-error"), ContainSubstring("curl "))))
	checks := suite.Checks(reports.Control)
	g.Expect(specs).To(HaveLen(len(checks) + 1))
	effects := map[string][]string{"": {"read"}, "inference": {"inference"}, "state": {"state"}, "inference,state": {"inference", "state"}, "tools": {"calls-tools"}}
	for i, check := range checks {
		g.Expect(specs[i].LeafNodeText).To(HavePrefix(check.ID + ": "))
		g.Expect(specs[i].ContainerHierarchyTexts).To(Equal([]string{"Staging", reports.Control.Title(), check.Section}))
		g.Expect(specs[i].LeafNodeLabels).To(ConsistOf(append([]string{string(check.Level), check.Profile}, effects[check.Allow]...)))
	}
	g.Expect(server.take()).To(Equal(newCountingServer(t, "stream-error-only").sentBy(t)))
}

func TestGinkgoFiltersDecideWhatIsSent(t *testing.T) {
	health := Equal(newCountingServer(t).sentBy(t, "health"))
	for flags, sent := range map[string]OmegaMatcher{
		"label-filter=read":                          Not(ContainElement(aPost)),
		"label-filter=!inference":                    And(Not(ContainElement(inference)), ContainElement(activation), ContainElement(aToolCall)),
		"label-filter=nightly&&outer&&!calls-tools":  And(ContainElement(inference), Not(ContainElement(aToolCall))),
		"label-filter=own":                           BeEmpty(),
		"label-filter=read focus=json.body":          Not(ContainElement(aPost)),
		"focus=json.body":                            ContainElement(inference),
		`focus=\shealth\.`:                           health,
		`focus=^Shop\sStaging\sModel.*ing\shealth\.`: health,
		`focus=\s(health|tools)\. skip=\stools\.`:    health,
		`focus-file=specs_test.go focus=\shealth\.`:  health,
		"focus-file=other_test.go":                   BeEmpty(),
		`skip-file=specs_test.go label-filter=must`:  BeEmpty(),
	} {
		t.Run(flags, func(t *testing.T) {
			g, server := NewWithT(t), newCountingServer(t)
			specs, passed := server.runSpecs(t, strings.Fields("-ginkgo."+strings.ReplaceAll(flags, " ", " -ginkgo."))...)
			g.Expect(passed).To(BeTrue(), "%s", failures(specs))
			g.Expect(server.take()).To(sent)
			for _, spec := range specs {
				g.Expect(spec.Failure.Message).NotTo(ContainSubstring("left out by"), "Ginkgo selected %s", spec.LeafNodeText)
			}
		})
	}
}

func TestFocusFailuresSendsOnlyWhatTheFailuresNeed(t *testing.T) {
	g, server := NewWithT(t), newCountingServer(t, "stream-error-only")
	recordFailures := func() (flag string) {
		path := filepath.Join(t.TempDir(), "failures.json")
		g.Expect(server.child(t.Context(), os.Args[0], "-test.run=^TestChildSpecs$", "-ginkgo.json-report="+path).Run()).NotTo(Succeed())
		server.take()
		return "-ginkgo.focus-failures=" + path
	}
	rerun := recordFailures()
	specs, _ := server.runSpecs(t, rerun)
	g.Expect(failures(specs)).To(ConsistOf(HavePrefix("inference.stream.no-error")))
	g.Expect(server.take()).To(Equal(server.sentBy(t, "inference.stream.no-error")))

	// A check that cannot run this time has not been fixed.
	server.config.Allow = nil
	specs, _ = server.runSpecs(t, rerun)
	g.Expect(failures(specs)).To(ConsistOf(ContainSubstring("needs --allow")))

	server = newCountingServer(t)
	server.config.Allow = nil
	rerun, server.config.Allow = recordFailures(), []string{"all"}
	specs, passed := server.runSpecs(t, rerun)
	g.Expect(passed).To(BeTrue())
	g.Expect(specs).To(ConsistOf(HaveField("LeafNodeText", "reaches a verdict")))
	g.Expect(server.take()).To(Equal(server.sentBy(t)))
}

func TestFiltersNarrowTheConfigurationsOwnSelection(t *testing.T) {
	g, server := NewWithT(t), newCountingServer(t)
	server.config.Only, server.config.Skip = []string{"health", "tools", "inference"}, []string{"tools"}
	_, passed := server.runSpecs(t, `-ginkgo.focus=\s(health|tools|modules)\.`)
	g.Expect(passed).To(BeTrue())
	g.Expect(server.take()).To(Equal(server.sentBy(t, "health")))
}

func TestAFilteredSuiteThatIsUnfinishedFails(t *testing.T) {
	for _, c := range []struct {
		flag, cause string
		allow, only []string
	}{
		{flag: "label-filter=!own", cause: "needs --allow"},
		{flag: "label-filter=must", cause: "needs --allow"},
		{flag: `focus=\sauth\.`, cause: "incomplete", allow: []string{"all"}},
		{flag: "focus=reaches a verdict", cause: "leave no check"},
		{flag: "label-filter=inference", cause: "leave no check", only: []string{"health"}},
		{flag: `focus=\shealth\.`, cause: "matches no check", only: []string{"health", "helth"}},
	} {
		t.Run(c.flag, func(t *testing.T) {
			g, server := NewWithT(t), newCountingServer(t)
			server.config.Allow, server.config.Only = c.allow, c.only
			specs, passed := server.runSpecs(t, "-ginkgo."+c.flag, "-ginkgo.flake-attempts=2")
			g.Expect(passed).To(BeFalse())
			g.Expect(failures(specs)).To(ConsistOf(ContainSubstring(c.cause)))
		})
	}
}

func TestGinkgoPutsStateBackWhenItIsStopped(t *testing.T) {
	for says, timeout := range map[string]string{"[INTERRUPTED]": "1h", "[TIMEDOUT]": "2s"} {
		t.Run(says, func(t *testing.T) {
			interrupt := timeout == "1h"
			if interrupt && runtime.GOOS == "windows" {
				t.Skip("a process cannot be sent an interrupt")
			}
			g, server, output := NewWithT(t), newCountingServer(t), gbytes.NewBuffer()
			before := stateOf(server)
			// This grace period is too short for any clean-up.
			child := server.child(t.Context(), os.Args[0], "-test.run=^TestChildSpecs$", "-ginkgo.v", "-ginkgo.label-filter=state",
				"-ginkgo.grace-period=1ns", "-ginkgo.timeout="+timeout)
			child.Stdout = output
			var process atomic.Pointer[os.Process]
			var once sync.Once
			// The answer to the first change is held back until Ginkgo has stopped the run.
			server.after.Store(new(func(r *http.Request) {
				if r.Method == http.MethodPost && !reflect.DeepEqual(stateOf(server), before) {
					once.Do(func() {
						if interrupt {
							_ = process.Load().Signal(os.Interrupt)
						}
						select {
						case <-output.Detect("%s", regexp.QuoteMeta(says)):
						case <-r.Context().Done():
						}
					})
				}
			}))
			g.Expect(child.Start()).To(Succeed())
			process.Store(child.Process)
			g.Expect(child.Wait()).NotTo(Succeed())
			g.Expect(string(output.Contents())).To(MatchRegexp("%s|Suite Timeout Elapsed", regexp.QuoteMeta(says)))
			g.Expect(stateOf(server)).To(Equal(before))
		})
	}
}

func TestTheConformancePackageChecksAURL(t *testing.T) {
	g, server := NewWithT(t), newCountingServer(t)
	binary := filepath.Join(t.TempDir(), "conformance.exe")
	output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary, "./conformance").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	var anonymous atomic.Bool
	server.after.Store(new(func(r *http.Request) {
		anonymous.CompareAndSwap(false, r.Header.Get("Authorization") != "Bearer a-long-secret" || r.Header.Get("X-Tenant") != "acme")
	}))
	t.Setenv("MCPCONFORM_TOKEN", "a-long-secret")
	t.Setenv("MCPCONFORM_HEADER_X_TENANT", "acme")
	output, err = server.child(t.Context(), binary, "-test.count=2", `-ginkgo.focus=\smodules\.`, "-url", server.config.URL, "-allow", "state").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(anonymous.Load()).To(BeFalse())
	g.Expect(server.take()).To(And(ContainElement(HaveSuffix("/disable")), Not(ContainElement(inference))))

	for says, args := range map[string][]string{
		"nothing to check": {"-url", ""},
		"give the target":  {server.config.URL},
		"no specs ran":     {"-ginkgo.label-filter=mst", "-protocol", "control"},
		"needs --allow":    {"-url", server.config.URL},
	} {
		output, err = server.child(t.Context(), binary, args...).CombinedOutput()
		g.Expect(err).To(HaveOccurred(), says)
		g.Expect(string(output)).To(ContainSubstring(says))
	}
}

func TestParallelGinkgoProbesOnce(t *testing.T) {
	g, server := NewWithT(t), newCountingServer(t)
	// The command takes a compiled suite only by this ending.
	g.Expect(os.Args[0]).To(MatchRegexp(`\.test(\.exe)?$`))
	output, err := server.child(t.Context(), "go", "tool", "ginkgo", "--procs=3", "--randomize-all", "--label-filter=nightly",
		`--focus=\shealth\.|its own`, os.Args[0], "--", "-test.run=^TestChildSpecs$").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(server.take()).To(Equal(server.sentBy(t, "health")))
}

func TestRunAndSkipDecideWhatSubtestsSend(t *testing.T) {
	for _, c := range []struct {
		run, skip, fault, says string
		passes                 bool
		sent                   OmegaMatcher
	}{
		{says: "verdict pass", passes: true, sent: Equal(newCountingServer(t).sentBy(t))},
		{run: "/^server.info.answers$", says: "verdict partial, judged [server.info.answers]", passes: true, sent: Not(ContainElement(aPost))},
		{run: "/^json.body$", says: "judged [json.body]", passes: true, sent: ContainElement(inference)},
		{skip: "/inference", says: "verdict partial", passes: true, sent: And(Not(ContainElement(inference)), ContainElement(activation))},
		{run: "/^inference.stream", fault: "stream-error-only", says: "--- FAIL: TestChildSubtests/inference.stream.no-error", sent: Not(ContainElement(aToolCall))},
		{run: "/^auth", says: "incomplete", sent: Not(BeEmpty())},
		{run: "/no-such-check", says: "leave no check", sent: Not(ContainElement(aPost))},
	} {
		t.Run(c.run+" "+c.skip, func(t *testing.T) {
			g, server := NewWithT(t), newCountingServer(t, strings.Fields(c.fault)...)
			output, err := server.child(t.Context(), os.Args[0], "-test.v", "-test.run=^TestChildSubtests$"+c.run, "-test.skip="+c.skip).CombinedOutput()
			g.Expect(err == nil).To(Equal(c.passes), "%s", output)
			g.Expect(string(output)).To(ContainSubstring(c.says))
			g.Expect(server.take()).To(c.sent)
		})
	}
}

// Filters become Only and Skip, where an id also stands for the ids that begin with it.
func TestAnIDSelectsOneCheck(t *testing.T) {
	for _, protocol := range []reports.Protocol{reports.Control, reports.Context} {
		for _, check := range suite.Checks(protocol) {
			others := slices.DeleteFunc(suite.Checks(protocol), func(c suite.Check) bool { return !c.Matches(check.ID) })
			NewWithT(t).Expect(others).To(HaveLen(1), check.ID)
		}
	}
}
