package checks

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/oauth"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

func TestAPlainServerPassesAndKeepsNoSession(t *testing.T) {
	g, server := NewWithT(t), newPlainServer()
	report := checkHTTP(t, server)
	expectPass(t, report)
	g.Expect(report.Notes).To(ContainElement(HaveSuffix("offers: 2025-11-25, 2025-06-18.")))
	g.Expect(having(report, reports.NotApplicable)).To(And(HaveKey("context.prompts.list"), HaveKey("context.discover.result")))
	g.Expect(server.sessions).To(And(Not(BeEmpty()), HaveEach(BeFalse())))
}

func TestSessionsAreEndedAfterAnInterrupt(t *testing.T) {
	g, server := NewWithT(t), newPlainServer()
	ctx, interrupt := context.WithCancel(t.Context())
	server.results["ping"] = func(object) object { interrupt(); return object{} }
	started, err := startHTTP(ctx, t, server, nil, options())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(started.Report("test").Verdict).To(Equal(reports.Incomplete))
	server.mu.Lock()
	defer server.mu.Unlock()
	g.Expect(server.sessions).To(And(Not(BeEmpty()), HaveEach(BeFalse())))
}

func TestWhichToolsAreCalled(t *testing.T) {
	for name, c := range map[string]struct {
		allow   []string
		tools   plan.Inputs
		called  []any
		verdict reports.Verdict
	}{
		"without --allow":   {nil, plan.Inputs{"shout": {}}, nil, reports.Incomplete},
		"with none named":   {[]string{"all"}, nil, []any{"mcpconform-no-such-tool"}, reports.Incomplete},
		"with one named":    {[]string{"all"}, plan.Inputs{"shout": {}}, []any{"shout", "mcpconform-no-such-tool"}, reports.Pass},
		"with one mistyped": {[]string{"all"}, plan.Inputs{"shuot": {}}, []any{"mcpconform-no-such-tool"}, reports.Incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			g, server := NewWithT(t), newPlainServer()
			report := checkHTTP(t, server, func(o *setup) { o.Settings.Allow, o.Plan.Tools = c.allow, c.tools })
			var called []any
			for _, r := range server.received {
				if r.Method == "tools/call" {
					called = append(called, r.Params["name"])
				}
			}
			g.Expect(called).To(Equal(c.called))
			g.Expect(report.Verdict).To(Equal(c.verdict))
		})
	}
}

func stream(w http.ResponseWriter, format string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, format, args...)
	_ = http.NewResponseController(w).Flush()
}

func TestAStreamMayStayOpenAfterItsResponse(t *testing.T) {
	server := newPlainServer()
	server.deliver = func(w http.ResponseWriter, r *http.Request, response []byte) {
		stream(w, ": hello\r\n\r\nevent: other\r\ndata: not JSON\r\n\r\ndata: %s\r\n\r\n", response)
		<-r.Context().Done()
	}
	expectPass(t, checkHTTP(t, server))
}

func TestAStreamIsResumedFromItsEventID(t *testing.T) {
	server := newPlainServer()
	var held sync.Map
	var events atomic.Int64
	server.deliver = func(w http.ResponseWriter, _ *http.Request, response []byte) {
		id := strconv.FormatInt(events.Add(1), 10)
		held.Store(id, response)
		stream(w, "id: %s\nretry: 1\ndata:\n\n", id)
	}
	report := checkHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if response, found := held.Load(r.Header.Get("Last-Event-Id")); found {
			stream(w, "id: %d\ndata: %s\n\n", events.Add(1), response)
			return
		}
		server.ServeHTTP(w, r)
	}))
	expectPass(t, report)
	NewWithT(t).Expect(having(report, reports.Passed)).To(And(HaveKey("context.tools.call"), HaveKey("context.http.event-ids")))
}

func TestTheServersOwnPingIsAnswered(t *testing.T) {
	server, pong := newPlainServer(), make(chan struct{})
	server.deliver = func(w http.ResponseWriter, _ *http.Request, response []byte) {
		if bytes.Contains(response, []byte("DONE")) {
			stream(w, `data: {"jsonrpc":"2.0","id":"alive?","method":"ping"}`+"\n\n")
			<-pong
		}
		stream(w, "data: %s\n\n", response)
	}
	handler := intercepted(server, func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
		if string(body) == `{"id":"alive?","jsonrpc":"2.0","result":{}}` {
			close(pong)
		}
		return false
	})
	// The reply cannot wait for the turn that the call holds.
	expectPass(t, checkHTTP(t, handler, func(o *setup) { o.Concurrency = 1 }))
}

func TestAServerWithOneOlderRevisionIsJudgedByIt(t *testing.T) {
	for _, version := range []string{"2024-11-05", "2025-06-18"} {
		server := newPlainServer()
		server.versions = []string{version}
		server.results["tools/list"] = func(params object) object {
			if params["cursor"] != nil {
				return nil
			}
			// A space in a name, and a tuple in the manner of draft-07, were both fine then.
			pair := object{"type": "object", "properties": object{"pair": object{"items": []any{object{}, object{}}}}}
			return object{"tools": []any{tool("shout"), object{"name": "two words", "inputSchema": pair}}}
		}
		report := checkHTTP(t, server)
		expectPass(t, report)
		NewWithT(t).Expect(report.Notes).To(ContainElement(HaveSuffix("offers: " + version + ".")))
	}
}

func TestAServerWithRoomForOneSessionPasses(t *testing.T) {
	server := newPlainServer()
	var opened atomic.Bool
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			opened.Store(false)
		}
		if r.Header.Get("Mcp-Session-Id")+r.Header.Get("Mcp-Protocol-Version") == "" && opened.Swap(true) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"already initialized"}}`)
			return
		}
		server.ServeHTTP(w, r)
	})
	started, err := startHTTP(t.Context(), t, handler, http.Header{"Authorization": {"Bearer not-needed"}}, options())
	expectPass(t, reportOf(t, started, err))
}

func TestAServerOfAnUnknownRevisionIsNotJudged(t *testing.T) {
	g, server := NewWithT(t), newPlainServer()
	server.versions = []string{"2031-01-01"}
	report := checkHTTP(t, server)
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Stopped).To(ContainSubstring("2031-01-01"))
	g.Expect(server.sessions).To(HaveEach(BeFalse()))
}

func TestAServerThatRefusesEveryRevisionFailsOnce(t *testing.T) {
	server := newPlainServer()
	server.results["initialize"] = func(object) object { return nil }
	expectOnlyFailure(t, checkHTTP(t, server), "context.lifecycle.offered", "the error -32602")
}

func TestAWebsiteIsNoServer(t *testing.T) {
	_, err := startHTTP(t.Context(), t, http.NotFoundHandler(), nil, options())
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("no Model Context Protocol server is there: initialize got 404")))
}

func TestPaginationIsBounded(t *testing.T) {
	paged := func(page func(n int) (name, next string)) *plainServer {
		server := newPlainServer()
		server.results["tools/list"] = func(params object) object {
			n, err := strconv.Atoi(engine.Text(params, "cursor"))
			if cursor := params["cursor"]; err != nil && cursor != nil && cursor != "" {
				return nil
			}
			name, next := page(n)
			return object{"tools": []any{tool(name)}, "nextCursor": next}
		}
		return server
	}
	noTools := func(o *setup) { o.Plan.Tools = nil }

	ring := paged(func(n int) (string, string) { return fmt.Sprint("t", n), strconv.Itoa((n + 1) % 3) })
	expectOnlyFailure(t, checkHTTP(t, ring, noTools), "context.pagination.ends", "again")

	empty := paged(func(int) (string, string) { return "t", "" })
	expectOnlyFailure(t, checkHTTP(t, empty, noTools), "context.pagination.ends", `"" again`)

	endless := checkHTTP(t, paged(func(n int) (string, string) { return fmt.Sprint("t", n), strconv.Itoa(n + 1) }), noTools)
	NewWithT(t).Expect(having(endless, reports.Failed)).To(BeEmpty())
	NewWithT(t).Expect(having(endless, reports.NotRun)).To(HaveKeyWithValue("context.pagination.ends", ContainSubstring("200 pages")))
}

func TestTheLastItemOfALargeListIsJudged(t *testing.T) {
	server := newPlainServer()
	var tools []any
	for i := range 5000 {
		tools = append(tools, object{"name": fmt.Sprint("t", i), "description": strings.Repeat("d", 500), "inputSchema": object{"type": "object"}})
	}
	tools = append(tools, tool("shout"), object{"name": "last"})
	server.results["tools/list"] = func(params object) object {
		if params["cursor"] != nil {
			return nil
		}
		return object{"tools": tools}
	}
	report := checkHTTP(t, server)
	expectOnlyFailure(t, report, "context.tools.list", "/result/tools/5001/inputSchema")
	NewWithT(t).Expect(having(report, reports.Passed)).To(HaveKey("context.tools.call"))
}

// guarded asks for a bearer token, and serves its metadata at a path.
func guarded(challenge func(*http.Request) string, path string) http.Handler {
	server := newPlainServer()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == path:
			_, _ = w.Write(client.Encode(object{"resource": "http://" + r.Host + "/mcp", "authorization_servers": []any{"https://issuer.invalid"}}))
		case r.URL.Path != "/mcp":
			http.NotFound(w, r)
		case r.Header.Get("Authorization") != "Bearer open-sesame":
			w.Header().Set("WWW-Authenticate", challenge(r))
			w.WriteHeader(http.StatusUnauthorized)
		default:
			server.ServeHTTP(w, r)
		}
	})
}

func TestResourceMetadataIsFoundWhereAClientLooks(t *testing.T) {
	bare := func(*http.Request) string { return `Bearer realm="x"` }
	pointing := func(r *http.Request) string { return `Bearer resource_metadata="http://` + r.Host + `/about"` }
	for name, handler := range map[string]http.Handler{
		"in the challenge": guarded(pointing, "/about"),
		"under the path":   guarded(bare, oauth.ResourcePath+"/mcp"),
		"at the root":      guarded(bare, oauth.ResourcePath),
	} {
		t.Run(name, func(t *testing.T) {
			started, err := startHTTP(t.Context(), t, handler, http.Header{"Authorization": {"Bearer open-sesame"}}, options())
			report := reportOf(t, started, err)
			expectPass(t, report)
			NewWithT(t).Expect(having(report, reports.Passed)).To(And(HaveKey("context.auth.metadata"), HaveKey("context.auth.invalid-token")))
		})
	}
}

func TestMissingCredentialsStopTheRunWithOneMessage(t *testing.T) {
	g := NewWithT(t)
	report := checkHTTP(t, guarded(func(*http.Request) string { return "Bearer" }, oauth.ResourcePath))
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Stopped).To(ContainSubstring("--token"))
	g.Expect(having(report, reports.Passed)).To(HaveKey("context.auth.metadata"))
}

func TestNoOtherAddressIsContacted(t *testing.T) {
	var visits atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer other.Close()

	pointsAway := guarded(func(*http.Request) string { return `Bearer resource_metadata="` + other.URL + `"` }, "/none")
	NewWithT(t).Expect(checkHTTP(t, pointsAway).Notes).To(ContainElement(ContainSubstring("another origin")))

	server := newPlainServer()
	remote := object{"type": "object", "properties": object{"a": object{"$ref": other.URL + "/schema"}}}
	server.results["tools/list"] = func(object) object {
		return object{"tools": []any{object{"name": "shout", "inputSchema": remote, "outputSchema": remote}}}
	}
	server.results["tools/call"] = func(object) object { return object{"content": []any{}, "structuredContent": object{"a": 1}} }
	report := checkHTTP(t, server)
	NewWithT(t).Expect(having(report, reports.Passed)).To(HaveKey("context.tools.schemas"))
	NewWithT(t).Expect(having(report, reports.NotRun)).To(HaveKeyWithValue("context.tools.structured", ContainSubstring("not fetched")))
	NewWithT(t).Expect(visits.Load()).To(BeZero())
}

func TestNoRevisionDropsOutUnseen(t *testing.T) {
	for step, kind := range map[string]reports.TroubleKind{
		"2025-06-18 initialize": reports.TimedOut, "1999-01-01 initialize": reports.Unjudgeable,
		"2026-07-28 discover": reports.Unjudgeable, "2026-07-28 unsupported version": reports.Unjudgeable,
	} {
		g, report := NewWithT(t), checkHTTP(t, newPlainServer())
		i := slices.IndexFunc(report.Exchanges, func(x reports.Exchange) bool { return x.Step == step })
		report.Exchanges[i].Response, report.Exchanges[i].Trouble = nil, &reports.Trouble{Kind: kind, Message: "lost"}
		replayed, err := replay(report)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(replayed.Report("test").Verdict).To(Equal(reports.Incomplete), step)
	}
}
