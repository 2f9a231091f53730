//go:build unix

package checks

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// The test binary is the stdio server when this variable names a behaviour.
const behaviourVariable = "MCPCONFORM_TEST_STDIO"

func TestMain(m *testing.M) {
	behaviour := os.Getenv(behaviourVariable)
	if behaviour == "" {
		os.Exit(m.Run())
	}
	server := newPlainServer()
	longest := cmp.Or(map[string]int{"short-lines": bufio.MaxScanTokenSize}[behaviour], 1<<20)
	server.serveLines(longest, func(r incoming) bool { return misbehave(server, behaviour, r) })
}

func misbehave(server *plainServer, behaviour string, r incoming) (handled bool) {
	switch behaviour + " on " + r.Method {
	case "banner on initialize":
		fmt.Print("\nlistening \x1b[31mnow\n")
	case "crash on mcpconform/unknown", "older-crash on server/discover":
		fmt.Fprintln(os.Stderr, "panic: no such method")
		os.Exit(7)
	case "long-line on tools/call":
		fmt.Print(strings.Repeat("x", 16<<20+1))
	case "flood on tools/call":
		for {
			fmt.Println(strings.Repeat("x", 1<<20))
		}
	case "chatty on notifications/initialized":
		fmt.Println(`{"jsonrpc":"2.0","id":null,"result":{}}`)
	case "twice on tools/list":
		fmt.Printf("%s\n", server.respond(r))
	case "misnumber on tools/call":
		r.ID = []byte(`"other"`)
		fmt.Printf("%s\r\n", server.respond(r))
		return true
	case "null-id on tools/list":
		r.ID = []byte("null")
		fmt.Printf("%s\n", server.respond(r))
		return true
	case "deep on tools/list":
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{"tools":%s%s}}`+"\n", r.ID, strings.Repeat("[", 5000), strings.Repeat("]", 5000))
		return true
	case "mute on server/discover":
		return true
	}
	return false
}

func startStdio(t *testing.T, command string, o setup) (*engine.Run, error) {
	t.Helper()
	pipes := stdio.New(command, o.Secrets)
	o.Plan.Stdio = true
	started, err := o.start(t.Context(), pipes)
	NewWithT(t).Expect(pipes.Close()).To(Succeed())
	return started, err
}

func serverCommand(behaviour string) string {
	return "GORACE=atexit_sleep_ms=0 " + behaviourVariable + "=" + behaviour + " " + web.Quote(os.Args[0])
}

func checkStdio(t *testing.T, command string) *reports.Report {
	t.Helper()
	started, err := startStdio(t, command, options())
	report := reportOf(t, started, err)
	running := map[string]bool{}
	for _, x := range report.Exchanges {
		process, _, _ := strings.Cut(x.Step, " ")
		running[process] = !strings.HasSuffix(x.Step, "close stdin")
	}
	NewWithT(t).Expect(running).To(HaveEach(BeFalse()), "each conversation ends its own process")
	return report
}

func TestLegalStdioServersPass(t *testing.T) {
	t.Parallel()
	for _, behaviour := range []string{"plain", "older-crash", "mute"} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			expectPass(t, checkStdio(t, serverCommand(behaviour)))
		})
	}
}

func TestOneStdioFaultIsOneFailure(t *testing.T) {
	t.Parallel()
	for behaviour, want := range map[string]struct{ id, message string }{
		"banner":    {"context.stdio.clean-stdout", `"listening \x1b[31mnow"`},
		"chatty":    {"context.messages.notification", "no response to a notification"},
		"twice":     {"context.messages.answered", "one response"},
		"null-id":   {"context.messages.id", "got null"},
		"misnumber": {"context.messages.id", `"other"`},
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			expectOnlyFailure(t, checkStdio(t, serverCommand(behaviour)), want.id, want.message)
		})
	}
}

func TestAServerThatDiesStopsTheRunWithOneMessage(t *testing.T) {
	t.Parallel()
	g, report := NewWithT(t), checkStdio(t, serverCommand("crash"))
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Stopped).To(HaveSuffix(`during mcpconform/unknown: the command ended with exit status 7; its stderr ends with "panic: no such method"`))
}

func TestStdoutIsBounded(t *testing.T) {
	t.Parallel()
	for _, behaviour := range []string{"long-line", "flood"} {
		g, report := NewWithT(t), checkStdio(t, serverCommand(behaviour))
		g.Expect(having(report, reports.NotRun)).To(HaveKeyWithValue("context.tools.call", ContainSubstring("more than the suite reads")))
		g.Expect(len(client.Encode(report))).To(BeNumerically("<", 1<<20))
	}
}

func TestAnAnswerBeyondOurLimitsIsNoFailure(t *testing.T) {
	t.Parallel()
	g, report := NewWithT(t), checkStdio(t, serverCommand("deep"))
	g.Expect(having(report, reports.NotRun)).To(HaveKeyWithValue("context.tools.list", ContainSubstring("levels of nesting")))
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
}

func TestOnlyOneServerProcessRunsAtATime(t *testing.T) {
	t.Parallel()
	report := checkStdio(t, "cd "+web.Quote(t.TempDir())+" && mkdir lock && trap 'rmdir lock' EXIT TERM && "+serverCommand("plain"))
	expectPass(t, report)
	NewWithT(t).Expect(report.Notes).To(ContainElement(HaveSuffix("2025-11-25, 2025-06-18.")))
}

func TestACommandThatIsNoServerIsAnError(t *testing.T) {
	t.Parallel()
	_, err := startStdio(t, "echo 'no module named x' >&2; exit 3", options())
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`exit status 3; its stderr ends with "no module named x"`)))

	_, err = startStdio(t, "sleep 600", options(func(o *setup) { o.Timeout = 50 * time.Millisecond }))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("nothing answered within 50ms")))
}

func TestAServerThatDiesOfALargeRequestHasFailed(t *testing.T) {
	expectOnlyFailure(t, checkStdio(t, serverCommand("short-lines")), "context.clients.survives", "the command ended")
}
