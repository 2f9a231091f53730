// Package rest serves the 19 endpoints of the Model Control Protocol for one session.
package rest

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// The headers by which one request chooses its own seed and timing.
const (
	seedHeader   = "X-Mock-Seed"
	timingHeader = "X-Mock-Timing"
)

// API is the REST face of a session.
type API struct {
	Session *core.Session
	Metrics Metrics
}

// call is one request on its way to an endpoint.
type call struct {
	*API
	w      http.ResponseWriter
	r      *http.Request
	view   *core.View
	router *router
	route  *route
	// parameter is the id in the path, as it was sent.
	parameter string
	choices   Choices
}

// Choices are the seed and timing of one request.
type Choices struct {
	Seed   uint64
	Timing config.Timing
}

// ReadChoices returns what a request's headers choose, over the session's seed.
func ReadChoices(r *http.Request, session *core.Session) (choices Choices, err error) {
	choices.Seed = session.Seed()
	if values := r.Header[seedHeader]; len(values) > 0 {
		if choices.Seed, err = strconv.ParseUint(values[0], 10, 64); err != nil {
			return choices, core.Invalid("%s: expected a whole number, 0 or more, got %.40q", seedHeader, values[0])
		}
	}
	if values := r.Header[timingHeader]; len(values) > 0 {
		if choices.Timing, err = config.ParseTiming(values[0]); err != nil {
			return choices, core.Invalid("%s: %v", timingHeader, err)
		}
	}
	return choices, nil
}

// Serve answers a request whose path is relative to the session's root, or returns why not.
func (a *API) Serve(w http.ResponseWriter, r *http.Request) (err error) {
	c := call{API: a, w: w, r: r, view: a.Session.View(), router: routes()}
	if c.choices, err = ReadChoices(r, a.Session); err != nil {
		return err
	}
	method := wire.Method(r)
	c.route, c.parameter = c.router.match(method, r.URL.EscapedPath())
	// Inference waits once it knows its model, which may have a latency of its own.
	if c.route == nil || c.route.Requests == nil {
		if _, err := c.awaitLatency(nil); err != nil {
			return err
		}
	}
	switch {
	case c.route == nil:
		return c.serveModuleEndpoint()
	case c.route.Method != method:
		return wire.OtherMethod(w, r, c.route.Method)
	}
	return c.route.serve(c)
}

func (c call) awaitLatency(model *core.Model) (core.Pace, error) {
	pace := c.Session.Pace(model, c.choices.Timing, c.choices.Seed)
	return pace, core.Sleep(c.r.Context(), pace.Latency())
}

// lookUp finds the item that the path names. An id may come encoded as one segment or
// raw, and a raw one may itself hold escapes or a query.
func lookUp[T any](c call, find func(id string) (T, error)) (T, error) {
	decoded, _ := url.PathUnescape(c.parameter) // EscapedPath is always well formed.
	ids := []string{decoded, c.parameter}
	if query := c.r.URL.RawQuery; query != "" && c.route.suffix == "" {
		ids = []string{decoded + "?" + query, c.parameter + "?" + query, decoded, c.parameter}
	}
	for _, id := range ids {
		if item, err := find(id); err == nil {
			return item, nil
		}
	}
	return find(decoded)
}

// missing turns the failure to find "gpt-4/activate" into the wrong method that it really is.
func (c call) missing(err error) error {
	if action, _ := c.router.match(http.MethodPost, c.r.URL.EscapedPath()); action.Method == http.MethodPost {
		return wire.OtherMethod(c.w, c.r, action.Method)
	}
	return err
}

func (c call) send(body []byte) error {
	wire.Send(c.w, http.StatusOK, body)
	return nil
}

func (c call) answer(value any) error { return c.send(wire.Marshal(value)) }
