package faults

import (
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

// These faults show only when authentication is on.
func rpcAuthFaults() []Fault {
	refusals := func(edit func(*Call, *Answer)) action {
		return onlyIf(rpcCalls, func(w http.ResponseWriter, c *Call) {
			answer := c.Record()
			if answer.Status == http.StatusUnauthorized {
				edit(c, answer)
			}
			answer.Send(w)
		})
	}
	// The metadata's usual address is outside /mcp, so a fault that changes it serves it from a query of /mcp.
	const query = "resource-metadata"
	wantsMetadata := func(c *Call) bool { return c.Request.URL.Query().Has(query) }
	metadata := func(edit func(document object)) action {
		return either(wantsMetadata, func(w http.ResponseWriter, c *Call) {
			answer := c.rpcFresh()
			answer.response = object{"resource": wire.Endpoint(c.Request).String(), "authorization_servers": []string{"https://login.example.invalid"}}
			edit(answer.response)
			answer.frame().Send(w)
		},
			refusals(func(c *Call, a *Answer) {
				a.Header.Set("WWW-Authenticate", `bearer realm="a, b", resource_metadata="`+wire.Endpoint(c.Request).String()+"?"+query+`", scope="read write"`)
			}))
	}
	bare := refusals(func(_ *Call, a *Answer) { a.Header.Set("WWW-Authenticate", "Bearer") })
	anonymous := func(c *Call) bool { return c.Request.Header.Get("Authorization") == "" }
	return []Fault{
		rpcFault(BreaksShould, "anonymous-403", "auth.challenge", "A request without credentials gets 403 and no challenge.",
			anonymous, refusals(func(_ *Call, a *Answer) {
				a.Status = http.StatusForbidden
				a.Header.Del("WWW-Authenticate")
			})),
		rpcFault(BreaksShould, "bare-challenge", "auth.metadata-offered", "Only 2025-06-18 is served, and its 401 does not point to resource metadata.",
			always, around(bare, rpcOnlyRevision(revisions.V20250618))),
		rpcLegal("well-known-only", "Only 2025-11-25 is served, and its 401 leaves the resource metadata to be found at the well-known address.",
			always, around(bare, rpcOnlyRevision(revisions.LatestWithHandshake()))),
		rpcLegal("metadata-elsewhere", "The challenge has several parameters, and points to metadata at an unusual address.",
			always, metadata(func(document object) { document["scopes_supported"] = []string{"read", "write"} })),
		rpcFault(BreaksMust, "no-authorization-servers", "auth.metadata", "The resource metadata names no authorization server.",
			always, metadata(func(document object) { delete(document, "authorization_servers") })),
		rpcFault(BreaksMust, "bad-token-500", "auth.invalid-token", "A wrong token gets 500, not 401.",
			not(anonymous), refusals(func(_ *Call, a *Answer) { a.Status = http.StatusInternalServerError })),
	}
}
