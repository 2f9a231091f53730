package mockserver

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

func TestEveryEndpointIsProtectedAlike(t *testing.T) {
	for header, options := range map[[2]string]Options{
		{"Authorization", "bearer open-sesame"}: {Token: "open-sesame"},
		{"X-API-Key", "open-sesame"}:            {APIKey: "open-sesame"},
	} {
		c := start(t, options)
		guarded := append(schemas.Endpoints(), schemas.Endpoint{Method: http.MethodGet, Path: "/_mock/journal"})
		for _, endpoint := range guarded {
			call := func(c client) answer { return c.do(endpoint.Method, examplePath(endpoint), exampleBody) }
			c.refused(call(c), 401, "missing", header[0])
			c.refused(call(c.with(header[0], header[1]+"x")), 401, "wrong")
			c.Expect(call(c.session("unknown")).Header.Get("WWW-Authenticate")).NotTo(BeEmpty())
			c.ok(call(c.session(endpoint.Method + endpoint.ID).with(header[:]...)))
		}
		c.refused(c.with("X-Mock-Fault", "error-500").get("/"), 401)
		c.Expect(c.mock.sessions.find("unknown")).To(BeNil())
		c.Expect(c.with(header[:]...).get("/status").at("activeModel")).To(Equal("gpt-4"))
	}
}

func TestAControlTokenIsTheOnlyKeyToTheControlAPI(t *testing.T) {
	c := start(t, Options{Token: "for-clients", ControlToken: "for-tests"})
	c.refused(c.with("Authorization", "Bearer for-clients").post("/_mock/reset", ""), 401)
	c = c.with("Authorization", "Bearer for-tests")
	c.ok(c.post("/_mock/reset", ""))
	c.ok(c.get("/models"))
}

func TestAnExposedListenerClosesTheControlAPIButTakesAnyHost(t *testing.T) {
	g := NewWithT(t)
	server, err := New(Options{})
	g.Expect(err).NotTo(HaveOccurred())
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)})
	g.Expect(timed(ctx, server, "/model/deactivate", "").Code).To(Equal(200))
	g.Expect(timed(ctx, server, "/_mock/reset", "").Code).To(Equal(403))
}

func TestLoopbackAndListedOriginsShareWithCredentials(t *testing.T) {
	c := start(t, Options{Token: "open-sesame", CORSOrigins: []string{"HTTPS://App.example:443/", "https://*.preview.example"}})
	for _, origin := range []string{"http://localhost:5173", "https://127.0.0.2", "http://[::1]:8080", "http://app.localhost", "https://app.example", "https://pr-1.preview.example"} {
		page := c.with("Origin", origin)
		shared := And(HaveHTTPHeaderWithValue("Access-Control-Allow-Origin", origin), HaveHTTPHeaderWithValue("Access-Control-Allow-Credentials", "true"))
		preflight := page.with("Access-Control-Request-Method", "PATCH", "Access-Control-Request-Headers", "authorization,x-mock-fault").do(http.MethodOptions, "/_mock/settings", "")
		c.Expect(preflight.Response).To(And(shared, HaveHTTPStatus(204), HaveHTTPHeaderWithValue("Access-Control-Allow-Headers", "authorization,x-mock-fault")))
		c.Expect(page.get("/models").Response).To(And(shared, HaveHTTPStatus(401), HaveHTTPHeaderWithValue("Access-Control-Expose-Headers", ContainSubstring("Retry-After"))))
	}
}

func TestOtherSitesCanNeitherReadNorChange(t *testing.T) {
	c := start(t, Options{AllowedHosts: []string{"mock.test"}})
	for _, header := range [][]string{
		{"Origin", "https://other.example"}, {"Origin", "null"}, {"Origin", "http://localhost.other.example"}, {"Origin", "http://localhost@other.example"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "cross-site", "Referer", "https://other.example/"},
		{"Host", "other.example"}, {"Host", "other.example:3000", "Origin", "http://other.example:3000"},
	} {
		unknown := c.with(header...)
		for _, a := range []answer{unknown.post("/model/deactivate", ""), unknown.get("/_mock/journal"), unknown.session("new").get("/")} {
			c.refused(a, 403, "allow it with")
			c.Expect(a.Header.Get("Access-Control-Allow-Origin")).To(BeEmpty())
		}
		c.Expect(unknown.post("/mcp", "{}").Response).To(HaveHTTPStatus(403))
	}
	c.Expect(c.get("/_mock/sessions").at("sessions")).To(BeEmpty())
	c.Expect(c.get("/_mock/journal").at("total")).To(BeZero())
	for _, header := range [][]string{{"Host", "LOCALHOST:1"}, {"Host", "mock.test:80", "Origin", "http://mock.test:80"}, {"Sec-Fetch-Site", "cross-site", "Referer", "http://localhost:5173/"}} {
		c.Expect(c.with(header...).get("/status").at("activeModel")).To(Equal("gpt-4"))
	}
}

func TestTLSServesHTTP2(t *testing.T) {
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	c := start(t, Options{TLS: &tls.Config{Certificates: lender.TLS.Certificates}})
	response, err := lender.Client().Do(c.with("X-Mock-Timing", "tokensPerSecond=200").request(http.MethodPost, "/model/infer", strings.NewReader(threeTokens)))
	c.Expect(err).NotTo(HaveOccurred())
	c.Expect(response.ProtoMajor).To(Equal(2))
	c.Expect(response).To(HaveHTTPBody(HaveSuffix("data: [DONE]\n\n")))
}

func TestAClientThatSendsAllBeforeItReadsSeesAnEarlyRefusal(t *testing.T) {
	c := start(t, Options{Token: "open-sesame"}).session("new").with("Content-Type", formType)
	request := c.request(http.MethodPost, transcribe, strings.NewReader(form("a.wav", silence(2000))))
	conn, err := net.Dial("tcp", request.URL.Host)
	c.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	c.Expect(request.Write(conn)).To(Succeed())
	c.Expect(http.ReadResponse(bufio.NewReader(conn), request)).To(HaveHTTPStatus(401))
}
