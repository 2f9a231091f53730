package jsonrpc

import (
	"net/http"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/oauth"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

// These faults show only when authentication is on.
func authFaults() []Fault {
	refusals := func(rewrite Rewriting) Action { return OnlyIf(calls, OnStatus(rewrite, http.StatusUnauthorized)) }
	// The metadata's usual address is outside /mcp, so a fault that changes it serves it from a query of /mcp.
	const query = "resource-metadata"
	wantsMetadata := func(c *Call) bool { return c.Request.URL.Query().Has(query) }
	document := func(a *Answer, c *Call) {
		WithJSON(http.StatusOK, Object{"resource": wire.PublicURL(c.Request).String(), "authorization_servers": []string{"https://login.example.invalid"}})(a, c)
	}
	challenge := refusals(func(a *Answer, c *Call) {
		a.Header.Set("WWW-Authenticate", `bearer realm="a, b", resource_metadata="`+wire.PublicURL(c.Request).String()+"?"+query+`", scope="read write"`)
	})
	metadata := func(change Change) Action { return Either(wantsMetadata, Reply(document, with(change)), challenge) }
	bareChallenge := refusals(WithHeader("WWW-Authenticate", "Bearer"))
	challengeWith := func(header string) Action { return refusals(WithHeader("WWW-Authenticate", header)) }
	resource := func(change func(string) string) Action { return metadata(At("resource", Only(change))) }
	rescope := func(scope string) Rewriting {
		return func(a *Answer, _ *Call) {
			rest, _, _ := strings.Cut(a.Header.Get("WWW-Authenticate"), ", scope=")
			a.Header.Set("WWW-Authenticate", rest+scope)
		}
	}
	// Whoever has no token may shake hands, and do no more.
	opens := AllOf(to("initialize", "notifications/initialized"), Not(HasHeader("Authorization")))
	openHandshake := func(otherwise Action) Action { return Either(opens, admit, otherwise) }
	crash := OnlyIf(HasHeader("Authorization"), refusals(WithStatus(http.StatusInternalServerError)))
	return []Fault{
		Should("anonymous-403", "auth.challenge", "A request without credentials gets 403 and no challenge.",
			Not(HasHeader("Authorization")), refusals(Together(WithStatus(http.StatusForbidden), WithHeader("WWW-Authenticate", "")))),
		Should("bare-challenge", "auth.metadata-offered", "Only 2025-06-18 is served, and its 401 does not point to resource metadata.",
			Always, Around(bareChallenge, onlyRevision(revisions.V20250618))),
		Legal("well-known-only", "Only 2025-11-25 is served, and its 401 leaves the resource metadata to be found at the well-known address.",
			Always, Around(bareChallenge, onlyRevision(revisions.LatestWithHandshake()))),
		Legal("metadata-elsewhere", "The challenge has several parameters, and points to metadata at an unusual address.",
			Always, metadata(Set("scopes_supported", []string{"read", "write"}))),
		Must("no-authorization-servers", "auth.metadata", "The resource metadata names no authorization server.", Always, metadata(Remove("authorization_servers"))),
		Must("bad-token-500", "auth.invalid-token", "A wrong token gets 500, not 401.",
			Always, crash),
		Legal("open-handshake", "A client without a token may shake hands, and gets 401 after that.", Always, openHandshake(Forward)),
		Must("open-handshake-500", "auth.invalid-token", "A client without a token may shake hands, and one with a wrong token gets 500.", Always, openHandshake(crash)),
		Should("bad-token-no-challenge", "auth.challenge-again", "The 401 for a wrong token has no challenge.", HasHeader("Authorization"), challengeWith("")),
		Must("resource-other-scheme", "auth.resource", "The resource metadata has https where the server has http, or the other way round.",
			Always, resource(strings.NewReplacer("http:", "https:", "https:", "http:").Replace)),
		Must("resource-no-url", "auth.resource", "The resource metadata's resource is no URL.", Always, metadata(Set("resource", "not a url"))),
		Should("resource-parent", "auth.resource-exact", "The resource metadata's resource lacks the /mcp of the server's URL.",
			Always, resource(func(url string) string { return strings.TrimSuffix(url, "/mcp") })),
		Legal("resource-upper-case", "The resource metadata writes the URL's scheme in capitals.", Always, resource(strings.NewReplacer("http:", "HTTP:").Replace)),
		Must("empty-issuer", "auth.authorization-servers", "The resource metadata names an empty authorization server.",
			Always, metadata(Set("authorization_servers", []string{""}))),
		Should("offline-access-required", "auth.offline-access", "The resource metadata lists offline_access among its scopes.",
			Always, metadata(Set("scopes_supported", []string{"read", "write", "offline_access"}))),
		Should("403-names-no-scope", "auth.insufficient-scope", "Every 403 says insufficient_scope, and not which scope.",
			calls, OnStatus(WithHeader("WWW-Authenticate", `Bearer error="insufficient_scope"`), http.StatusForbidden)),
		Should("oauth-no-scope", "auth.scope", "With --oauth, the challenge does not say which scopes to ask for.", Always, refusals(rescope(""))),
		Legal("oauth-step-up", "With --oauth, the challenge asks only for the scope to read, so the first tool call gets 403.",
			Always, refusals(rescope(`, scope="`+oauth.ScopeRead+`"`))),
		Must("oauth-any-audience", "auth.audience", "With --oauth, a token that was issued for another server is accepted.",
			Always, First(func(c *Call) { c.Request = oauth.ForAnyAudience(c.Request) })),
	}
}

// admit lets a request in without credentials.
func admit(w http.ResponseWriter, c *Call) {
	c.Request = guard.Waive(c.Request)
	c.Forward(w)
}

// These faults show only with --oauth.
func issuerFaults() []Fault {
	metadata := func(changes ...Change) Action {
		return OnStatus(WithText(func(body string) string { return string(Encode(Apply(Decode([]byte(body)), changes...))) }), http.StatusOK)
	}
	return []Fault{
		Must("oauth-no-metadata", "auth.issuer-metadata", "The authorization server publishes no metadata.", Always, bare(http.StatusNotFound)),
		Must("oauth-relative-endpoint", "auth.issuer-metadata", "The token endpoint is a path, not a URL.", Always, metadata(Set("token_endpoint", "/oauth/token"))),
		Must("oauth-issuer-slash", "auth.issuer", "The issuer ends in a slash that the resource metadata does not have.",
			Always, metadata(At("issuer", Only(func(issuer string) string { return issuer + "/" })))),
		Must("oauth-no-pkce", "auth.pkce", "The metadata does not say that PKCE is supported.", Always, metadata(Remove("code_challenge_methods_supported"))),
		Should("oauth-no-registration", "auth.registration", "Only clients that were registered beforehand can log in.", Always, metadata(Remove("registration_endpoint"))),
		Should("oauth-no-iss", "auth.response-issuer", "The metadata does not promise iss in authorization responses.",
			Always, metadata(Remove("authorization_response_iss_parameter_supported"))),
		Legal("oauth-terse-metadata", "The metadata leaves out the grant types, scopes and client authentication methods, as it may.",
			Always, metadata(Remove("grant_types_supported"), Remove("scopes_supported"), Remove("token_endpoint_auth_methods_supported"))),
	}
}
