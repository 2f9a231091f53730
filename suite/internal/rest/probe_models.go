package rest

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	stepNoneActive      = "none-active"
	stepMalformedConfig = "malformed-configuration"
	malformedJSON       = `{"prompt": "Hello", "max_tokens":`
)

// activation is one model's activation and what the server showed next.
type activation struct {
	post *call
	// otherBody is the same request, refused, with the other of the two legal bodies.
	otherBody *call
	after     view
}

// refusal is a request that is to leave the active model alone.
type refusal struct {
	post          *call
	before, after view
}

type deactivation struct {
	model string
	post  *call
	after view
}

// tourModels visits each chosen model in turn. Changing the active model and
// using it alternate, so this is the part of a run that cannot overlap.
func (d *driver) tourModels() {
	subjects := d.chooseModels()
	doubted := d.beginSwitching()
	for n, s := range subjects {
		var twin *subject
		if i := slices.IndexFunc(subjects[:n], func(earlier *subject) bool { return earlier.kinds[0] == s.kinds[0] }); i >= 0 && len(d.sideEffects) == 0 {
			twin = subjects[i]
		}
		d.infer(s, twin)
	}
	d.inferUnknown()
	if !d.models.unusable && len(d.models.items) == 0 && d.model.known && d.model.original == "" {
		d.refuseActivations()
		d.probeNoneActive(nil)
	}
	if !d.model.canSwitch {
		return
	}
	d.activateTheRest()
	d.resolve(doubted)
	if !slices.ContainsFunc(d.activations, func(a *activation) bool { return a.post.OK() }) && doubted == nil {
		if len(d.activations) > 0 {
			d.Blocked(d.activations[0].post.Exchange, probeActivate)
		}
		return
	}
	if i := slices.IndexFunc(subjects, func(s *subject) bool { return s.id != d.model.current }); i >= 0 && len(d.sideEffects) == 0 {
		d.inferInactive(subjects[i], "another active", d.sendAlone)
	}
	d.refuseActivations()
	if doubted != nil && !doubted.saysAlready() && d.model.irreversible == nil {
		// Before leaving no model active, make sure that the doubted one can come back.
		if obstacle := d.makeActive(d.model.original); obstacle != nil {
			d.Blocked(obstacle, probeDeactivate)
			return
		}
	}
	d.deactivate(subjects)
}

// beginSwitching makes sure that the active model could be put back, by activating it
// again. It returns that request when it failed in a way that only a switch can explain.
func (d *driver) beginSwitching() (doubted *call) {
	m := &d.model
	switch {
	case !d.Wants(probeActivate), d.models.unusable, len(d.models.items) == 0:
		return nil
	case !m.known:
		culprit := d.resting.active
		if _, shown := activeIn(d.resting.status); !shown {
			culprit = d.resting.status
		}
		d.Blocked(culprit.Exchange, probeActivate)
		return nil
	case m.original == "":
		m.canSwitch = true
		return nil
	}
	a := d.activate(m.original, probeActivate, "the active one", false)
	switch {
	case a.post.OK():
		d.keepActivation(a)
		d.repeats = append(d.repeats, a.post)
	case d.models.find(m.original) == nil && !a.post.saysAlready():
		d.Cannot(fmt.Sprintf("the active model %s is not listed and cannot be activated, so it could not be put back", modelName(m.original)), probeActivate)
		return nil
	case a.post.missing():
		d.keepActivation(a)
		d.Blocked(a.post.Exchange, probeActivate)
		return nil
	default:
		doubted = a.post
	}
	m.canSwitch = true
	return doubted
}

// resolve files a failed activation of the active model: as a refused repeat
// where activation otherwise works, and else as the endpoint's failure.
func (d *driver) resolve(doubted *call) {
	if doubted == nil {
		return
	}
	if doubted.saysAlready() || slices.ContainsFunc(d.activations, func(a *activation) bool { return a.post.OK() }) {
		d.repeats = append(d.repeats, doubted)
		return
	}
	d.expect(doubted)
	d.model.irreversible = doubted
	d.Blocked(doubted.Exchange, probeActivate)
}

// makeActive returns nil once the model is active, and else the answer that shows why it is not.
func (d *driver) makeActive(id string) (obstacle *engine.Exchange) {
	switch {
	case d.model.known && d.model.current == id:
		return nil
	case !d.model.canSwitch:
		return d.resting.status.Exchange
	}
	return d.keepActivation(d.activate(id, probeActivate, "", false))
}

// activate tries the other legal body, and a deactivation first, before it takes no for an answer.
func (d *driver) activate(id string, p *engine.Probe, step string, bodiless bool) *activation {
	post := func(step string, bodiless bool) *call {
		c := to("models.activate", id, p, step)
		if !bodiless {
			c.withJSON(object{})
		}
		return d.send(c)
	}
	a := &activation{post: post(step, bodiless)}
	switch {
	case a.post.hasStatus(http.StatusConflict) && d.model.current != id && d.model.current != "" && d.model.irreversible == nil:
		if d.send(to("models.deactivate", "", p, "making room for "+id)).OK() {
			a.post = post(step+" after deactivating", bodiless)
		}
	case !a.post.OK() && !a.post.missing() && !a.post.saysAlready():
		if other := post(step+" with the other body", !bodiless); other.OK() {
			a.post, a.otherBody = other, a.post
		}
	}
	if a.post.OK() {
		d.model.current = id
	}
	a.after = d.look(p, "after activating "+engine.Clip(id)+" "+step, true, awaiting(a.post, func(active string) bool { return active == id }))
	if a.post.OK() && id == d.model.original && a.after.is(id) {
		d.model.switched = false
	}
	return a
}

// keepActivation hands an activation to the checks, and returns the answer that shows that it failed, if any.
func (d *driver) keepActivation(a *activation) (obstacle *engine.Exchange) {
	d.activations = append(d.activations, a)
	d.expect(a.post)
	switch {
	case !a.post.OK():
		return a.post.Exchange
	case d.DryRun(), a.after.says(a.post.id):
		return nil
	}
	d.model.irreversible = a.after.status
	return a.after.status.Exchange
}

// activateTheRest covers the listed models that inference did not.
func (d *driver) activateTheRest() {
	for i, it := range d.capped(&d.models, probeActivateAll) {
		if it.id == d.model.original || slices.ContainsFunc(d.activations, func(a *activation) bool { return a.post.id == it.id }) {
			continue
		}
		p := probeActivateAll
		if i == 0 && len(d.activations) == 0 {
			p = probeActivate
		}
		if !d.Wants(p) {
			break
		}
		a := d.activate(it.id, p, "", false)
		// An embedding model, say, is listed but has no business being the active one.
		if slices.Equal(it.kinds, kindSet{kindOther}) && a.post.rejected() && !a.post.missing() {
			d.Note("Models of no kind that the standard describes may refuse activation, and " + engine.Show(it.id) + " did.")
			continue
		}
		d.keepActivation(a)
	}
	latest := slices.IndexFunc(d.activations, func(a *activation) bool { return a.post.OK() && a.post.id == d.model.current })
	if d.model.original == "" && latest >= 0 {
		d.repeats = append(d.repeats, d.send(d.activations[latest].post.again("again")))
	}
}

// refuseActivations sends activations that should be refused, and looks at what they did.
func (d *driver) refuseActivations() {
	unknown := to("models.activate", noModel, probeUnknownModel, "").withJSON(object{}).invalid()
	d.unknown["models.activate"] = unknown
	wrong := []*call{unknown}
	if i := slices.IndexFunc(d.activations, func(a *activation) bool { return a.post.OK() && a.post.id != d.model.current }); i >= 0 {
		wrong = append(wrong, to("models.activate", d.activations[i].post.id, probeUnknownModel, stepMalformedConfig).
			withBody("application/json", `{"temperature":`).invalid())
	}
	for _, c := range wrong {
		before := d.model.latest
		d.send(c)
		d.refusals = append(d.refusals, refusal{c, before, d.look(probeUnknownModel, "after "+c.Subject, true, nil)})
	}
	d.mistaken(wrong[1:]...)
}

// deactivate probes the server with no model active, and ends on an activation with no body.
func (d *driver) deactivate(subjects []*subject) {
	m := &d.model
	home := m.original
	if i := slices.IndexFunc(d.activations, func(a *activation) bool { return a.post.OK() }); home == "" && i >= 0 {
		home = d.activations[i].post.id
	}
	if m.irreversible != nil {
		d.Blocked(m.irreversible.Exchange, probeDeactivate)
		return
	}
	if !d.Wants(probeDeactivate) || home == "" {
		return
	}
	if d.models.find(m.current) == nil {
		// A faulty refusal has left nothing, or nonsense, active.
		d.activate(home, probeActivate, "before deactivating", false)
	}
	step := &deactivation{model: m.current, post: d.send(to("models.deactivate", "", probeDeactivate, ""))}
	d.deactivation = step
	d.expect(step.post)
	if step.post.OK() {
		m.current = ""
	}
	step.after = d.look(probeDeactivate, "after deactivating", !step.post.OK(), awaiting(step.post, func(active string) bool { return active != step.model }))

	switch {
	case !step.post.OK():
		d.Blocked(step.post.Exchange, probeNoneActive)
	case step.after.is("") || d.DryRun():
		d.probeNoneActive(subjects)
		if i := slices.IndexFunc(subjects, func(s *subject) bool { return s.id == home }); len(subjects) > 0 {
			d.inferInactive(subjects[max(i, 0)], "none active", d.sendAlone)
		}
	case step.after.says(step.model), len(step.after.shown()) == 0:
		culprit := step.after.status
		if id, _ := activeIn(step.after.active); id == step.model {
			culprit = step.after.active
		}
		d.Blocked(culprit.Exchange, probeNoneActive)
	}

	repeat := m.current == home
	if a := d.activate(home, probeActivate, "with no body", true); !repeat || a.post.OK() {
		d.keepActivation(a)
	}
}

// probeNoneActive asks what a server with no active model does.
func (d *driver) probeNoneActive(subjects []*subject) {
	health := to("health.check", "", probeDeactivate, stepNoneActive)
	d.mistaken(d.send(d.plainInference(subjects, active, "", probeNoneActive, stepNoneActive), health))
	d.expect(health)
	d.idleDeactivation = d.send(to("models.deactivate", "", probeDeactivate, "again").invalid())
}
