package checks

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
	"github.com/mcpconform/mcpconform/suite/internal/transport"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// plainServer is written from the specification alone, and shares no code with the mock or an SDK.
type plainServer struct {
	versions []string
	// results replace the server's own, by method.
	results map[string]func(params object) object
	// deliver replaces the writing of a response as plain JSON.
	deliver func(w http.ResponseWriter, r *http.Request, response []byte)

	mu       sync.Mutex
	sessions map[string]bool
	received []incoming
}

type incoming struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params object          `json:"params"`
}

func newPlainServer() *plainServer {
	return &plainServer{versions: []string{"2025-11-25", "2025-06-18"}, sessions: map[string]bool{}, results: map[string]func(object) object{}}
}

func tool(name string) object { return object{"name": name, "inputSchema": object{"type": "object"}} }

func (s *plainServer) respond(r incoming) []byte {
	s.mu.Lock()
	s.received = append(s.received, r)
	s.mu.Unlock()
	if r.ID == nil || r.Method == "" {
		return nil
	}
	result, code := s.result(r)
	if result == nil {
		return client.Encode(object{"jsonrpc": "2.0", "id": r.ID, "error": object{"code": code, "message": "no"}})
	}
	return client.Encode(object{"jsonrpc": "2.0", "id": r.ID, "result": result})
}

func (s *plainServer) result(r incoming) (result object, code int) {
	if replaced := s.results[r.Method]; replaced != nil {
		return replaced(r.Params), client.CodeInvalidParams
	}
	switch r.Method {
	case "initialize":
		version, _ := r.Params["protocolVersion"].(string)
		if !slices.Contains(s.versions, version) {
			version = s.versions[0]
		}
		return object{"protocolVersion": version, "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "plain", "version": "1"}}, 0
	case "ping":
		return object{}, 0
	case "tools/list":
		if r.Params["cursor"] != nil {
			return nil, client.CodeInvalidParams
		}
		return object{"tools": []any{tool("shout"), tool("erase")}}, 0
	case "tools/call":
		if r.Params["name"] != "shout" && r.Params["name"] != "erase" {
			return nil, client.CodeInvalidParams
		}
		return object{"content": []any{object{"type": "text", "text": "DONE"}}}, 0
	}
	return nil, client.CodeMethodNotFound
}

func (s *plainServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var message incoming
	body, _ := io.ReadAll(r.Body)
	unreadable := json.Unmarshal(body, &message) != nil
	if status := s.admit(w, r, message, unreadable); status != 0 {
		w.WriteHeader(status)
		return
	}
	switch response := s.respond(message); {
	case response == nil:
		w.WriteHeader(http.StatusAccepted)
	case s.deliver != nil:
		s.deliver(w, r, response)
	default:
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = w.Write(response)
	}
}

// admit returns the status with which the transport answers by itself, or 0.
func (s *plainServer) admit(w http.ResponseWriter, r *http.Request, message incoming, unreadable bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	session, version := r.Header.Get("Mcp-Session-Id"), r.Header.Get("Mcp-Protocol-Version")
	switch {
	case r.Header.Get("Origin") != "":
		return http.StatusForbidden
	case r.Method == http.MethodGet:
		return http.StatusMethodNotAllowed
	case message.Method == "initialize":
		session = fmt.Sprint("session-", len(s.sessions))
		s.sessions[session] = true
		w.Header().Set("Mcp-Session-Id", session)
	case session == "", version != "" && !slices.Contains(s.versions, version) && r.Method == http.MethodPost:
		return http.StatusBadRequest
	case !s.sessions[session]:
		return http.StatusNotFound
	case r.Method == http.MethodDelete:
		s.sessions[session] = false
		return http.StatusNoContent
	case unreadable:
		return http.StatusBadRequest
	}
	return 0
}

// serveLines speaks stdio. before may take a request over, and then returns true.
func (s *plainServer) serveLines(longest int, before func(incoming) bool) {
	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, longest)
	for input.Scan() {
		var message incoming
		if json.Unmarshal(input.Bytes(), &message) != nil || before(message) {
			continue
		}
		if response := s.respond(message); response != nil {
			fmt.Printf("%s\n", response)
		}
	}
}

// setup is what a test can choose of a run.
type setup struct {
	transport.Options
	Settings reports.Settings
	Plan     plan.Plan
	Secrets  *redact.Secrets
}

func options(change ...func(*setup)) setup {
	o := setup{
		Settings: reports.Settings{Allow: []string{"all"}, Strict: true},
		Plan:     plan.Plan{MaxItems: 25, Tools: plan.Inputs{"shout": {}}},
		Secrets:  &redact.Secrets{}, Timeout: time.Minute, SlowTimeout: time.Minute, Concurrency: 8,
	}
	for _, apply := range change {
		apply(&o)
	}
	return o
}

func (o setup) start(ctx context.Context, connection transport.Connection) (*engine.Run, error) {
	o.Settings.Plan = o.Plan.Stored(o.Secrets)
	return engine.Start(Protocol(), engine.Options{
		Transport: transport.NewSender(ctx, connection, o.Options), Settings: o.Settings, Plan: o.Plan, Secrets: o.Secrets,
	})
}

func replay(report *reports.Report) (*engine.Run, error) {
	chosen, err := plan.Read(report.Settings.Plan)
	if err != nil {
		return nil, err
	}
	return engine.Replay(Protocol(), report, chosen, func(*engine.Request, *reports.Exchange) {}, nil)
}

func startHTTP(ctx context.Context, t *testing.T, handler http.Handler, header http.Header, o setup) (*engine.Run, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	target, err := web.NewTarget(server.URL+"/mcp", header, o.Secrets)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	connection, err := web.NewClient(target, web.Options{MaxBody: 32 << 20})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(connection.Close)
	o.Plan.Credentials = target.HasCredentials()
	return o.start(ctx, connection)
}

func checkHTTP(t *testing.T, handler http.Handler, change ...func(*setup)) *reports.Report {
	t.Helper()
	started, err := startHTTP(t.Context(), t, handler, nil, options(change...))
	return reportOf(t, started, err)
}

// reportOf also demands that the stored report is judged the same way again.
func reportOf(t *testing.T, started *engine.Run, err error) *reports.Report {
	t.Helper()
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	report := started.Report("test")
	var stored reports.Report
	g.Expect(json.Unmarshal(client.Encode(report), &stored)).To(Succeed())
	replayed, err := replay(&stored)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(replayed.Report("test").Checks).To(Equal(report.Checks))
	return report
}

// having maps the ids of the checks with a status to their messages.
func having(report *reports.Report, status reports.Status) map[string]string {
	found := map[string]string{}
	for i := range report.Checks {
		if c := &report.Checks[i]; c.Status == status {
			found[c.ID] = c.Message
		}
	}
	return found
}

func expectPass(t *testing.T, report *reports.Report) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(having(report, reports.Failed)).To(BeEmpty())
	g.Expect(having(report, reports.NotRun)).To(BeEmpty())
	g.Expect(report.Verdict).To(Equal(reports.Pass))
}

func expectOnlyFailure(t *testing.T, report *reports.Report, id, message string) {
	t.Helper()
	NewWithT(t).Expect(having(report, reports.Failed)).To(And(HaveLen(1), HaveKeyWithValue(id, ContainSubstring(message))))
}
