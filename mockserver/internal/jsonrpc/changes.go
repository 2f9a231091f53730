package jsonrpc

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// These bound what the clients of one session of the mock can subscribe to.
const (
	maxWatched    = 10_000
	maxWatchedURI = 2048
)

// announceChanges tells clients of each change to what the session offers, until it ends.
func (e *endpoint) announceChanges(announced *core.View) {
	for {
		changed := e.session.Changed()
		if view := e.session.View(); view != announced {
			e.announce(announced, view)
			announced = view
		}
		select {
		case <-changed:
		case <-e.session.Done():
			return
		}
	}
}

func (e *endpoint) announce(old, view *core.View) {
	// The SDK announces a list only when its own registry changes. That is never listed, so a placeholder will do.
	const placeholder = "mcpconform:changed"
	before, now := offerOf(old), offerOf(view)
	if !now.tools.equal(before.tools) {
		e.server.AddTool(&mcp.Tool{Name: placeholder, InputSchema: map[string]any{"type": "object"}}, nil)
	}
	if !now.resources.equal(before.resources) || !now.templates.equal(before.templates) {
		e.server.AddResource(&mcp.Resource{URI: placeholder}, nil)
	}
	if !now.prompts.equal(before.prompts) {
		e.server.AddPrompt(&mcp.Prompt{Name: placeholder}, nil)
	}
	e.mirrorHeaders()

	e.mu.Lock()
	watched := slices.Collect(maps.Keys(e.watched))
	e.mu.Unlock()
	for _, uri := range watched {
		was, wasErr := old.ReadResource(uri)
		is, isErr := view.ReadResource(uri)
		if (wasErr == nil) != (isErr == nil) || !reflect.DeepEqual(was, is) {
			_ = e.server.ResourceUpdated(e.life, &mcp.ResourceUpdatedNotificationParams{URI: uri}) // It never fails.
		}
	}
}

// watch takes any URI, as its resource may come with the next change.
func (e *endpoint) watch(_ context.Context, request *mcp.SubscribeRequest) error {
	uri := request.Params.URI
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case uri == "" || len(uri) > maxWatchedURI:
		return failure(wire.InvalidParams, "a URI to subscribe to must have 1 to %d bytes", maxWatchedURI)
	case !e.watched[uri] && len(e.watched) == maxWatched:
		return failure(wire.InvalidParams, "clients have subscribed to %d URIs, which is the limit until the mock is reset", maxWatched)
	}
	e.watched[uri] = true
	return nil
}

// mirrorHeaders registers the tools that have x-mcp-header, whose headers the SDK then checks.
func (e *endpoint) mirrorHeaders() {
	e.mu.Lock()
	defer e.mu.Unlock()
	wanted := offerOf(e.session.View()).mirrored
	if !e.stdio && !slices.Equal(wanted, e.mirrored) && !reflect.DeepEqual(wanted, e.mirrored) {
		for _, tool := range e.mirrored {
			e.server.RemoveTools(tool.Name)
		}
		for _, tool := range wanted {
			e.mirror(tool)
		}
	}
	e.mirrored = wanted
}

func (e *endpoint) mirror(tool *mcp.Tool) {
	// The SDK panics on an invalid annotation. Such a tool is still listed, as configured, for clients to reject.
	defer func() { _ = recover() }()
	e.server.AddTool(tool, nil)
}
