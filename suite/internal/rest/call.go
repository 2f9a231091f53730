package rest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// call is a request to an endpoint and, once sent, the answer that counts.
type call struct {
	*engine.Exchange
	endpoint schemas.Endpoint
	// id fills the endpoint's path parameter.
	id      string
	request engine.Request
	// encoded is the attempt with the id percent-encoded, where that differs from raw.
	encoded *engine.Exchange
	// spelling is how the id was written in the attempt that counts.
	spelling string
	// basis holds plainer calls; when one of those is at fault, this one shows nothing new.
	basis []*call
	// clipped marks a call of edition 1, which went by the start of an id or a refusal.
	clipped bool
}

// to prepares a call to one of the standard's endpoints.
func to(endpointID, id string, p *engine.Probe, step string) *call {
	endpoint := schemas.EndpointByID(endpointID)
	c := &call{endpoint: endpoint, id: id, request: engine.Request{
		Probe: p, Step: step, Subject: strings.TrimSpace(endpointID + " " + engine.Clip(id)),
		Endpoint: endpoint.String(), Method: endpoint.Method, Header: http.Header{},
		Inference: endpoint.Requests != nil, Unhealthy: endpointID == "health.check", Cleanup: p == probeRestore,
		Lasting: p.Effect == engine.State && endpoint.Method == http.MethodPost && id != noModel && id != noModule,
		Vital:   endpointID == "models.list",
	}}
	if endpointID == named {
		c.request.Group = id
	}
	return c
}

// astray prepares a call that no endpoint should serve.
func astray(method, path string, p *engine.Probe, step string) *call {
	return &call{
		endpoint: schemas.Endpoint{Path: path},
		request:  engine.Request{Probe: p, Step: step, Subject: method + " " + path, Method: method, Invalid: true},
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

func (c *call) invalid() *call {
	c.request.Invalid = true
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

// rejected reports whether the endpoint itself answered with a 4xx.
func (c *call) rejected() bool { return c.Status()/100 == 4 && !c.Refused() }

// hasStatus reports whether the answer has one of the statuses.
func (c *call) hasStatus(statuses ...int) bool { return slices.Contains(statuses, c.Status()) }

// missing reports whether the answer shows that the route cannot be relied on at all.
func (c *call) missing() bool {
	return !c.OK() && (!c.Whole() || c.Refused() || c.hasStatus(http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented))
}

// outstanding reports whether the server may still be at work on a request that we, or its proxy, gave up on.
func (c *call) outstanding() bool {
	return c.hasStatus(http.StatusGatewayTimeout) || c.Response == nil && c.Trouble != nil && c.Trouble.Kind != reports.Broken
}

// done reports whether a change back succeeded. Headers alone do not show it.
func (d *driver) done(c *call) bool { return c.OK() && (c.Trouble == nil || !d.Corrected(2)) }

// saysAlready reports whether a failure only means that there was nothing to change.
func (c *call) saysAlready() bool {
	said := string(c.Body())
	if c.clipped {
		said = engine.Show(c.Body())
	}
	return !c.OK() && (c.hasStatus(http.StatusConflict) || strings.Contains(strings.ToLower(said), "already"))
}

// send makes the calls at once and returns the first.
func (d *driver) send(calls ...*call) *call {
	for _, c := range calls {
		if c.endpoint.ID == active {
			c.request.Follows = d.model.change
		}
	}
	engine.Map(d.Session, calls, d.reach)
	for _, c := range calls {
		if c.OK() && c.id != "" {
			d.spellings[c.id] = c.spelling
		}
		if c.request.Probe != probeRestore {
			d.model.note(c)
			d.module.note(c)
			d.calls = append(d.calls, c)
		}
	}
	if len(calls) == 0 {
		return nil
	}
	return calls[0]
}

func (d *driver) sendAlone(c *call) { d.send(c) }

// reach sends a call with its id in each legal spelling until one is recognised.
// When none is, the first attempt is the one that counts.
func (d *driver) reach(c *call) *call {
	forms := spellings(c.id)
	encoded := forms[0]
	c.clipped = !d.Sends(2)
	if known := slices.Index(forms, d.spellings[c.id]); known > 0 {
		forms[0], forms[known] = forms[known], forms[0]
	}
	for i, spelling := range forms {
		request := c.request
		request.Path = fill(c.endpoint.Path, spelling)
		if engine.Clip(c.id) != c.id && !c.clipped {
			// Ids that begin alike must not share a key in the replay.
			request.Subject += " " + c.id
		}
		if i > 0 {
			request.Step += " (spelling " + strconv.Itoa(i+1) + ")"
		}
		x := d.Send(request)
		if spelling == encoded && len(forms) > 1 {
			c.encoded = x
		}
		if i == 0 || x.OK() || x.Refused() {
			c.Exchange, c.spelling = x, spelling
		}
		if c.request.Invalid || !unrecognised(x, request.Method) {
			break
		}
	}
	return c
}

// unrecognised reports whether another spelling may fare better and is safe to try.
func unrecognised(x *engine.Exchange, method string) bool {
	switch x.Status() {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed:
		return true
	}
	return method == http.MethodGet && x.Whole() && !x.OK() && !x.Refused()
}

// spellings are the ways to write an id in a path: encoded as one segment, then raw.
func spellings(id string) []string {
	// As in a browser, * needs no encoding. A masked id then has the same spellings in a replay.
	forms := []string{strings.NewReplacer("+", "%20", "%2A", "*").Replace(url.QueryEscape(id))}
	segments := strings.Split(strings.ReplaceAll(strings.ToLower(id), "%2e", "."), "/")
	if slices.Contains(segments, "..") || slices.Contains(segments, ".") {
		// Raw, such an id would lead to some other route.
		return forms
	}
	raw := []string{strings.ReplaceAll((&url.URL{Path: id}).EscapedPath(), "%2A", "*")}
	if unescaped, err := url.PathUnescape(id); err == nil && !strings.ContainsAny(id, "?#") {
		// An id that is already a valid path, escapes and all, can also go as it is.
		raw = append(raw, (&url.URL{Path: unescaped, RawPath: id}).EscapedPath())
	}
	for _, form := range raw {
		if !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	return forms
}

func fill(template, value string) string {
	before, parameter, found := strings.Cut(template, "{")
	if !found {
		return template
	}
	_, after, _ := strings.Cut(parameter, "}")
	return before + value + after
}

// undo is the request that a user would send by hand to do what the call does.
func (d *driver) undo(c *call) engine.Request {
	request := c.request
	spelling, known := d.spellings[c.id]
	if !known {
		spelling = spellings(c.id)[0]
	}
	request.Path = fill(c.endpoint.Path, spelling)
	return request
}
