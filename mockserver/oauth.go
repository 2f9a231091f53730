package mockserver

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/oauth"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// The client that a mock with [Options.OAuth] knows from the start. It may use client credentials, or any loopback redirect URI.
const OAuthClient, OAuthSecret = oauth.Client, oauth.Secret

// TokenFor returns an access token with every scope for the resource at a URL, to spare a test
// the login. It is empty without [Options.OAuth], or for a text that is no URL.
func (s *Server) TokenFor(resource string) string {
	if s.issuer == nil {
		return ""
	}
	return s.issuer.TokenFor(resource)
}

// Browse stands in for a person's browser at the login page of a mock with [Options.SkipConsent].
func Browse(ctx context.Context, page string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the login page answered %s", response.Status)
	}
	return nil
}

// serveIssuer answers for the authorization server, which all sessions share, under the root session's faults.
func (s *Server) serveIssuer(x *exchange, r *http.Request) (err error) {
	var handler http.Handler = s.issuer
	if r.URL.Path == oauth.MetadataPath {
		if handler, err = s.sessions.find("").faults.Wrap(handler, "", s.options.Seed, x.noteFault); err != nil {
			return err
		}
	}
	handler.ServeHTTP(x, r)
	return nil
}

// clockOf is the time in the session that a resource's URL names, by which its tokens expire.
func (s *Server) clockOf(resource *url.URL) time.Time {
	name, _ := s.enter(&http.Request{URL: resource}) // Any other resource goes by the root's clock.
	if session := s.sessions.find(name); session != nil {
		return session.State().Now()
	}
	return time.Now()
}

func (s *Server) scopes() []string {
	if s.issuer == nil {
		return nil
	}
	return oauth.Scopes
}

// granted is the scopes of a request's access token, or nil if it has no valid one.
func (s *Server) granted(r *http.Request) []string {
	if s.issuer == nil || !isContext(r) {
		return nil
	}
	return s.issuer.Granted(r)
}

// checkScope refuses a valid access token that does not allow the request.
func (s *Server) checkScope(w http.ResponseWriter, r *http.Request) error {
	granted, needed := s.granted(r), oauth.ScopeRead
	if granted == nil {
		return nil
	}
	if wire.ParseMessage((&kit.Call{Request: r}).Body()).Method == "tools/call" {
		needed = oauth.ScopeCall
	}
	if slices.Contains(granted, needed) {
		return nil
	}
	w.Header().Set("WWW-Authenticate", jsonrpc.Challenge(r, "insufficient_scope", []string{needed}))
	return core.Errorf(http.StatusForbidden, "forbidden", "the token lacks the scope %s", needed)
}
