package checks

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
)

// intercepted lets a test see each request's body first, and take the request over by returning true.
func intercepted(server *plainServer, first func(w http.ResponseWriter, r *http.Request, body []byte) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !first(w, r, body) {
			server.ServeHTTP(w, r)
		}
	})
}

// endingSessionsOn ends every session when a method arrives.
func endingSessionsOn(method string) http.Handler {
	server := newPlainServer()
	return intercepted(server, func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
		server.mu.Lock()
		defer server.mu.Unlock()
		if bytes.Contains(body, client.Encode(method)) {
			for id := range server.sessions {
				server.sessions[id] = false
			}
		}
		return false
	})
}

func TestAServerThatKeepsOnlyItsLatestSessionPasses(t *testing.T) {
	expectPass(t, checkHTTP(t, endingSessionsOn(client.MethodInitialize)))
}

func TestASessionMayEndAtAnyTime(t *testing.T) {
	for _, method := range []string{client.MethodInitialized, "tools/list", "mcpconform/unknown"} {
		report := checkHTTP(t, endingSessionsOn(method))
		NewWithT(t).Expect(having(report, reports.Failed)).To(BeEmpty(), method)
		NewWithT(t).Expect(having(report, reports.NotRun)).To(ContainElement(ContainSubstring("ended the session")), method)
	}
}

func TestA404InAnOpenSessionIsNoResponse(t *testing.T) {
	report := checkHTTP(t, intercepted(newPlainServer(), func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		missing := bytes.Contains(body, []byte("tools/list")) && r.Header.Get(client.HeaderSession) != ""
		if missing {
			http.NotFound(w, r)
		}
		return missing
	}))
	expectOnlyFailure(t, report, "context.messages.answered", "status 404")
}

func TestASessionThatNeedsCredentialsToEndIsEnded(t *testing.T) {
	server := newPlainServer()
	handler := intercepted(server, func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		refused := r.Header.Get("Authorization") == "" && !bytes.Contains(body, client.Encode(client.MethodInitialize))
		if refused {
			w.Header().Set("WWW-Authenticate", `Basic resource_metadata="https://elsewhere.invalid/metadata"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		return refused
	})
	started, err := startHTTP(t.Context(), t, handler, http.Header{"Authorization": {"Bearer open-sesame"}}, options())
	expectPass(t, reportOf(t, started, err))
	NewWithT(t).Expect(server.sessions).To(HaveEach(BeFalse()))
}
