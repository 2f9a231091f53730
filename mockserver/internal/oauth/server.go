// Package oauth is the mock's authorization server: OAuth 2.1 with PKCE, resource
// indicators and dynamic registration, for one user who needs no password.
package oauth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// The server's address, its one built-in client, and its scopes.
const (
	MetadataPath         = "/.well-known/oauth-authorization-server"
	Client, Secret       = "mock-client", "mock-secret"
	ScopeRead, ScopeCall = "mcp:read", "mcp:call"
)

const (
	codeLife, tokenLife, refreshLife = 10 * time.Minute, time.Hour, 30 * 24 * time.Hour
	maxBody, maxKept                 = 16 << 10, 4096
)

// Scopes are all that there are.
var Scopes = []string{ScopeRead, ScopeCall}

type object = map[string]any

// Server answers at the paths that Serves names.
type Server struct {
	http.Handler
	now         func(resource *url.URL) time.Time
	skipConsent bool

	// clients holds the redirect URIs of each.
	clients                      store[[]string]
	codes, tokens, refreshTokens store[grant]
}

// grant is what a code or a token stands for.
type grant struct {
	client   string
	resource *url.URL
	scopes   []string
	expires  time.Time
	// A code is good only with its redirect URI and the verifier of its challenge.
	redirect, challenge string
}

// New returns a server whose grants for a resource expire by the clock that now gives for it.
func New(now func(resource *url.URL) time.Time, skipConsent bool) *Server {
	mux := http.NewServeMux()
	s := &Server{Handler: http.MaxBytesHandler(mux, maxBody), now: now, skipConsent: skipConsent}
	mux.HandleFunc("GET "+MetadataPath, metadata)
	mux.HandleFunc("POST /oauth/register", s.register)
	mux.HandleFunc("GET /oauth/authorize", s.authorize)
	mux.HandleFunc("POST /oauth/authorize", s.authorize)
	mux.HandleFunc("POST /oauth/token", s.token)
	return s
}

// Serves reports whether a path is the authorization server's.
func Serves(path string) bool { return path == MetadataPath || strings.HasPrefix(path, "/oauth/") }

func issuer(r *http.Request) string {
	own := wire.PublicURL(r)
	return own.Scheme + "://" + own.Host
}

func metadata(w http.ResponseWriter, r *http.Request) {
	at := issuer(r)
	send(w, http.StatusOK, object{
		"issuer": at, "authorization_endpoint": at + "/oauth/authorize", "token_endpoint": at + "/oauth/token", "registration_endpoint": at + "/oauth/register",
		"scopes_supported": Scopes, "response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"grant_types_supported":                 []string{"authorization_code", "refresh_token", "client_credentials"},
		"token_endpoint_auth_methods_supported": []string{"none", "client_secret_basic", "client_secret_post"},

		"authorization_response_iss_parameter_supported": true,
	})
}

type anyAudience struct{}

// ForAnyAudience marks a request whose token a fault lets in, whichever server it is for.
func ForAnyAudience(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), anyAudience{}, true))
}

// Granted is the scopes of a request's access token. It is nil unless that is current, and for the URL that was asked.
func (s *Server) Granted(r *http.Request) []string {
	g, found := s.tokens.get(guard.Bearer(r))
	if !found || s.expired(g) || g.resource.String() != wire.PublicURL(r).String() && r.Context().Value(anyAudience{}) == nil {
		return nil
	}
	return g.scopes
}

func (s *Server) expired(g grant) bool { return !s.now(g.resource).Before(g.expires) }

func (s *Server) issue(into *store[grant], g grant, life time.Duration) string {
	g.expires = s.now(g.resource).Add(life)
	return into.add(g)
}

func send(w http.ResponseWriter, status int, document object) {
	body, _ := json.Marshal(document) //nolint:errchkjson // It holds only plain values.
	w.Header().Set("Cache-Control", "no-store")
	wire.Send(w, status, body)
}

// refusal is an OAuth error.
type refusal struct{ code, description string }

func (e *refusal) send(w http.ResponseWriter) {
	status := http.StatusBadRequest
	if e.code == "invalid_client" {
		status = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", `Basic realm="mcpconform"`)
	}
	send(w, status, object{"error": e.code, "error_description": e.description})
}

// store keeps values under random keys, and forgets the oldest when it is full.
type store[T any] struct {
	mu     sync.Mutex
	values map[string]T
	keys   []string
}

func (s *store[T]) add(value T) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.values == nil {
		s.values = map[string]T{}
	} else if len(s.keys) == maxKept {
		delete(s.values, s.keys[0])
		s.keys = s.keys[1:]
	}
	key := rand.Text()
	s.values[key], s.keys = value, append(s.keys, key)
	return key
}

func (s *store[T]) get(key string) (T, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, found := s.values[key]
	return value, found
}

// take is get for what may be used only once.
func (s *store[T]) take(key string) (T, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, found := s.values[key]
	delete(s.values, key)
	return value, found
}
