package suite_test

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

var (
	rpcServeStdio = flag.String("serve-stdio", "", "be the stdio mock with this fault, or with none")
	rpcAllStdio   = flag.Bool("all-stdio", false, "run every JSON-RPC fault over stdio too, at seven processes each")
)

const (
	rpcNoFault = "none"
	rpcToken   = "matrix-token"

	rpcHTTPTheme, rpcAuthTheme, rpcStdioTheme = "HTTP", "Authorization", "Standard input and output"
)

func rpcFaults() []mockserver.Fault {
	return slices.DeleteFunc(mockserver.Faults(), func(fault mockserver.Fault) bool { return fault.Protocol != string(reports.Context) })
}

func rpcMock(t *testing.T, fault, token string) *mockserver.Server {
	options := mockserver.Options{Instant: true, Token: token}
	if fault != rpcNoFault {
		options.Faults = []string{fault}
	}
	mock, err := mockserver.New(options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(mock.Close)
	return mock
}

func rpcOverHTTP(t *testing.T, fault, token string) suite.Config {
	if strings.HasPrefix(fault, "rpc-oauth-") {
		return withOAuth(t, fault)
	}
	return suite.Config{Handler: rpcMock(t, fault, token), URL: "/mcp", Token: token}
}

// rpcOverStdio has the suite start this test program as its server.
func rpcOverStdio(t *testing.T, fault string) suite.Config {
	program, err := os.Executable()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	config := suite.Config{Stdio: `"` + program + `" -test.run=TestJSONRPCMockPassesStrictly -serve-stdio=` + fault}
	if *rpcAllStdio {
		config.Timeout = 5 * time.Second // Over stdio, a lost answer shows only as a time-out.
	}
	return config
}

func rpcAllowingAll(config suite.Config) suite.Config {
	config.Protocol, config.Allow = reports.Context, []string{"all"}
	config.Tools = map[string]map[string]any{"calculator": {"expression": "6 * 7"}, "gpt-4": {"prompt": "Hello", "max_tokens": 3}}
	return config
}

// rpcJudge runs the suite, and shows that its report is judged alike from the file.
func rpcJudge(t *testing.T, config suite.Config) *reports.Report {
	g := NewWithT(t)
	report, err := suite.Run(t.Context(), rpcAllowingAll(config))
	g.Expect(err).NotTo(HaveOccurred())

	file, err := json.Marshal(report)
	g.Expect(err).NotTo(HaveOccurred())
	var stored reports.Report
	g.Expect(json.Unmarshal(file, &stored)).To(Succeed())
	again, err := suite.Rejudge(&stored)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Checks).To(HaveLen(len(report.Checks)))
	for i, check := range report.Checks {
		g.Expect(again.Checks[i].Status).To(Equal(check.Status), "%s, judged again: %s", check.ID, again.Checks[i].Message)
	}
	g.Expect(again.Verdict).To(Equal(report.Verdict))
	return report
}

// rpcOutcome gives the ids of the broken checks, and an account of all that did not pass or apply.
func rpcOutcome(report *reports.Report) (broken []string, account string) {
	lines := []string{report.Stopped}
	for _, check := range report.Checks {
		if check.Broken() {
			broken = append(broken, check.ID)
		}
		if check.Broken() || check.Status == reports.NotRun && check.BlockedBy == "" {
			lines = append(lines, string(check.Status)+" "+check.ID+": "+check.Message)
		}
	}
	return broken, strings.Join(lines, "\n")
}

func TestJSONRPCMockPassesStrictly(t *testing.T) {
	if *rpcServeStdio != "" {
		NewWithT(t).Expect(rpcMock(t, *rpcServeStdio, rpcToken).ServeStdio(t.Context(), os.Stdin, os.Stdout)).To(Succeed())
		os.Exit(0) // Before the test's own report reaches standard output.
	}
	inSession := rpcOverHTTP(t, rpcNoFault, rpcToken)
	inSession.URL = "/_mock/s/named/mcp"
	for name, config := range map[string]suite.Config{
		"HTTP":               rpcOverHTTP(t, rpcNoFault, ""),
		"HTTP with a token":  rpcOverHTTP(t, rpcNoFault, rpcToken),
		"in a named session": inSession,
		"stdio":              rpcOverStdio(t, rpcNoFault),
	} {
		t.Run(name, func(t *testing.T) {
			config.Strict = true
			report := rpcJudge(t, config)
			_, account := rpcOutcome(report)
			NewWithT(t).Expect(report.Verdict).To(Equal(reports.Pass), account)
		})
	}
}

func TestJSONRPCMatrix(t *testing.T) {
	verdicts := map[string]reports.Verdict{"legal": reports.Pass, "breaks-should": reports.Pass, "breaks-must": reports.Fail}
	// Some runs wait for a process, so more go at once than t.Parallel would allow.
	var runs sync.WaitGroup
	defer runs.Wait()
	slots := make(chan struct{}, 6)
	run := func(fault mockserver.Fault, transport string, config func(*testing.T) suite.Config) {
		slots <- struct{}{}
		runs.Go(func() {
			defer func() { <-slots }()
			t.Run(fault.Name+"/"+transport, func(t *testing.T) {
				g := NewWithT(t)
				report := rpcJudge(t, config(t))
				broken, account := rpcOutcome(report)
				g.Expect(broken).To(ConsistOf(fault.Trips), account)
				g.Expect(report.Verdict).To(Equal(verdicts[fault.Legality]), account)
				if len(fault.Trips) > 0 && (transport == "HTTP" || fault.Theme == rpcStdioTheme) {
					rpcProveNarrowed(t, fault, config, report)
				}
			})
		})
	}
	// Without -all-stdio, stdio gets its own faults, and those for which its one shared channel matters most.
	sharedChannel := []string{"rpc-answers-twice", "rpc-answers-notifications", "rpc-server-ping", "rpc-no-batches", "rpc-stateless-only", "rpc-handshake-only"}
	for _, fault := range slices.Backward(inMatrix(rpcFaults())) {
		anyTransport := !strings.HasPrefix(fault.Theme, rpcHTTPTheme) && !strings.HasPrefix(fault.Theme, rpcAuthTheme)
		if fault.Theme == rpcStdioTheme || slices.Contains(sharedChannel, fault.Name) || anyTransport && *rpcAllStdio {
			run(fault, "stdio", func(t *testing.T) suite.Config { return rpcOverStdio(t, fault.Name) })
		}
		if fault.Theme != rpcStdioTheme {
			run(fault, "HTTP", func(t *testing.T) suite.Config { return rpcOverHTTP(t, fault.Name, rpcToken) })
		}
	}
}

// rpcJudgedDespite holds faults that block other checks, none of which is left once the user skips what reports them.
var rpcJudgedDespite = strings.Fields("rpc-null-input-schema rpc-image-as-data-url")

// rpcProveNarrowed shows that each check sends what it needs to see the fault, and that skipping it takes nothing from the others.
func rpcProveNarrowed(t *testing.T, fault mockserver.Fault, config func(*testing.T) suite.Config, full *reports.Report) {
	g := NewWithT(t)
	narrowed := func(only, skip []string) *reports.Report {
		c := rpcAllowingAll(config(t))
		c.Only, c.Skip, c.KeepContent = only, skip, true
		return runSuite(t, c)
	}
	for _, id := range fault.Trips {
		broken, account := rpcOutcome(narrowed([]string{id}, nil))
		g.Expect(broken).To(ConsistOf(id), "with --only %s: %s", id, account)
	}
	for i, check := range narrowed(nil, fault.Trips).Checks {
		switch was := full.Checks[i].Status; {
		case slices.Contains(fault.Trips, check.ID):
		case was != reports.NotRun:
			g.Expect(check.Status).To(Equal(was), "with --skip, %s: %s", check.ID, check.Message)
		case slices.Contains(rpcJudgedDespite, fault.Name):
			g.Expect(check.Status).NotTo(Equal(reports.NotRun), "with --skip, %s: %s", check.ID, check.Message)
		}
	}
}

func TestEveryJSONRPCCheckIsTrippedByAFault(t *testing.T) {
	g := NewWithT(t)
	var tripped []string
	for _, fault := range rpcFaults() {
		if !fault.Legal {
			g.Expect(fault.Trips).NotTo(BeEmpty(), fault.Name)
		}
		tripped = append(tripped, fault.Trips...)
	}
	checks := suite.Checks(reports.Context)
	g.Expect(checks).NotTo(BeEmpty())
	g.Expect(slices.DeleteFunc(checks, func(check suite.Check) bool { return slices.Contains(tripped, check.ID) })).To(BeEmpty())
}
