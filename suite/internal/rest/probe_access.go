package rest

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// guard is how one endpoint treats the same valid request with different credentials.
type guard struct {
	// given has the user's credentials. When there are none, anonymous is the same call.
	given, anonymous, wrong *call
}

// probeAccess repeats one valid request to each endpoint without credentials and with wrong ones.
// Real requests are needed, since a 404 or a 400 does not show whether anyone was asked to log in.
func (d *driver) probeAccess() {
	var reads, writes []*call
	for _, endpoint := range schemas.Endpoints() {
		switch sample := d.sampleOf(endpoint); {
		case sample == nil:
		case endpoint.Method == http.MethodGet:
			reads = append(reads, sample)
		default:
			writes = append(writes, sample)
		}
	}
	// Inference goes while its model is active, and a module is disabled last.
	order := []string{"models.activate", active, named, "tools.call", "models.deactivate", "modules.enable", "modules.disable"}
	slices.SortFunc(writes, func(a, b *call) int { return slices.Index(order, a.endpoint.ID) - slices.Index(order, b.endpoint.ID) })

	d.probeGuards(reads...)
	for _, sample := range writes {
		d.probeGuards(sample)
	}
}

// sampleOf is a valid request that the endpoint served or refused for want of credentials.
func (d *driver) sampleOf(endpoint schemas.Endpoint) *call {
	candidates := d.validCalls(endpoint)
	i := slices.IndexFunc(candidates, func(c *call) bool { return c.OK() })
	if i < 0 && endpoint.Method == http.MethodGet || i < 0 && !d.Plan.Credentials {
		i = slices.IndexFunc(candidates, func(c *call) bool { return c.Denied() })
	}
	if i < 0 {
		return nil
	}
	return candidates[i]
}

func (d *driver) probeGuards(samples ...*call) {
	guards := make([]guard, len(samples))
	var anonymous, wrong []*call
	for i, sample := range samples {
		guards[i] = guard{given: sample, anonymous: sample}
		if d.Plan.Credentials {
			guards[i].anonymous = repeatWith(sample, engine.NoCredentials, "anonymous")
			anonymous = append(anonymous, guards[i].anonymous)
		}
	}
	d.send(anonymous...)
	for i, g := range guards {
		if g.anonymous.Denied() {
			guards[i].wrong = repeatWith(g.given, engine.WrongCredentials, "wrong credentials")
			wrong = append(wrong, guards[i].wrong)
		}
	}
	d.send(wrong...)
	d.guards = append(d.guards, guards...)
}

func repeatWith(sample *call, credentials engine.Credentials, step string) *call {
	c := sample.again(step)
	p := probeAuthState
	switch {
	case c.endpoint.Method == http.MethodGet:
		p = probeAuthRead
	case c.request.Inference:
		p = probeAuthInference
	case c.endpoint.ID == "tools.call":
		p = probeAuthTools
	}
	c.request.Probe, c.request.Credentials = p, credentials
	// Being wrong on purpose, it keeps to the spelling that is known to work.
	return c.invalid()
}
