package jsonrpc

import (
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// MetadataPath is where RFC 9728 puts the metadata of a protected resource: between its host and its path.
const MetadataPath = "/.well-known/oauth-protected-resource"

// Challenge is the WWW-Authenticate header of a 401 to r.
func Challenge(r *http.Request) string {
	metadata := wire.PublicURL(r)
	metadata.Path = MetadataPath + metadata.Path
	challenge := `Bearer resource_metadata="` + metadata.String() + `"`
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// ServeMetadata describes the resource whose path follows MetadataPath. The
// protocol demands an authorization server, so the mock names itself, though it issues no tokens.
func ServeMetadata(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		Refuse(w, http.StatusMethodNotAllowed, "the resource metadata is read with GET")
		return
	}
	resource := wire.PublicURL(r)
	resource.Path = strings.TrimPrefix(resource.Path, MetadataPath)
	wire.Send(w, http.StatusOK, encode(object{
		"resource":                 resource.String(),
		"authorization_servers":    []string{resource.Scheme + "://" + resource.Host},
		"bearer_methods_supported": []string{"header"},
	}))
}
