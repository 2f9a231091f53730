package rest

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// observations is what the probes saw, arranged for the checks.
type observations struct {
	// calls is every call but those of the clean-up, in a fixed order.
	calls []*call
	// expected holds, by endpoint id, the calls that a conforming server answers with a success.
	expected map[string][]*call
	// first and last are the opening and closing reads, by endpoint id.
	first, last map[string]*call
	// unknown holds the calls that name something which does not exist, by endpoint id.
	unknown map[string]*call
	// mistakes holds the requests that are wrong on purpose, by their step.
	mistakes map[string][]*call
	// setAside holds answers that are no evidence: not the server's own, not the standard's business, or disturbed by another probe.
	setAside map[*engine.Exchange]bool

	models, tools, resources, modules listing
	// resting is the active model as both endpoints showed it before anything was changed.
	resting view

	activations  []*activation
	refusals     []refusal
	repeats      []*call
	deactivation *deactivation
	// idleDeactivation is a deactivation with no model active.
	idleDeactivation *call
	inferences       []*inference
	sideEffects      []refusal
	calculation      *call
	switches         []*moduleSwitch
	// declinedSwitches were refused by a server that switches other modules.
	declinedSwitches []*call
	guards           []guard
}

func newObservations() *observations {
	return &observations{
		expected: map[string][]*call{}, first: map[string]*call{}, last: map[string]*call{},
		unknown: map[string]*call{}, mistakes: map[string][]*call{},
		setAside: map[*engine.Exchange]bool{},
	}
}

func (o *observations) expect(calls ...*call) {
	for _, c := range calls {
		o.expected[c.endpoint.ID] = append(o.expected[c.endpoint.ID], c)
	}
}

func (o *observations) mistaken(calls ...*call) {
	for _, c := range calls {
		o.mistakes[c.Step] = append(o.mistakes[c.Step], c)
	}
}

// traceCommonCauses gives a basis to each invalid call that failed just as every valid one to its endpoint did.
func (d *driver) traceCommonCauses() {
	for _, c := range d.calls {
		if !c.request.Invalid || c.basis != nil || c.Trouble == nil && c.Status() < http.StatusInternalServerError {
			continue
		}
		valid := d.validCalls(c.endpoint)
		if len(valid) == 0 && c.request.Inference && c.TimedOut() && d.Sends(2) {
			// A model that hung on one route was not asked on the other.
			valid = append(d.validCalls(schemas.EndpointByID(named)), d.validCalls(schemas.EndpointByID(active))...)
		}
		if len(valid) > 0 && !slices.ContainsFunc(valid, func(v *call) bool { return v.OK() && v.Whole() }) {
			c.after(valid[0])
		}
	}
}

// validCalls is the valid requests to an endpoint that were sent, or that a dry run would send.
func (o *observations) validCalls(endpoint schemas.Endpoint) []*call {
	calls := slices.Clone(o.expected[endpoint.ID])
	for _, i := range o.inferences {
		if i.endpoint.ID == endpoint.ID && i.purpose == stepPlain {
			calls = append(calls, i.call)
		}
	}
	return slices.DeleteFunc(calls, func(c *call) bool { return !c.Sent() && !c.OK() })
}

// each judges the usable ones among the calls.
func each(j *engine.Judge, calls []*call, body func(*engine.Answer, *call)) {
	for _, c := range calls {
		if usable(j, c) {
			body(j.On(c.Exchange), c)
		}
	}
}

func usable(j *engine.Judge, calls ...*call) bool {
	for _, c := range calls {
		if c == nil || !usable(j, c.basis...) || !j.Usable(c.Exchange) {
			return false
		}
	}
	return true
}
