package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpconform/mcpconform/internal/lists"
)

const maxDocument = 1 << 20

// discover finds the target's metadata and its authorization server's. The SDK's own discovery
// drops what it refuses without a word, and a user of this suite needs the reason.
func (l *Login) discover(ctx context.Context, challenge Challenge) (*oauthex.ProtectedResourceMetadata, *oauthex.AuthServerMeta, error) {
	places := lists.Map(ResourcePaths(l.Target), func(path string) string { return Origin(l.Target) + path })
	if challenge.Metadata != "" {
		places = []string{challenge.Metadata}
	}
	resource, err := first(ctx, l.client, places, func(m *oauthex.ProtectedResourceMetadata) bool { return m.Resource != "" })
	switch {
	case err != nil && challenge.Metadata != "":
		return nil, nil, err
	case err != nil:
		// In 2025-03-26, a server is its own authorization server.
		resource = &oauthex.ProtectedResourceMetadata{Resource: l.Target.String(), AuthorizationServers: []string{Origin(l.Target)}}
	case !Covers(resource.Resource, l.Target):
		return nil, nil, fmt.Errorf("the resource metadata is for %.200q, not for %s", resource.Resource, l.Target)
	}

	named := Choose(resource.AuthorizationServers, l.Issuer)
	address := Address(named)
	switch {
	case address == nil:
		return nil, nil, fmt.Errorf("the server names the authorization servers %.200q, and none can be used or matches --oauth-issuer", resource.AuthorizationServers)
	case l.Secret != "" && l.Issuer == "":
		return nil, nil, fmt.Errorf("the server names the authorization server %.200q; if the client secret is for that one, give it with --oauth-issuer", named)
	}
	places = lists.Map(IssuerPaths(address), func(path string) string { return Origin(address) + path })
	issuer, err := first(ctx, l.client, places, func(m *oauthex.AuthServerMeta) bool { return m.Issuer != "" })
	if err == nil && !sameIssuer(issuer.Issuer, named) {
		err = fmt.Errorf("the metadata of %.200q is that of another issuer, %.200q", named, issuer.Issuer)
	}
	return resource, issuer, err
}

// first returns the first document that is of the kind sought, or else what was wrong with the first place.
func first[T any](ctx context.Context, client *http.Client, places []string, sought func(*T) bool) (*T, error) {
	var problems []error
	for _, place := range places {
		var document T
		err := get(ctx, client, place, &document)
		if err == nil && sought(&document) {
			return &document, nil
		}
		problems = append(problems, err)
	}
	if problems[0] == nil {
		return nil, fmt.Errorf("the document at %.200q is no metadata", places[0])
	}
	return nil, fmt.Errorf("no metadata at %.200q: %w", places[0], problems[0])
}

func get(ctx context.Context, client *http.Client, address string, document any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(document)
}

// offers reports whether a list in some metadata has all the values. One that is left out rules out none.
func offers(list []string, values ...string) bool {
	return list == nil || !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(list, value) })
}
