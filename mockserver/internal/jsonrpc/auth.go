package jsonrpc

import (
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// MetadataPath is where RFC 9728 puts the metadata of a protected resource: between its host and its path.
const MetadataPath = "/.well-known/oauth-protected-resource"

// Challenge is the WWW-Authenticate header of a refusal of r. code says what is wrong with its token, if it has one.
func Challenge(r *http.Request, code string, scopes []string) string {
	metadata := wire.PublicURL(r)
	metadata.Path = MetadataPath + metadata.Path
	challenge := `Bearer resource_metadata="` + metadata.String() + `"`
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="` + code + `"`
	}
	if scopes != nil {
		challenge += `, scope="` + strings.Join(scopes, " ") + `"`
	}
	return challenge
}

// Metadata describes the resource whose path follows MetadataPath. The
// protocol demands an authorization server, so the mock names itself, even where it issues no tokens.
func Metadata(r *http.Request, scopes []string) []byte {
	resource := wire.PublicURL(r)
	resource.Path = strings.TrimPrefix(resource.Path, MetadataPath)
	document := object{
		"resource":                 resource.String(),
		"authorization_servers":    []string{resource.Scheme + "://" + resource.Host},
		"bearer_methods_supported": []string{"header"},
	}
	if scopes != nil {
		document["scopes_supported"] = scopes
	}
	return encode(document)
}
