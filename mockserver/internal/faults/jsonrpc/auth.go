package jsonrpc

import (
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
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
			HasHeader("Authorization"), refusals(WithStatus(http.StatusInternalServerError))),
	}
}
