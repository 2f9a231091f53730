package rest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// Names that no server has.
const (
	noModel    = "mcpconform-no-such-model"
	noTool     = "mcpconform-no-such-tool"
	noModule   = "mcpconform-no-such-module"
	noResource = "mcpconform-no-such-resource"
	noRoute    = "/mcpconform-no-such-route"
)

// call is a request to an endpoint and, once sent, the answer that counts.
type call struct {
	*engine.Exchange
	// server is set once the call is sent.
	server   *server
	endpoint schemas.Endpoint
	// id fills the endpoint's path parameter.
	id string
	// query follows the path, with its question mark.
	query   string
	request engine.Request
	// encoded is the attempt with the id percent-encoded, where that differs from raw.
	encoded *engine.Exchange
	// spelling is how the id was written in the attempt that counts. Set beforehand, it is the one to try first.
	spelling string
	// basis holds plainer calls. When one of those is wrong, this one shows nothing new.
	basis []*call
	// model is the plain call that this one varies, with the habits named.
	model  *call
	habits []string

	// entry is what a list says of the item that the call reads.
	entry any
	// visit and kind are set for inference with a model that the run chose.
	visit *visit
	kind  schemas.Kind
}

// to prepares a call to one of the standard's endpoints. step tells it from the probe's other calls.
func to(endpointID, id, step string) *call {
	endpoint := schemas.EndpointByID(endpointID)
	inference := endpoint.Requests != nil
	c := &call{endpoint: endpoint, id: id, request: engine.Request{
		Step: step, Subject: strings.TrimSpace(endpointID + " " + Clip(id)),
		Endpoint: endpoint.String(), Method: endpoint.Method, Header: http.Header{},
		Inference: inference, Unhealthy: endpointID == "health.check", Vital: endpointID == "models.list",
		Lasting: endpoint.Method == http.MethodPost && !inference && endpointID != "tools.call" && id != noModel && id != noModule,
	}}
	if endpointID == namedRoute {
		c.request.Group = id
	}
	return c
}

// toPath prepares a call that no endpoint should serve.
func toPath(method, path, step string) *call {
	return &call{
		endpoint: schemas.Endpoint{Path: path},
		request:  engine.Request{Step: step, Subject: method + " " + path, Method: method, Invalid: true},
	}
}

type object = map[string]any

func (c *call) withJSON(body object) *call {
	encoded, _ := json.Marshal(body) // Bodies are literals, or were read from JSON.
	return c.withBody("application/json", string(encoded))
}

func (c *call) withBody(contentType, body string) *call {
	c.request.Header.Set("Content-Type", contentType)
	c.request.Body = []byte(body)
	return c
}

func (c *call) withForm(form []engine.FormField) *call {
	c.request.Form = form
	return c
}

func (c *call) invalid() *call {
	c.request.Invalid = true
	return c
}

// alone keeps other requests out of the way, so that a server which dies of this one fails its check.
func (c *call) alone() *call {
	c.request.Alone, c.request.Unwitnessed = true, true
	return c
}

// again prepares the same request as another step.
func (c *call) again(step string) *call {
	request := c.request
	request.Step, request.Header, request.Settled, request.Follows = step, request.Header.Clone(), nil, nil
	return &call{endpoint: c.endpoint, id: c.id, request: request}
}

// numbered tells apart the calls of one step.
func (c *call) numbered(n int) *call {
	c.request.Subject += " " + strconv.Itoa(n+1)
	return c
}

func (c *call) after(basis ...*call) *call {
	c.basis = append(c.basis, basis...)
	return c
}

// item names what a call is about, whichever of that thing's routes it takes.
func (c *call) item() string {
	collection, _, _ := strings.Cut(c.endpoint.Path, "{")
	return collection + c.id
}

// rejected reports whether the endpoint itself answered with a 4xx.
func (c *call) rejected() bool { return c.Status()/100 == 4 && !c.Refused() }

func (c *call) hasStatus(statuses ...int) bool { return slices.Contains(statuses, c.Status()) }

// missing reports whether the answer shows that the route cannot be relied on at all.
func (c *call) missing() bool {
	return !c.OK() && (!c.Whole() || c.Refused() || c.hasStatus(http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented))
}

// outstanding reports whether the server may still be at work on a request that we, or its proxy, gave up on.
func (c *call) outstanding() bool {
	return c.hasStatus(http.StatusGatewayTimeout) || c.Response == nil && c.Trouble != nil && c.Trouble.Kind != reports.Broken
}

// saysAlready reports whether a failure only means that there was nothing to change.
func (c *call) saysAlready() bool {
	said := string(c.Body())
	if c.server.clips {
		said = Show(c.Body())
	}
	return !c.OK() && (c.hasStatus(http.StatusConflict) || strings.Contains(strings.ToLower(said), "already"))
}

// number reads a member as a float. An absurd one becomes infinite, which still compares.
func (c *call) number(member string) (float64, bool) {
	value, _ := c.Field(member)
	literal, isNumber := value.(json.Number)
	parsed, _ := literal.Float64()
	return parsed, isNumber
}
