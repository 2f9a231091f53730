package mockserver_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
)

const rpcInitialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

// rpcPost takes headers as a name, a value, a name and so on.
func rpcPost(handler http.Handler, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func rpcServer(t *testing.T, options mockserver.Options) *mockserver.Server {
	options.Instant = true
	server, err := mockserver.New(options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	return server
}

func TestJSONRPCSharesEachNamedSessionWithREST(t *testing.T) {
	g := NewWithT(t)
	mock := mockserver.Start(t, mockserver.Options{})
	g.Expect(rpcPost(mock, "/_mock/s/one/modules/weather/disable", "").Code).To(Equal(http.StatusOK))
	for base, resources := range map[string]int{"": 1, "/_mock/s/one": 0, "/_mock/s/two": 1} {
		client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
		session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: mock.URL + base + "/mcp"}, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(session.ListResources(t.Context(), nil)).To(HaveField("Resources", HaveLen(resources)), base)
		g.Expect(session.Close()).To(Succeed())
	}
}

func TestJSONRPCRefusesForeignSitesAndMissingCredentials(t *testing.T) {
	g := NewWithT(t)
	server := rpcServer(t, mockserver.Options{Token: "s3cret-token"})
	const authorization, token = "Authorization", "Bearer s3cret-token"
	g.Expect(rpcPost(server, "/mcp", rpcInitialize, authorization, token, "Origin", "http://localhost:5173").Code).To(Equal(http.StatusOK))

	foreign := rpcPost(server, "/mcp", rpcInitialize, authorization, token, "Origin", "https://elsewhere.invalid")
	g.Expect(foreign.Code).To(Equal(http.StatusForbidden))
	g.Expect(foreign.Body.String()).To(HavePrefix(`{"jsonrpc":"2.0","error":`))

	anonymous := rpcPost(server, "/mcp", rpcInitialize)
	g.Expect(anonymous.Code).To(Equal(http.StatusUnauthorized))
	g.Expect(anonymous.Header().Get("WWW-Authenticate")).To(Equal(`Bearer resource_metadata="http://example.com/.well-known/oauth-protected-resource/mcp"`))
}

// synctest fails the test if a goroutine outlives the server.
func TestJSONRPCSessionsEndWithAResetDuringTraffic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		server := rpcServer(t, mockserver.Options{})
		list := func(session string) int {
			return rpcPost(server, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Mcp-Session-Id", session).Code
		}
		old := rpcPost(server, "/mcp", rpcInitialize).Header().Get("Mcp-Session-Id")
		g.Expect(list(old)).To(Equal(http.StatusOK))
		var traffic sync.WaitGroup
		for range 4 {
			traffic.Go(func() {
				for range 25 {
					if opened := rpcPost(server, "/mcp", rpcInitialize); opened.Code == http.StatusOK {
						g.Expect(list(opened.Header().Get("Mcp-Session-Id"))).To(BeElementOf(http.StatusOK, http.StatusNotFound))
					}
					rpcPost(server, "/modules/weather/disable", "")
					rpcPost(server, "/_mock/reset", "")
				}
			})
		}
		traffic.Wait()
		g.Expect(list(old)).To(Equal(http.StatusNotFound))
	})
}

// A fault edits what it expects to find, so each is also given what it does not.
func TestJSONRPCFaultsSurviveBadRequests(t *testing.T) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	lines := []string{`{`, `[]`, `[7]`, `null`, rpcInitialize}
	for _, method := range []string{"initialize", "server/discover", "ping", "tools/list", "tools/call", "resources/read", "prompts/get", "subscriptions/listen"} {
		start := `{"jsonrpc":"2.0","id":"` + method + `","method":"` + method + `"`
		lines = append(lines, start+`,"params":7}`, start+`,"params":{"cursor":[],"name":{},"arguments":1,`+meta+`}}`)
	}
	for _, fault := range mockserver.Faults() {
		if fault.Protocol != "context" {
			continue
		}
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			server := rpcServer(t, mockserver.Options{Faults: []string{fault.Name}})
			for _, line := range lines {
				g.Expect(func() { rpcPost(server, "/mcp", line) }).NotTo(Panic(), "%s: %s", fault.Name, line)
			}
			g.Expect(server.ServeStdio(t.Context(), strings.NewReader(strings.Join(lines, "\n")), io.Discard)).To(Succeed(), fault.Name)
		})
	}
}
