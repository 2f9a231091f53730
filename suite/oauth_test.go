package suite_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// withOAuth logs in to a mock by browser, and holds a token for another of its sessions.
func withOAuth(t *testing.T, faults ...string) suite.Config {
	mock := mockserver.Start(t, mockserver.Options{OAuth: true, SkipConsent: true, Faults: faults})
	config := suite.Config{
		URL: mock.URL + "/mcp", OAuth: true, OtherAudienceToken: mock.TokenFor(mock.URL + "/_mock/s/other/mcp"),
		Browse: func(page string) error { return mockserver.Browse(t.Context(), page) },
	}
	if len(faults) > 0 && faults[0] == "rpc-oauth-no-registration" {
		config.OAuthClient, config.OAuthSecret, config.OAuthIssuer = mockserver.OAuthClient, mockserver.OAuthSecret, mock.URL
	}
	return config
}

// twoOrigins serves one mock twice: as the resource, which echoes each token, and as its authorization server.
type twoOrigins struct {
	config suite.Config
	issuer string
	// revoke, if set, says whether the target refuses a token at its nth use.
	revoke func(n int) bool
	// redirect, if set, edits the query with which the browser is sent back.
	redirect func(url.Values)

	visits atomic.Int64
	mu     sync.Mutex
	uses   map[string]int
	grants []url.Values
}

func newTwoOrigins(t *testing.T) *twoOrigins {
	mock, err := mockserver.New(mockserver.Options{Instant: true, OAuth: true, SkipConsent: true})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	o := &twoOrigins{uses: map[string]int{}}
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.visits.Add(1); r.Header.Get("X-Tenant") != "" || strings.HasPrefix(r.Header.Get("Authorization"), "Bearer") {
			t.Errorf("%s was sent what is meant for the target", r.URL.Path)
		}
		if r.URL.Path == "/oauth/token" && r.ParseForm() == nil {
			o.mu.Lock()
			o.grants = append(o.grants, r.PostForm)
			o.mu.Unlock()
		}
		answer := httptest.NewRecorder()
		mock.ServeHTTP(answer, r)
		if back, err := answer.Result().Location(); err == nil {
			if query := back.Query(); o.redirect != nil {
				o.redirect(query)
				back.RawQuery = query.Encode()
			}
			w.Header().Set("Location", back.String())
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/.well-known/") {
			_, _ = w.Write([]byte(`{"resource":"http://` + r.Host + `/mcp","authorization_servers":["` + issuer.URL + `"]}`))
			return
		}
		if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given && !strings.HasPrefix(token, "mcpconform") {
			w.Header().Set("X-Seen", token)
			o.mu.Lock()
			if o.uses[token]++; o.revoke != nil && o.revoke(o.uses[token]) {
				r.Header.Set("Authorization", "Bearer revoked")
			}
			o.mu.Unlock()
		}
		mock.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { mock.Close(); target.Close(); issuer.Close() })
	o.issuer, o.config = issuer.URL, suite.Config{
		URL: target.URL + "/mcp", OAuth: true, Header: http.Header{"X-Tenant": {"a-tenant-of-ours"}},
		Browse: func(page string) error { return mockserver.Browse(t.Context(), page) },
	}
	return o
}

func (o *twoOrigins) useSecret(secret, issuer string) {
	o.config.OAuthClient, o.config.OAuthSecret, o.config.OAuthIssuer = mockserver.OAuthClient, secret, issuer
}

func TestOAuthLogsInAndRenewsItsToken(t *testing.T) {
	for name, test := range map[string]struct {
		prepare    func(*twoOrigins)
		first, end string
	}{
		"a new client":       {func(*twoOrigins) {}, "authorization_code", "refresh_token"},
		"an unread document": {func(o *twoOrigins) { o.config.OAuthClient = "https://client.invalid/id.json" }, "authorization_code", "refresh_token"},
		"client credentials": {func(o *twoOrigins) { o.useSecret(mockserver.OAuthSecret, o.issuer) }, "client_credentials", "client_credentials"},
		"a secret, by browser": {func(o *twoOrigins) {
			o.useSecret(mockserver.OAuthSecret, o.issuer)
			o.config.OAuthRedirect = "http://127.0.0.1:0/back"
		}, "authorization_code", "refresh_token"},
	} {
		t.Run(name, func(t *testing.T) {
			g, o := NewWithT(t), newTwoOrigins(t)
			var announced []string
			o.revoke, o.config.Contacting = func(n int) bool { return n > 40 }, func(origin string) { announced = append(announced, origin) }
			o.config.Strict = true
			test.prepare(o)
			report := rpcJudge(t, o.config)
			_, account := rpcOutcome(report)
			g.Expect(report.Verdict).To(Equal(reports.Pass), "%s %v", account, report.Notes)
			g.Expect(report.Checks).To(ContainElement(And(HaveField("ID", "context.auth.pkce"), HaveField("Status", reports.Passed))))
			g.Expect(announced).To(ConsistOf(o.issuer))
			g.Expect(report.Notes).To(ContainElement(ContainSubstring(o.issuer)))

			g.Expect(len(o.grants)).To(BeNumerically(">", 2))
			g.Expect(o.grants[0].Get("grant_type")).To(Equal(test.first))
			g.Expect(o.grants[1:]).To(HaveEach(HaveKeyWithValue("grant_type", []string{test.end})))
			g.Expect(o.grants).To(HaveEach(HaveKeyWithValue("resource", []string{o.config.URL})))
			stored, err := json.Marshal(report)
			g.Expect(err).NotTo(HaveOccurred())
			for token := range o.uses {
				g.Expect(strings.Contains(string(stored), token)).To(BeFalse(), "a token is in the report")
			}
		})
	}
}

func TestALoginThatFailsSaysWhy(t *testing.T) {
	for note, test := range map[string]struct {
		prepare func(*twoOrigins)
		grants  int
	}{
		"give it with --oauth-issuer": {func(o *twoOrigins) { o.useSecret(mockserver.OAuthSecret, "") }, 0},
		"matches --oauth-issuer":      {func(o *twoOrigins) { o.useSecret(mockserver.OAuthSecret, o.issuer+"/other") }, 0},
		"401 invalid_client":          {func(o *twoOrigins) { o.useSecret("not-the-secret", o.issuer) }, 2},
		"invalid_scope":               {func(o *twoOrigins) { o.config.OAuthScopes = []string{"admin"} }, 0},
		"came back with iss":          {func(o *twoOrigins) { o.redirect = func(query url.Values) { query.Del("iss") } }, 0},
		"400 Bad Request":             {func(o *twoOrigins) { o.redirect = func(query url.Values) { query.Set("state", "other") } }, 0},
		"also contacted":              {func(o *twoOrigins) { o.revoke = func(int) bool { return true } }, 1},
	} {
		t.Run(note, func(t *testing.T) {
			g, o := NewWithT(t), newTwoOrigins(t)
			test.prepare(o)
			report := rpcJudge(t, o.config)
			g.Expect(report.Verdict).To(Equal(reports.Incomplete))
			g.Expect(report.Notes).To(ContainElement(ContainSubstring(note)))
			g.Expect(o.grants).To(HaveLen(test.grants))
		})
	}
}

func TestOnlyOAuthContactsAnotherOrigin(t *testing.T) {
	g, o := NewWithT(t), newTwoOrigins(t)
	o.config.OAuth = false
	g.Expect(rpcJudge(t, o.config).Checks).To(ContainElement(And(HaveField("ID", "context.auth.resource"), HaveField("Status", reports.Passed))))
	g.Expect(o.visits.Load()).To(BeZero())
}

func TestChosenScopesAreNeverWidened(t *testing.T) {
	g, o := NewWithT(t), newTwoOrigins(t)
	o.config.OAuthScopes = []string{"mcp:read"}
	report := rpcJudge(t, o.config)
	broken, account := rpcOutcome(report)
	g.Expect(broken).To(BeEmpty(), account)
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Checks).To(ContainElement(And(HaveField("ID", "context.auth.insufficient-scope"), HaveField("Status", reports.Passed))))
	g.Expect(o.grants).To(HaveLen(1))
}

func TestAServerThatGuardsOnlyItsToolCallsIsLoggedInTo(t *testing.T) {
	g := NewWithT(t)
	mock, err := mockserver.New(mockserver.Options{Instant: true, OAuth: true, SkipConsent: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(mock.Close)
	lenient := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); r.URL.Path == "/mcp" && !bytes.Contains(body, []byte("tools/call")) {
			r.Header.Set("Authorization", "Bearer "+mock.TokenFor("http://"+r.Host+"/mcp"))
		}
		mock.ServeHTTP(w, r)
	})
	report := rpcJudge(t, suite.Config{
		Handler: lenient, URL: "/mcp", OAuth: true, Strict: true, Browse: func(page string) error { return mockserver.Browse(t.Context(), page) },
	})
	_, account := rpcOutcome(report)
	g.Expect(report.Verdict).To(Equal(reports.Pass), account)
	g.Expect(report.Checks).To(ContainElement(And(HaveField("ID", "context.auth.issuer"), HaveField("Status", reports.Passed))))
}
