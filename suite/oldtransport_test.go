package suite_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

const sseDeprecated = "context.sse.deprecated"

func oldMock(t *testing.T, token string, faults ...string) *mockserver.Server {
	mock, err := mockserver.New(mockserver.Options{Instant: true, Token: token, Faults: append([]string{"rpc-old-transport"}, faults...)})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(mock.Close)
	return mock
}

func TestMessagesAreJudgedOverTheOldTransport(t *testing.T) {
	chosen := strings.Fields("rpc-answers-twice rpc-answers-notifications rpc-server-ping rpc-no-batches rpc-image-as-data-url")
	for _, fault := range rpcFaults() {
		if slices.Contains(chosen, fault.Name) {
			t.Run(fault.Name, func(t *testing.T) {
				t.Parallel()
				broken, account := rpcOutcome(rpcJudge(t, suite.Config{Handler: oldMock(t, "", fault.Name), URL: "/mcp"}))
				NewWithT(t).Expect(broken).To(ConsistOf(append(fault.Trips, sseDeprecated)), account)
			})
		}
	}
}

func TestTheOldTransportIsFoundAndItsReportKeepsNothingPrivate(t *testing.T) {
	g, mock := NewWithT(t), oldMock(t, rpcToken)
	var session atomic.Value
	config := rpcAllowingAll(suite.Config{URL: "/mcp?key=query-secret", Token: rpcToken})
	config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Has("sessionId") {
			session.Store(r.URL.RawQuery)
		}
		mock.ServeHTTP(w, r)
	})
	config.Protocol, config.Tools = "", map[string]map[string]any{"calculator": {"expression": "1234567 * 7"}}
	report := runSuite(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Pass), explained(report))
	g.Expect(checksThat(report, reports.Passed)).To(ContainElements("context.sse.origin", "context.auth.challenge", "context.auth.invalid-token", "context.tools.call"))
	g.Expect(session.Load()).To(MatchRegexp(`^sessionId=\w+$`), "the endpoint is used as it was given")
	expectSameOffline(g, report)

	var file bytes.Buffer
	g.Expect(report.WriteJSON(&file)).To(Succeed())
	for _, private := range []string{rpcToken, "query-secret", "8641969", session.Load().(string)} {
		g.Expect(strings.Contains(file.String(), private)).To(BeFalse(), private)
	}
}

// announcing refuses every POST, and opens a stream that holds one event.
func announcing(event string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, event)
	}
}

func TestAnEndpointOnAnotherOriginIsNotContacted(t *testing.T) {
	g := NewWithT(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other origin was contacted") }))
	defer other.Close()
	for _, endpoint := range []string{other.URL, strings.TrimPrefix(other.URL, "http:")} {
		report := rpcJudge(t, suite.Config{Handler: announcing("event: endpoint\ndata: " + endpoint + "/messages\n\n"), URL: "/sse"})
		g.Expect(report.Verdict).To(Equal(reports.Incomplete), explained(report))
		g.Expect(report.Stopped).To(ContainSubstring("another origin, " + other.URL))
	}
}

func TestAStreamWithNoEndpointIsNoServer(t *testing.T) {
	_, err := suite.Run(t.Context(), suite.Config{Handler: announcing("data: 21 degrees\n\n"), URL: "/sse"})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("a stream with no endpoint event")))
}

func TestTheOldTransportAsksForCredentials(t *testing.T) {
	mock := oldMock(t, rpcToken)
	// A router refuses the method before anything looks at the credentials.
	routes := http.NewServeMux()
	routes.Handle("GET /", mock)
	report := rpcJudge(t, suite.Config{Handler: routes, URL: "/mcp"})
	NewWithT(t).Expect(report.Verdict).To(Equal(reports.Incomplete), explained(report))
	NewWithT(t).Expect(report.Stopped).To(ContainSubstring("--token"))
}

func TestAStreamThatIsCutOffFailsNothing(t *testing.T) {
	mock := oldMock(t, "")
	streams, cutOff := context.WithCancel(t.Context())
	defer cutOff()
	report := rpcJudge(t, suite.Config{URL: "/mcp", Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("prompts/list")) {
			cutOff()
			http.NotFound(w, r)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		mock.ServeHTTP(w, r.WithContext(streams))
	})})
	NewWithT(t).Expect(report.Verdict).To(Equal(reports.Incomplete), explained(report))
	NewWithT(t).Expect(report.Stopped).To(ContainSubstring("the event stream ended"))
}

func TestALoginWorksOverTheOldTransport(t *testing.T) {
	report := rpcJudge(t, withOAuth(t, "rpc-old-transport"))
	NewWithT(t).Expect(checksThat(report, reports.Failed, reports.Warned, reports.NotRun)).To(ConsistOf(sseDeprecated), explained(report))
	NewWithT(t).Expect(checksThat(report, reports.Passed)).To(ContainElements("context.auth.resource", "context.auth.audience"))
}
