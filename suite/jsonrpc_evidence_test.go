package suite_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// rpcRequest is a request on its way to the mock.
type rpcRequest struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, URI, Cursor, ProtocolVersion string
		Arguments                          map[string]any
	}
	raw *http.Request
}

// rpcOverride returns the members to put in place of the mock's result or error, or nothing.
type rpcOverride func(r rpcRequest) string

// rpcAltered is the mock, with some of its answers replaced. Refusals by the transport stay.
func rpcAltered(t *testing.T, fault string, override rpcOverride) http.Handler {
	mock := rpcMock(t, fault, "")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		request := rpcRequest{raw: r}
		_ = json.Unmarshal(body, &request)
		members := override(request)
		if members == "" {
			mock.ServeHTTP(w, r)
			return
		}
		own := httptest.NewRecorder()
		if request.Method != "initialize" {
			mock.ServeHTTP(own, r)
		}
		w.Header().Set("Content-Type", "application/json")
		if strings.Contains(own.Body.String(), "-32020") {
			w.WriteHeader(own.Code)
			_, _ = own.Body.WriteTo(w)
			return
		}
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, members)
	})
}

func rpcError(code int) string {
	return fmt.Sprintf(`"error":{"code":%d,"message":"out of order"}`, code)
}

const (
	rpcHandshakeOnly = "rpc-handshake-only"
	rpcToolError     = `"result":{"isError":true,"content":[{"type":"text","text":"no API key"}]}`
)

// rpcAnswers overrides methods, given in pairs of a method and its answer.
func rpcAnswers(pairs ...string) rpcOverride {
	return func(r rpcRequest) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == r.Method {
				return pairs[i+1]
			}
		}
		return ""
	}
}

// rpcRun runs on a handler in a bubble, where pauses take no time, and judges the stored report again.
func rpcRun(t *testing.T, handler func(*testing.T) http.Handler, change func(*suite.Config)) (report *reports.Report) {
	synctest.Test(t, func(t *testing.T) {
		config := inMemory(t, handler(t))
		config.URL, config.Protocol = config.URL+"/mcp", reports.Context
		config.Tools = map[string]map[string]any{"calculator": {"expression": "6 * 7"}}
		if change != nil {
			change(&config)
		}
		report = runSuite(t, config)
		expectSameOffline(NewWithT(t), report)
	})
	return report
}

func rpcCheck(report *reports.Report, id string) reports.Check {
	for _, check := range report.Checks {
		if check.ID == "context."+id {
			return check
		}
	}
	panic("no check " + id)
}

func TestJSONRPCVerdictsRestOnEvidence(t *testing.T) {
	listsTool := func(members string) string {
		return `"result":{"tools":[{"name":"calculator","inputSchema":{"type":"object"}` + members + `}]}`
	}
	noResources := []string{"resources/list", `"result":{"resources":[]}`}
	empty := append([]string{
		"tools/list", `"result":{"tools":[]}`, "prompts/list", `"result":{"prompts":[]}`, "resources/templates/list", `"result":{"resourceTemplates":[]}`,
	}, noResources...)
	noTools := func(c *suite.Config) { c.Tools = nil }
	busyOn := func(parity int64) rpcOverride {
		var calls atomic.Int64
		return func(r rpcRequest) string {
			switch {
			case r.Method != "tools/call" || r.Params.Name != "calculator":
				return ""
			case calls.Add(1)%2 == parity:
				return rpcToolError
			}
			return `"result":{"content":[]}`
		}
	}
	var handshakes atomic.Int64

	for name, c := range map[string]struct {
		// The server has only handshakes, unless a fault is named.
		fault    string
		override rpcOverride
		change   func(*suite.Config)
		verdict  reports.Verdict
		// statuses go by id, and saying is in the message of each of these checks.
		statuses  map[string]reports.Status
		saying    string
		unclaimed string
	}{
		"a tool that always has isError": {
			override: rpcAnswers("tools/call", rpcToolError, "tools/list", listsTool("")), verdict: reports.Incomplete, unclaimed: "tool-calls",
			statuses: map[string]reports.Status{"tools.call": reports.NotRun, "tools.progress": reports.NotRun}, saying: "no API key",
		},
		"the same with an outputSchema": {
			override: rpcAnswers("tools/call", rpcToolError), verdict: reports.Incomplete, unclaimed: "tool-calls",
			statuses: map[string]reports.Status{"tools.structured": reports.NotRun, "tools.validates-input": reports.NotRun}, saying: "no API key",
		},
		"a tool that runs only as a task": {
			override: rpcAnswers("tools/call", rpcError(-32601), "tools/list", listsTool(`,"execution":{"taskSupport":"required"}`)),
			verdict:  reports.Incomplete, statuses: map[string]reports.Status{"tools.call": reports.NotRun}, saying: "only as a task", unclaimed: "tool-calls",
		},
		"busy on odd calls":  {override: busyOn(1), verdict: reports.Fail, statuses: map[string]reports.Status{"tools.validates-input": reports.Failed}},
		"busy on even calls": {override: busyOn(0), verdict: reports.Fail, statuses: map[string]reports.Status{"tools.validates-input": reports.Failed}},
		"no tool named": {
			change: noTools, verdict: reports.Incomplete, unclaimed: "tool-calls",
			statuses: map[string]reports.Status{"tools.call": reports.NotRun, "tools.unknown": reports.NotRun}, saying: "--allow state",
		},
		"no tool named, which are listed": {
			change: noTools, verdict: reports.Incomplete, statuses: map[string]reports.Status{"tools.call": reports.NotRun}, saying: `"calculator"`,
		},
		"no tool named, with --allow state": {fault: rpcNoFault, change: func(c *suite.Config) { c.Tools, c.Allow = nil, []string{"state"} }, verdict: reports.Partial},
		"every read fails": {
			fault: rpcNoFault, override: func(r rpcRequest) string {
				if r.Method == "resources/read" && !strings.HasPrefix(r.Params.URI, "mcpconform") {
					return rpcError(-32603)
				}
				return ""
			},
			verdict: reports.Incomplete, unclaimed: "resources",
			statuses: map[string]reports.Status{"resources.read": reports.NotRun, "resources.not-found": reports.NotRun}, saying: "out of order",
		},
		"every prompt refuses": {
			override: rpcAnswers("prompts/get", rpcError(-32602)), verdict: reports.Incomplete, unclaimed: "prompts", saying: "under prompts in --config",
			statuses: map[string]reports.Status{"prompts.get": reports.NotRun, "prompts.unknown": reports.NotRun, "prompts.missing-argument": reports.NotRun},
		},
		"every prompt refuses, and is skipped": {
			override: rpcAnswers("prompts/get", rpcError(-32602)), change: func(c *suite.Config) { c.Skip = []string{"context.prompts"} }, verdict: reports.Partial,
		},
		"nothing named can be read": {
			fault: rpcNoFault, override: rpcAnswers("resources/read", rpcError(-32602), "prompts/get", rpcError(-32602)), verdict: reports.Incomplete,
			statuses: map[string]reports.Status{"headers.name": reports.NotRun, "headers.encoded-name": reports.NotRun},
		},
		"only a template, which can be read": {
			override: func(r rpcRequest) string {
				if r.Method == "resources/read" && r.Params.URI == "note://1/1" {
					return `"result":{"contents":[{"uri":"note://1/1","text":""}]}`
				}
				return rpcAnswers(append(noResources, "completion/complete", `"result":{"completion":{"values":[]}}`,
					"resources/templates/list", `"result":{"resourceTemplates":[{"name":"n","uriTemplate":"note://{id}{/part}{?v}"}]}`)...)(r)
			},
			verdict: reports.Pass, statuses: map[string]reports.Status{"resources.read": reports.Passed},
		},
		"completion fails": {
			override: rpcAnswers("completion/complete", rpcError(-32603)), verdict: reports.Incomplete, unclaimed: "completion",
			statuses: map[string]reports.Status{"completion.result": reports.NotRun}, saying: "out of order",
		},
		"subscribing fails": {override: rpcAnswers("resources/subscribe", rpcError(-32603)), verdict: reports.Incomplete, unclaimed: "subscriptions"},
		"setting a level fails": {
			override: rpcAnswers("logging/setLevel", rpcError(-32602)), verdict: reports.Incomplete, unclaimed: "logging",
			statuses: map[string]reports.Status{"logging.set-level": reports.NotRun, "logging.invalid-level": reports.NotRun},
		},
		"no completion method": {override: rpcAnswers("completion/complete", rpcError(-32601)), verdict: reports.Pass, unclaimed: "completion"},
		"no subscribe method":  {override: rpcAnswers("resources/subscribe", rpcError(-32601)), verdict: reports.Pass, unclaimed: "subscriptions"},
		"no setLevel method":   {override: rpcAnswers("logging/setLevel", rpcError(-32601)), verdict: reports.Pass, unclaimed: "logging"},
		"a list fails after a handshake": {
			override: rpcAnswers("prompts/list", rpcError(-32603)), verdict: reports.Incomplete, unclaimed: "prompts",
			statuses: map[string]reports.Status{"prompts.list": reports.NotRun}, saying: "out of order",
		},
		"a list loops after a handshake": {
			override: rpcAnswers("prompts/list", `"result":{"prompts":[],"nextCursor":"a"}`), verdict: reports.Incomplete, unclaimed: "prompts",
			statuses: map[string]reports.Status{"pagination.ends": reports.Warned, "prompts.list": reports.NotRun},
		},
		"an invalid schema before 2025-11-25": {
			fault: "rpc-only-2025-06-18", override: rpcAnswers("tools/list", listsTool(`,"outputSchema":{"type":"object","required":true}`)),
			change: func(c *suite.Config) { c.Allow = []string{"none"} }, verdict: reports.Partial, statuses: map[string]reports.Status{"tools.schemas": reports.Warned},
		},
		"an empty list": {override: rpcAnswers("prompts/list", `"result":{"prompts":[]}`), verdict: reports.Pass, unclaimed: "prompts"},
		"nothing listed": {
			override: rpcAnswers(empty...), change: noTools, verdict: reports.Incomplete, unclaimed: "tools",
			statuses: map[string]reports.Status{"tools.list": reports.NotRun}, saying: "--skip context.tools.list",
		},
		"nothing listed, on purpose": {
			override: rpcAnswers(empty...), change: func(c *suite.Config) { c.Tools, c.Skip = nil, []string{"context.tools.list"} }, verdict: reports.Partial,
		},
		"input_required without end": {
			fault: "rpc-stateless-only", override: rpcAnswers("prompts/get", `"result":{"resultType":"input_required","requestState":""}`),
			verdict: reports.Incomplete, statuses: map[string]reports.Status{"prompts.get": reports.NotRun}, unclaimed: "prompts",
		},
		"only its newest revision is accepted": {
			override: func(r rpcRequest) string {
				if r.Method == "initialize" && r.Params.ProtocolVersion != "2025-11-25" {
					return rpcError(-32602)
				}
				return ""
			},
			verdict: reports.Pass, statuses: map[string]reports.Status{"lifecycle.next-client": reports.Passed},
		},
		"only the first initialize is accepted": {
			override: func(r rpcRequest) string {
				if r.Method == "initialize" && handshakes.Add(1) > 1 {
					return rpcError(-32600)
				}
				return ""
			},
			verdict: reports.Fail, statuses: map[string]reports.Status{"lifecycle.next-client": reports.Failed}, unclaimed: "core",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if c.fault == "" {
				c.fault = rpcHandshakeOnly
			}
			if c.override == nil {
				c.override = rpcAnswers()
			}
			g := NewWithT(t)
			report := rpcRun(t, func(t *testing.T) http.Handler { return rpcAltered(t, c.fault, c.override) }, c.change)
			g.Expect(report.Verdict).To(Equal(c.verdict), explained(report))
			for id, status := range c.statuses {
				g.Expect(rpcCheck(report, id)).To(And(HaveField("Status", status), HaveField("Message", ContainSubstring(c.saying))))
			}
			if c.unclaimed != "" {
				g.Expect(report.Claims()).To(ContainElement(And(HaveField("Profile", c.unclaimed), HaveField("Earned()", false))))
			}
		})
	}
}

func TestEachJSONRPCCheckCanRunAlone(t *testing.T) {
	for _, check := range suite.Checks(reports.Context) {
		mock := func(t *testing.T) http.Handler { return rpcMock(t, rpcNoFault, "") }
		report := rpcRun(t, mock, func(c *suite.Config) { c.Only = []string{check.ID} })
		NewWithT(t).Expect(checksThat(report, reports.NotRun, reports.Failed)).To(BeEmpty(), explained(report))
	}
}

func TestOriginIsAShouldOnlyForPublicHTTPS(t *testing.T) {
	// The addresses go only into the stored report, which is judged offline.
	g, report := NewWithT(t), rpcRun(t, func(t *testing.T) http.Handler { return rpcMock(t, "rpc-any-origin", "") }, nil)
	for origin, status := range map[string]reports.Status{
		"https://mcp.example.invalid": reports.Warned, "https://203.0.113.7": reports.Warned,
		"http://mcp.example.invalid": reports.Failed, "https://LOCALHOST.:8443": reports.Failed, "https://a.localhost": reports.Failed,
		"https://127.0.0.2": reports.Failed, "https://[::1]": reports.Failed, "https://10.0.0.1": reports.Failed,
	} {
		report.Target = origin + "/mcp"
		again, err := suite.Rejudge(report)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(rpcCheck(again, "http.origin").Status).To(Equal(status), origin)
	}
}

func TestWhatIsBlockedIsNotCalledInapplicable(t *testing.T) {
	mock := func(fault string) *reports.Report {
		return rpcRun(t, func(t *testing.T) http.Handler { return rpcMock(t, fault, "") }, nil)
	}
	g, inapplicable := NewWithT(t), checksThat(mock(rpcNoFault), reports.NotApplicable)
	for _, fault := range []string{
		"rpc-no-discover", "rpc-discover-without-capabilities", "rpc-version-parroted", "rpc-content-as-string", "rpc-no-tools-list",
		"rpc-undeclared-tools", "rpc-no-structured-content",
	} {
		report := mock(fault)
		g.Expect(inapplicable).To(ContainElements(checksThat(report, reports.NotApplicable)), fault)
		g.Expect(report.Checks).NotTo(ContainElement(And(HaveField("Status", reports.NotRun), HaveField("BlockedBy", ""))), fault)
	}
}

func TestAStreamIsNotResumedFromACutOffEvent(t *testing.T) {
	report := rpcRun(t, func(t *testing.T) http.Handler {
		mock := rpcMock(t, "rpc-only-2025-06-18", "")
		var response atomic.Value
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			var request rpcRequest
			switch _ = json.Unmarshal(body, &request); {
			case request.Method == "logging/setLevel" && bytes.Contains(body, []byte(`"info"`)):
				response.Store(fmt.Sprintf("id: b\ndata: {\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{}}\n\n", request.ID))
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = io.WriteString(w, "id: a\ndata:\n\nid: b\ndata: {\"json")
			case r.Header.Get("Last-Event-Id") == "a":
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = fmt.Fprint(w, response.Load())
			default:
				mock.ServeHTTP(w, r)
			}
		})
	}, nil)
	NewWithT(t).Expect(report.Verdict).To(Equal(reports.Pass), explained(report))
}

func TestAnInterruptDuringInitializeEndsTheSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		var ended atomic.Bool
		config := inMemory(t, rpcAltered(t, rpcNoFault, func(r rpcRequest) string {
			if r.Method == "initialize" {
				interrupt()
				time.Sleep(time.Second)
			}
			if r.raw.Method == http.MethodDelete && r.raw.Header.Get("Mcp-Session-Id") != "" {
				ended.Store(true)
			}
			return ""
		}))
		config.URL, config.Protocol = config.URL+"/mcp", reports.Context
		report, err := suite.Run(ctx, config)
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(report.Verdict).To(Equal(reports.Incomplete))
		g.Expect(ended.Load()).To(BeTrue())
	})
}
