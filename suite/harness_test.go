package suite_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// pipes is a network in memory. Inside synctest.Test, a stall or a time-out on it takes no real time.
type pipes struct {
	accepted chan net.Conn
	closed   chan struct{}
}

func (p pipes) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }

func (p pipes) Close() error {
	close(p.closed)
	return nil
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.accepted <- server:
		return client, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// inMemory serves a handler for the rest of the test, and returns the configuration of a full run on it.
func inMemory(t *testing.T, handler http.Handler) suite.Config {
	t.Helper()
	network := pipes{make(chan net.Conn), make(chan struct{})}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(network) }()
	transport := &http.Transport{DialContext: network.dial, DisableCompression: true, MaxIdleConnsPerHost: suite.DefaultConcurrency}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		_ = server.Close()
		// net/http lingers after a request with Expect, and a bubble, whose clock starts in 2000, has to outlast that.
		if time.Now().Year() == 2000 {
			time.Sleep(time.Second)
		}
	})
	return suite.Config{URL: "http://127.0.0.1", Transport: transport, Allow: []string{"all"}}
}

// tinyImages spares the time that painting takes, in tests that are not about pictures.
var tinyImages = []string{"24x16", "16x16"}

func referenceServer(t *testing.T) *mockserver.Server {
	t.Helper()
	server, err := mockserver.New(mockserver.Options{Instant: true})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	return server
}

func runSuite(t *testing.T, config suite.Config) *reports.Report {
	t.Helper()
	report, err := suite.Run(t.Context(), config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

// checksThat returns the sorted ids of the checks with one of the statuses.
func checksThat(report *reports.Report, statuses ...reports.Status) []string {
	ids := []string{}
	for _, check := range report.Checks {
		if slices.Contains(statuses, check.Status) {
			ids = append(ids, check.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// explained puts what went wrong in a run into a failure's message.
func explained(report *reports.Report) string {
	lines := []string{"verdict " + string(report.Verdict) + " " + report.Stopped}
	for _, check := range report.Checks {
		if check.Broken() || check.Status == reports.NotRun && check.BlockedBy == "" && report.Stopped == "" {
			lines = append(lines, string(check.Status)+" "+check.ID+": "+check.Message)
		}
	}
	for _, leftover := range report.Leftovers {
		lines = append(lines, "left over: "+leftover.What)
	}
	return strings.Join(lines, "\n")
}

func callDirectly(handler http.Handler, method, path string) []byte {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(method, path, nil))
	return answer.Body.Bytes()
}

// serverState is what a run has to put back.
type serverState struct {
	ActiveModel string
	Modules     []struct{ Name, Status string }
}

func stateOf(handler http.Handler) (state serverState) {
	for _, path := range []string{"/status", "/modules"} {
		if err := json.Unmarshal(callDirectly(handler, http.MethodGet, path), &state); err != nil {
			panic(err)
		}
	}
	return state
}

// buildCommand builds the binary, for what only a process shows: signals, exit codes and memory.
func buildCommand(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "mcpconform")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../cmd/mcpconform").CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	return binary
}

func expectRestoredOrReported(g Gomega, report *reports.Report, before, after serverState) {
	if len(report.Leftovers) == 0 {
		g.Expect(after).To(Equal(before), "the state was left changed, and the report does not say so")
	} else {
		g.Expect(report.Verdict.ExitCode()).NotTo(BeZero())
	}
}

// expectSameOffline stores a report and judges its evidence again, as verify does.
func expectSameOffline(g Gomega, report *reports.Report) {
	var file bytes.Buffer
	g.Expect(report.WriteJSON(&file)).To(Succeed())
	stored, err := reports.Parse(file.Bytes())
	g.Expect(err).NotTo(HaveOccurred())
	verification, err := reports.Verify(stored, stored.Claims(), suite.Rejudge)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(verification.Differences).To(BeEmpty())
}
