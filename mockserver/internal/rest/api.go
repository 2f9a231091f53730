// Package rest serves the 19 endpoints of the Model Control Protocol for one session.
package rest

import (
	"net/http"
	"net/url"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// API is the REST face of a session.
type API struct {
	Session *core.Session
	Metrics Metrics
}

// call is one request on its way to an endpoint.
type call struct {
	*API
	core.Request
	w     http.ResponseWriter
	r     *http.Request
	route *route
	// parameter is the id in the path, as it was sent.
	parameter string
	// input is the body of a POST other than inference.
	input core.Input
}

// Serve answers a request whose path is relative to the session's root, or returns why not.
func (a *API) Serve(w http.ResponseWriter, r *http.Request) (err error) {
	c := call{API: a, w: w, r: r}
	if c.Request, err = a.Session.Begin(r.Header); err != nil {
		return err
	}
	method := wire.Method(r.Method)
	c.route, c.parameter = match(method, r.URL.EscapedPath())
	// Inference waits once it knows its model, which may have a latency of its own.
	if c.route == nil || c.route.Requests == nil {
		if _, err := c.AwaitLatency(r.Context(), nil); err != nil {
			return err
		}
	}
	switch {
	case c.route == nil:
		return c.serveModuleEndpoint()
	case c.route.Method != method:
		return wire.OtherMethod(w, r, c.route.Method)
	}
	if err = c.route.serve(c); err != nil {
		// The failure to find a model "gpt-4/activate" is really a wrong method.
		if action, _ := match(http.MethodPost, r.URL.EscapedPath()); action.Method != method {
			return wire.OtherMethod(w, r, action.Method)
		}
	}
	return err
}

// named makes a handler that serves the item which the path names.
func named[T any](find func(*core.View, string) (T, error), serve func(call, T) error) func(call) error {
	return func(c call) error {
		item, err := lookUp(c, find)
		if err == nil && c.route.Method == http.MethodPost && c.route.Requests == nil {
			c.input, err = c.readInput(c.route.Request)
		}
		if err != nil {
			return err
		}
		return serve(c, item)
	}
}

// lookUp tries each reading of an id, which may come encoded as one segment or raw. A raw one may itself hold escapes or a query.
func lookUp[T any](c call, find func(*core.View, string) (T, error)) (T, error) {
	decoded, _ := url.PathUnescape(c.parameter) // EscapedPath is always well formed.
	ids := []string{decoded, c.parameter}
	if query := c.r.URL.RawQuery; query != "" && c.route.suffix == "" {
		ids = []string{decoded + "?" + query, c.parameter + "?" + query, decoded, c.parameter}
	}
	for _, id := range ids {
		if item, err := find(c.View, id); err == nil {
			return item, nil
		}
	}
	return find(c.View, decoded)
}

// list answers with {name: [describe(item), …]}, which is encoded once for each view.
func list[T, Described any](c call, name string, items []T, describe func(T) Described) error {
	return c.send(c.Derive(c.route, func(*core.View) []byte { return jsonvalue.Marshal(wire.Object{name: lists.Map(items, describe)}) }))
}

func (c call) send(body []byte) error {
	wire.Send(c.w, http.StatusOK, body)
	return nil
}

func (c call) answer(value any) error { return c.send(jsonvalue.Marshal(value)) }
