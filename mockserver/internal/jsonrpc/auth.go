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

// Metadata describes the resource whose path follows MetadataPath. The
// protocol demands an authorization server, so the mock names itself, though it issues no tokens.
func Metadata(r *http.Request) []byte {
	resource := wire.PublicURL(r)
	resource.Path = strings.TrimPrefix(resource.Path, MetadataPath)
	return encode(object{
		"resource":                 resource.String(),
		"authorization_servers":    []string{resource.Scheme + "://" + resource.Host},
		"bearer_methods_supported": []string{"header"},
	})
}
