package suite

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/netutil"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
)

var everything = []string{"all"}

func newMock(t *testing.T, options mockserver.Options) *mockserver.Server {
	t.Helper()
	options.Instant = true
	server, err := mockserver.New(options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	return server
}

func mustRun(t *testing.T, config Config) *reports.Report {
	t.Helper()
	report, err := Run(t.Context(), config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

func writeTemp(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
	return path
}

func TestTheReferenceServerPassesAsSubtests(t *testing.T) {
	report := Test(t, Config{Handler: newMock(t, mockserver.Options{}), Allow: everything, Strict: true})
	NewWithT(t).Expect(report.Verdict).To(Equal(reports.Pass))
}

func TestABasePathIsFoundHoweverItIsTyped(t *testing.T) {
	g := NewWithT(t)
	mock := mockserver.Start(t, mockserver.Options{BasePath: "/api/v1"})
	for _, typed := range []string{mock.URL, mock.URL + "/", strings.TrimPrefix(mock.URL, "http://")} {
		g.Expect(mustRun(t, Config{URL: typed, Allow: everything, Strict: true}).Verdict).To(Equal(reports.Pass), typed)
	}
	_, err := Run(t.Context(), Config{URL: strings.TrimSuffix(mock.URL, "/v1")})
	g.Expect(err).To(MatchError(ContainSubstring("is the base path right?")))
}

func TestPrivateCAClientCertificateAndHTTP2(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewUnstartedServer(newMock(t, mockserver.Options{}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	g.Expect(err).NotTo(HaveOccurred())
	certFile := writeTemp(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	keyFile := writeTemp(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))

	for _, trust := range []Config{{CACert: certFile}, {Insecure: true}} {
		trust.URL, trust.Cert, trust.Key, trust.Allow = server.URL, certFile, keyFile, everything
		report := mustRun(t, trust)
		g.Expect(report.Verdict).To(Equal(reports.Pass))
		g.Expect(report.Exchanges).To(HaveEach(HaveField("Response.Proto", "HTTP/2.0")))
	}
	for want, config := range map[string]Config{
		"--cacert":                 {URL: server.URL, Cert: certFile, Key: keyFile},
		"no server answers":        {URL: server.URL, CACert: certFile},
		"holds no PEM certificate": {URL: server.URL, CACert: keyFile},
		"with https://":            {URL: server.Listener.Addr().String()},
		"with http://":             {URL: strings.Replace(mockserver.Start(t, mockserver.Options{}).URL, "http", "https", 1)},
	} {
		_, err := Run(t.Context(), config)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAServerThatServesOneConnectionAtATimePasses(t *testing.T) {
	server := httptest.NewUnstartedServer(newMock(t, mockserver.Options{}))
	server.Listener = netutil.LimitListener(server.Listener, 1)
	server.Start()
	defer server.Close()
	NewWithT(t).Expect(mustRun(t, Config{URL: server.URL, Allow: everything}).Verdict).To(Equal(reports.Pass))
}

func TestMissingOrWrongCredentialsGiveOneMessage(t *testing.T) {
	g, mock := NewWithT(t), newMock(t, mockserver.Options{Token: "the-right-token"})
	_, err := Run(t.Context(), Config{Handler: mock, Allow: everything})
	g.Expect(err).To(MatchError(ContainSubstring("needs credentials")))
	_, err = Run(t.Context(), Config{Handler: mock, Allow: everything, Token: "a-stale-token"})
	g.Expect(err).To(MatchError(ContainSubstring("refuses the credentials")))

	report := mustRun(t, Config{Handler: mock, Allow: everything, Strict: true, Token: "the-right-token", Only: []string{"auth"}})
	g.Expect(report.Summary).To(And(HaveField("Passed", 4), HaveField("Failed", 0), HaveField("NotRun", 0)))
}

func TestCredentialsNeverFollowARedirectToAnotherOrigin(t *testing.T) {
	g, mock := NewWithT(t), newMock(t, mockserver.Options{})
	var visits atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer elsewhere.Close()
	report := mustRun(t, Config{Allow: everything, Header: http.Header{"X-Api-Key": {"a-secret-key"}}, Handler: http.HandlerFunc(
		func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/tools" {
				http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
				return
			}
			mock.ServeHTTP(w, r)
		})})
	g.Expect(visits.Load()).To(BeZero())
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Checks).To(ContainElement(And(HaveField("ID", "tools.list.answers"), HaveField("Message", ContainSubstring(elsewhere.URL)))))
}

func TestNoSecretReachesAnyReport(t *testing.T) {
	g, mock := NewWithT(t), newMock(t, mockserver.Options{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=SECRET-from-the-server")
		w.Header().Set("X-Seen", r.Header.Get("Authorization"))
		if r.URL.Path != "/tools" && r.URL.Path != "/health" {
			mock.ServeHTTP(w, r)
			return
		}
		_, password, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"status":["x"],"tools":%q,"checks":%q}`, password+" "+r.Header.Get("X-Team"), fmt.Sprint(r.Header, r.URL))
	}))
	defer server.Close()
	report := mustRun(t, Config{
		URL:    strings.Replace(server.URL, "://", "://ada:SECRET-password@", 1) + "?key=SECRET%2Fquery",
		Header: http.Header{"X-Team": {"SECRET-" + strings.Repeat("long", 100)}, "Cookie": {"sid=SECRET-cookie"}},
		Tools:  map[string]map[string]any{"calculator": {"expression": "1", "apiKey": "SECRET-input"}},
		Allow:  everything,
	})
	g.Expect(report.Verdict).To(Equal(reports.Fail))

	var all bytes.Buffer
	for _, write := range []func(io.Writer) error{report.WriteJSON, report.WriteHTML, report.WriteJUnit, report.WriteMarkdown} {
		g.Expect(write(&all)).To(Succeed())
	}
	g.Expect(all.String()).To(ContainSubstring("$MCPCONFORM_HEADER_X_TEAM"))
	for _, secret := range []string{"SECRET", "longlong", "YWRhOlNFQ1JFVC1wYXNzd29yZA"} {
		g.Expect(strings.Count(all.String(), secret)).To(BeZero(), secret)
	}
	again, err := Rejudge(report)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Summary).To(Equal(report.Summary))
}

func TestTheProtocolIsFoundByReading(t *testing.T) {
	g, mock := NewWithT(t), newMock(t, mockserver.Options{})
	report := mustRun(t, Config{Handler: mock, URL: "/mcp"})
	g.Expect(report.Protocol).To(Equal(reports.Context))
	g.Expect(report.Summary.Failed).To(BeZero())
	g.Expect(mustRun(t, Config{Handler: mock, URL: "/mcp", Only: []string{"context"}}).Protocol).To(Equal(reports.Context))

	guarded := newMock(t, mockserver.Options{APIKey: "some-key-1"})
	g.Expect(mustRun(t, Config{Handler: guarded, URL: "/mcp", Token: "some-key-1"}).Protocol).To(Equal(reports.Context))

	for want, config := range map[string]Config{
		"use --protocol context":                     {URL: "/mcp", Protocol: reports.Control},
		"matches no check of the Model Control":      {Only: []string{"context"}},
		"matches no check of the Model Context":      {URL: "/mcp", Only: []string{"models"}},
		`"nope" matches no check`:                    {Skip: []string{"nope"}},
		"leave no check to run":                      {Only: []string{"inference.text"}, Allow: []string{"none"}},
		"use all, none, or any of inference, state":  {Allow: []string{"everything"}},
		`the protocol "rest" is neither control nor`: {Protocol: "rest"},
	} {
		config.Handler = mock
		_, err := Run(t.Context(), config)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
