package oauth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
)

const consentPage = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Log in to the mock</title>
<h1>Log in to the mock</h1><p>A client at <b>%s</b> asks for <b>%s</b> on <b>%s</b>.</p>
<form method="post"><button name="allow" value="yes">Allow</button> <button>Deny</button></form></html>`

// register makes every client a public one, which RFC 7591 lets a server decide.
func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		RedirectURIs []string `json:"redirect_uris"`
	}
	err := json.NewDecoder(r.Body).Decode(&client)
	if err != nil || len(client.RedirectURIs) == 0 || slices.ContainsFunc(client.RedirectURIs, func(uri string) bool { return redirectURI(uri) == nil }) {
		(&refusal{"invalid_redirect_uri", "send JSON with redirect_uris: loopback, https or an app's own scheme, with no fragment"}).send(w)
		return
	}
	send(w, http.StatusCreated, object{
		"client_id": s.clients.add(client.RedirectURIs), "redirect_uris": client.RedirectURIs,
		"token_endpoint_auth_method": "none", "grant_types": []string{"authorization_code", "refresh_token"}, "response_types": []string{"code"},
	})
}

// redirectURI is nil for one that no client may have.
func redirectURI(text string) *url.URL {
	uri, err := url.Parse(text)
	if err != nil || uri.Scheme == "" || uri.Opaque != "" || strings.Contains(text, "#") || uri.Scheme == "http" && !guard.IsLoopback(uri.Hostname()) {
		return nil
	}
	return uri
}

// mayRedirect lets a native client choose its loopback port anew (RFC 8252).
func (s *Server) mayRedirect(client string, to *url.URL) bool {
	registered, _ := s.clients.get(client)
	return client == Client && to.Scheme == "http" || slices.ContainsFunc(registered, func(text string) bool {
		uri := redirectURI(text)
		if uri.Scheme == "http" && uri.Hostname() == to.Hostname() {
			uri.Host = to.Host
		}
		return uri.String() == to.String()
	})
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	back := redirectURI(query.Get("redirect_uri"))
	if back == nil || !s.mayRedirect(query.Get("client_id"), back) {
		(&refusal{"invalid_request", "the client is unknown, or the redirect_uri is not one of its own"}).send(w)
		return
	}
	g, refused := requested(query)
	switch {
	case refused != nil:
	case query.Get("response_type") != "code":
		refused = &refusal{"unsupported_response_type", "only code is supported"}
	case query.Get("code_challenge") == "" || query.Get("code_challenge_method") != "S256":
		refused = &refusal{"invalid_request", "PKCE with S256 is required"}
	case s.skipConsent:
	case r.Method != http.MethodPost:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		_, _ = fmt.Fprintf(w, consentPage, html.EscapeString(back.Scheme+"://"+back.Host), strings.Join(g.scopes, " "), html.EscapeString(g.resource.String()))
		return
	case r.PostFormValue("allow") == "":
		refused = &refusal{"access_denied", "the user said no"}
	}
	answer := back.Query()
	answer.Set("iss", issuer(r))
	if query.Has("state") {
		answer.Set("state", query.Get("state"))
	}
	if refused != nil {
		answer.Set("error", refused.code)
		answer.Set("error_description", refused.description)
	} else {
		g.client, g.redirect, g.challenge = query.Get("client_id"), query.Get("redirect_uri"), query.Get("code_challenge")
		answer.Set("code", s.issue(&s.codes, g, codeLife))
	}
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusSeeOther)
}

// requested reads the resource and the scopes. Any resource will do, so that a test can get a token for another audience.
func requested(form url.Values) (grant, *refusal) {
	resource, err := url.Parse(form.Get("resource"))
	scopes := strings.Fields(cmp.Or(strings.TrimSpace(form.Get("scope")), strings.Join(Scopes, " ")))
	switch {
	case err != nil || resource.Host == "" || resource.Fragment != "":
		return grant{}, &refusal{"invalid_target", "resource has to be the URL of the MCP server"}
	case slices.ContainsFunc(scopes, func(scope string) bool { return !slices.Contains(Scopes, scope) }):
		return grant{}, &refusal{"invalid_scope", "the scopes are " + strings.Join(Scopes, " and ")}
	}
	return grant{resource: resource, scopes: scopes}, nil
}
