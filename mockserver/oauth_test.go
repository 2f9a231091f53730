package mockserver

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/oauth2"
)

const verifier, comeBack = "a-verifier-of-forty-three-characters-or-more", "http://127.0.0.1:1/back"

// oauthClient has registered with a mock, for one of its sessions.
type oauthClient struct {
	client
	id, root, resource string
}

func registered(t *testing.T) oauthClient {
	c := start(t, Options{OAuth: true, SkipConsent: true})
	root := c.get("/.well-known/oauth-authorization-server").at("issuer").(string)
	id := c.post("/oauth/register", `{"redirect_uris":["http://127.0.0.1/back"]}`).at("client_id").(string)
	return oauthClient{c, id, root, root + "/_mock/s/a/mcp"}
}

func changed(form url.Values, changes []string) string {
	for i := 0; i < len(changes); i += 2 {
		form.Set(changes[i], changes[i+1])
	}
	return form.Encode()
}

// authorize gives the query with which the browser would be sent back, or nil if it would not be.
func (c oauthClient) authorize(changes ...string) url.Values {
	response, err := http.DefaultTransport.RoundTrip(c.request(http.MethodGet, "/oauth/authorize?"+changed(url.Values{
		"client_id": {c.id}, "redirect_uri": {comeBack}, "response_type": {"code"}, "resource": {c.resource},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}, changes), nil))
	c.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	if back, err := response.Location(); err == nil {
		return back.Query()
	}
	return nil
}

func (c oauthClient) token(changes ...string) answer {
	form := changed(url.Values{"client_id": {c.id}, "grant_type": {"authorization_code"}, "code_verifier": {verifier}}, changes)
	request := c.request(http.MethodPost, "/oauth/token", strings.NewReader(form))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return c.send(request)
}

func TestTheAuthorizationServerRefusesAClientsMistakes(t *testing.T) {
	c := registered(t)
	for _, to := range []string{"http://127.0.0.1:1/other", "https://elsewhere.invalid/back", ""} {
		c.Expect(c.authorize("redirect_uri", to)).To(BeNil(), to)
	}
	for change, code := range map[[2]string]string{
		{"code_challenge_method", "plain"}: "invalid_request", {"resource", ""}: "invalid_target",
		{"scope", "admin"}: "invalid_scope", {"response_type", "token"}: "unsupported_response_type",
	} {
		c.Expect(c.authorize(change[:]...).Get("error")).To(Equal(code))
	}
	for change, code := range map[[2]string]string{
		{"code_verifier", "other"}: "invalid_grant", {"redirect_uri", comeBack + "/x"}: "invalid_grant", {"resource", c.root}: "invalid_target",
		{"client_id", OAuthClient}: "invalid_client", {"grant_type", "client_credentials"}: "unauthorized_client",
	} {
		c.Expect(c.token("code", c.authorize().Get("code"), change[0], change[1]).at("error")).To(Equal(code))
	}
	c.Expect(c.post("/oauth/register", `{"redirect_uris":["http://elsewhere.invalid/"]}`).at("error")).To(Equal("invalid_redirect_uri"))
}

func TestATokenLastsAnHourOfItsSessionsClock(t *testing.T) {
	c := registered(t)
	status := func(session string, granted answer) int {
		return c.session(session).with("Authorization", "Bearer "+granted.at("access_token").(string), "Content-Type", "application/json", "Accept", "application/json, text/event-stream").
			post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`).StatusCode
	}
	c.session("a").configure(`{"clock":"2030-01-01T00:00:00Z"}`)
	code := c.authorize().Get("code")
	first := c.token("code", code)
	c.Expect(c.token("code", code).at("error")).To(Equal("invalid_grant"))
	c.session("a").configure(`{"clock":"2030-01-01T00:59:59Z"}`)
	c.Expect(status("a", first)).To(Equal(http.StatusOK))
	c.Expect(status("b", first)).To(Equal(http.StatusUnauthorized))

	c.session("a").configure(`{"clock":"2030-01-01T01:00:00Z"}`)
	c.Expect(status("a", first)).To(Equal(http.StatusUnauthorized))
	refresh := []string{"grant_type", "refresh_token", "refresh_token", first.at("refresh_token").(string)}
	c.Expect(status("a", c.token(refresh...))).To(Equal(http.StatusOK))
	c.Expect(c.token(refresh...).at("error")).To(Equal("invalid_grant"))
}
