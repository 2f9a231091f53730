package rest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// Names that no server has.
const (
	noModel    = "mcpconform-no-such-model"
	noTool     = "mcpconform-no-such-tool"
	noModule   = "mcpconform-no-such-module"
	noResource = "mcpconform-no-such-resource"
	noRoute    = "/mcpconform-no-such-route"

	stepUnknownRoute = "unknown-route"
	stepWrongMethod  = "wrong-method"
)

// driver is one run's probing. Only send works concurrently; the rest is in order,
// which keeps a replay the same as the run.
type driver struct {
	*engine.Session
	*observations
	// spellings remembers how the server wants each id written.
	spellings map[string]string
	// textOptions are the calls that try one documented value each on the leading text model.
	textOptions []*call
	model       modelState
	module      moduleStates
}

func drive(s *engine.Session) (any, error) {
	d := &driver{Session: s, observations: newObservations(), spellings: map[string]string{}}
	d.module.original, d.module.dirty, d.module.outstanding = map[string]moduleState{}, map[string]bool{}, map[string]bool{}
	if err := d.discover(); err != nil {
		return nil, err
	}
	// Also after a panic in our own code, the server is left as it was found.
	defer d.restore()

	d.readItems()
	d.tourModels()
	d.callTools()
	d.switchModules()
	d.probeAccess()
	d.readAgain()
	d.traceCommonCauses()
	return d.observations, nil
}

func (d *driver) restore() {
	// Modules come first, since a model may depend on one.
	modules := d.restoreModules()
	if d.restoreModel() && modules && d.Stopped() != "" && (d.model.touched || d.module.touched) {
		d.Note("The active model and the modules are as they were before the run.")
	}
}

// readItems reads every listed item, and asks for things that do not exist.
func (d *driver) readItems() {
	var items []*call
	for _, l := range []struct {
		listing  *listing
		endpoint string
		probe    *engine.Probe
	}{
		{&d.models, "models.get", probeModels},
		{&d.resources, "resources.read", probeResources},
		{&d.modules, "modules.get", probeModules},
	} {
		for _, it := range d.capped(l.listing, l.probe) {
			it.detail = to(l.endpoint, it.id, l.probe, "")
			items = append(items, it.detail)
		}
	}
	d.send(items...)
	d.expect(items...)

	unknown := []*call{
		to("models.get", noModel, probeUnknown, ""),
		to("resources.read", d.unknownResource(), probeUnknown, ""),
		to("modules.get", noModule, probeUnknown, ""),
		to("modules.enable", noModule, probeUnknownModule, ""),
		to("modules.disable", noModule, probeUnknownModule, ""),
		to("tools.call", noTool, probeUnknownTool, "").withJSON(object{}),
	}
	for _, c := range unknown {
		d.unknown[c.endpoint.ID] = c.invalid()
	}
	// Only routes that stay harmless if a lax server serves them under any method.
	stray := []*call{
		astray(http.MethodGet, noRoute, probeUnknown, stepUnknownRoute),
		astray(http.MethodPost, noRoute, probeWrongMethod, stepUnknownRoute),
		astray(http.MethodGet, "/model/infer", probeUnknown, stepWrongMethod),
		astray(http.MethodGet, "/tools/"+noTool, probeUnknown, stepWrongMethod),
		astray(http.MethodPut, "/status", probeWrongMethod, stepWrongMethod),
		astray(http.MethodPost, "/status", probeWrongMethod, stepWrongMethod),
	}
	d.send(append(unknown, stray...)...)
	d.mistaken(stray...)
}

// unknownResource is a URI that the server can parse as it does its own, and does not have.
func (d *driver) unknownResource() string {
	const uri = "mcpconform://" + noResource
	for _, it := range d.resources.items {
		if it.detail != nil && it.detail.OK() && strings.Contains(it.id, "://") {
			if it.detail.spelling != spellings(it.id)[0] {
				d.spellings[uri] = uri
			}
			return uri
		}
	}
	return noResource
}

// capped is the items to probe, and says so when some are left out.
func (d *driver) capped(l *listing, p *engine.Probe) []*item {
	if l.unusable {
		d.Blocked(l.call.Exchange, p)
	}
	if l.overlong {
		d.Cannot(fmt.Sprintf("one of the listed %s has an id of over %d bytes, too long for a URL", l.noun, maxID), p)
	}
	if len(l.items) <= d.Plan.MaxItems {
		return l.items
	}
	if d.Wants(p) {
		d.Note(fmt.Sprintf("Only the first %d of %d %s were probed; raise --max-items to cover more.", d.Plan.MaxItems, len(l.items), l.noun))
	}
	return l.items[:d.Plan.MaxItems]
}

// readAgain takes the readings that are compared with the opening ones.
func (d *driver) readAgain() {
	status, metrics := to("server.status", "", probeClosing, ""), to("metrics.read", "", probeClosing, "")
	d.send(status, metrics)
	d.expect(status, metrics)
	d.last["server.status"], d.last["metrics.read"] = status, metrics
}
