package suite_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func TestAToolThatRunsOnlyAsATaskIsJudged(t *testing.T) {
	g := NewWithT(t)
	report := rpcRun(t, func(t *testing.T) http.Handler { return rpcMock(t, "rpc-tasks-required", "") }, func(c *suite.Config) {
		c.Tools["gpt-4"] = map[string]any{"prompt": "Hello", "max_tokens": 3}
	})
	passed := checksThat(report, reports.Passed)
	g.Expect(passed).To(ContainElements("context.tools.call", "context.tools.structured", "context.tools.validates-input"))
	for _, check := range suite.Checks(reports.Context) {
		if check.Profile == "tasks" && check.ID != "context.tasks.update" {
			g.Expect(passed).To(ContainElement(check.ID))
		}
	}
}

func TestNoTaskIsStartedUnlessToolsAreAllowed(t *testing.T) {
	report := rpcRun(t, func(t *testing.T) http.Handler { return rpcMock(t, "rpc-tasks", "") }, func(c *suite.Config) { c.Allow = []string{"state"} })
	NewWithT(t).Expect(report.Exchanges).NotTo(ContainElement(HaveField("Endpoint", Or(HavePrefix("tasks/"), Equal("tools/call")))))
}

func TestTaskResultsStayOutOfReports(t *testing.T) {
	for _, fault := range []string{"rpc-tasks", "rpc-tasks-required", "rpc-task-result-unrelated", "rpc-task-without-ttl", "rpc-task-fails-on-tool-error"} {
		synctest.Test(t, func(t *testing.T) {
			g, config := NewWithT(t), inMemory(t, rpcMock(t, fault, ""))
			config.URL, config.Protocol = config.URL+"/mcp", reports.Context
			config.Tools = map[string]map[string]any{"calculator": {"expression": "7654320 + 1"}}
			whole, replaced := withAndWithoutContent(t, config)
			g.Expect(strings.Count(whole, "7654321")).NotTo(BeZero(), fault)
			g.Expect(strings.Count(replaced, "7654321")).To(BeZero(), fault)
		})
	}
}

func TestATaskWithNoResultProvesNothing(t *testing.T) {
	state := func(status string, ttl int, more string) string {
		return fmt.Sprintf(`"result":{"resultType":"complete","taskId":"TASK","status":%q,"statusMessage":"PRIVATE","ttl":%[2]d,"ttlMs":%[2]d,`+
			`"createdAt":"2026-01-01T00:00:00Z","lastUpdatedAt":"2026-01-01T00:00:00Z","pollInterval":5000,"pollIntervalMs":5000%s}`, status, ttl, more)
	}
	for name, c := range map[string]struct {
		first, later, saying string
		cancels              bool
	}{
		"it never ends":        {state("working", 1e9, ""), state("working", 1e9, ""), "two minutes", true},
		"it expires":           {state("working", 1000, ""), rpcError(-32602), "expired", false},
		"the store is down":    {state("working", 1e9, ""), rpcError(-32603), "tasks/get", false},
		"the server cancels":   {state("working", 1e9, ""), state("cancelled", 1e9, ""), "cancelled by the server", false},
		"it asks for a choice": {state("working", 1e9, ""), state("input_required", 1e9, `,"inputRequests":{"a":{"method":"com.example/pick"}}`), "asks for input", true},
	} {
		t.Run(name, func(t *testing.T) {
			g, polled := NewWithT(t), map[string]bool{}
			override := func(r rpcRequest) string {
				id := r.raw.Header.Get("Mcp-Name")
				if r.Method != "tasks/get" || id == "" {
					return ""
				}
				answer := map[bool]string{false: c.first, true: c.later}[polled[id]]
				polled[id] = true
				return strings.Replace(answer, "TASK", id, 1)
			}
			report := rpcRun(t, func(t *testing.T) http.Handler { return rpcAltered(t, "rpc-tasks-required", override) }, nil)
			g.Expect(report.Verdict).To(Equal(reports.Incomplete), explained(report))
			for _, id := range []string{"tools.call", "tools.validates-input"} {
				g.Expect(rpcCheck(report, id)).To(And(HaveField("Status", reports.NotRun), HaveField("Message", ContainSubstring(c.saying))))
			}
			if c.cancels {
				g.Expect(report.Exchanges).To(ContainElement(And(HaveField("Probe", "tool-calls"), HaveField("Endpoint", "tasks/cancel"))))
			}
			g.Expect(strings.Count(everyOutput(g, report), "PRIVATE")).To(BeZero())
		})
	}
}
