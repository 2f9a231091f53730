// Package jsonrpc serves the JSON-RPC Model Context Protocol from the same
// sessions as the REST protocol, on the official Go SDK.
//
// The SDK does the transport, the handshake and subscriptions. A gate in front
// of it answers what it gets wrong, and a middleware behind it answers from
// the session's current view, so that no copy of the state can go stale.
package jsonrpc

import (
	"context"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// Hub serves every session of one mock. It builds nothing until a session's first request.
type Hub struct {
	clients clients

	mu        sync.Mutex
	endpoints map[endpointKey]*endpoint
}

type endpointKey struct {
	session *core.Session
	stdio   bool
}

// NewHub returns a hub that serves nothing yet.
func NewHub() *Hub { return &Hub{endpoints: map[endpointKey]*endpoint{}} }

// Serve answers a request to a session's /mcp.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, session *core.Session) {
	h.endpoint(endpointKey{session, wire.OverStdio(r)}).ServeHTTP(w, r)
}

func (h *Hub) endpoint(key endpointKey) *endpoint {
	h.mu.Lock()
	defer h.mu.Unlock()
	if found := h.endpoints[key]; found != nil {
		return found
	}
	life, end := context.WithCancel(context.Background())
	created := newEndpoint(life, key, &h.clients)
	h.endpoints[key] = created
	view := key.session.View()
	go func() {
		created.announceChanges(view)
		end()
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.endpoints, key)
	}()
	return created
}

// endpoint is one SDK server over one session of the mock.
type endpoint struct {
	endpointKey
	// life ends with the session.
	life    context.Context
	clients *clients
	server  *mcp.Server
	bypass  bypass
	// The SDK serves each era with a handler of its own.
	handshake, stateless http.Handler

	mu sync.Mutex
	// watched holds every URI that a client has subscribed to.
	watched map[string]bool
	// mirrored holds the tools whose headers the SDK checks.
	mirrored []*mcp.Tool
}

func newEndpoint(life context.Context, key endpointKey, clients *clients) *endpoint {
	e := &endpoint{endpointKey: key, life: life, clients: clients, watched: map[string]bool{}}
	e.server = mcp.NewServer(e.identity(), &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{
			Tools:       &mcp.ToolCapabilities{ListChanged: true},
			Resources:   &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true},
			Prompts:     &mcp.PromptCapabilities{ListChanged: true},
			Completions: &mcp.CompletionCapabilities{},
			Logging:     &mcp.LoggingCapabilities{}, //nolint:staticcheck // Logging is deprecated, but part of every revision.
		},
		SubscribeHandler:   e.watch,
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		SetCacheable:       func(_ context.Context, _ mcp.Request, hints *mcp.Cacheable) { hints.CacheScope = cacheScope },
	})
	e.server.AddReceivingMiddleware(e.intercept)
	e.mirrorHeaders()
	handler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return e.server }, &mcp.StreamableHTTPOptions{
			Stateless: stateless, PropagateRequestCancellation: true,
			// The mock guards the Host and the size of the body, alike for both protocols.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
		})
	}
	e.handshake, e.stateless = handler(false), handler(true)
	return e
}

func (e *endpoint) identity() *mcp.Implementation {
	view := e.session.View()
	return &mcp.Implementation{Name: view.Name, Version: view.Version}
}
