package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// change is a request that may change the active model, and what the server showed around it.
type change struct {
	post *call
	// otherBody is the same activation, refused, with the other of the two legal bodies.
	otherBody     *call
	before, after reading
	// believed is the model that the run took to be active before.
	believed string
}

// reactivation makes sure that the active model could be put back, by activating it again. It tells whether the run may go on to others.
var reactivation = probe(modelDetails, "activate", engine.State, func(c client, models *listing) bool {
	m := &c.model
	switch {
	case len(models.items) == 0:
		return m.known && m.original == ""
	case !m.known:
		c.BlockedBy(c.resting.unreadable())
	case c.CanSend():
		m.canSwitch = m.original == "" || c.reactivate()
	}
	return m.canSwitch
}).In(phaseReactivation)

func (c client) reactivate() (mayGoOn bool) {
	m := &c.model
	switch a := c.activate(m.original, "the active one", false); {
	case a.post.OK():
		c.keep(a)
		m.repeats = append(m.repeats, a.post)
	case !c.models.has(m.original) && !a.post.saysAlready():
		c.NotRun(fmt.Sprintf("the active model %s is not listed and cannot be activated, so it could not be put back", modelName(m.original)))
		return false
	case a.post.missing():
		c.BlockedBy(c.keep(a))
		return false
	default:
		m.doubted = a.post
	}
	return true
}

// visitActivation makes a model active before it is asked for inference.
var visitActivation = probe(visits, "activate", engine.State, func(c client, v *visit) bool {
	reactivation.Results(c.Step)
	if c.model.canSwitch && c.model.current != v.id {
		v.obstacle = c.keep(c.activate(v.id, "", false))
	}
	return v.obstacle == nil
})

// otherActivations covers the listed models that inference did not. It tells whether activation works.
var otherActivations = probe(working(reactivation), "activate-all", engine.State, func(c client, _ bool) bool {
	visitActivation.Results(c.Step)
	m := &c.model
	for i, it := range c.capped(c.models) {
		if it.id == m.original || slices.ContainsFunc(m.activations, func(a *change) bool { return a.post.id == it.id }) {
			continue
		}
		sender := c
		if i == 0 && len(m.activations) == 0 {
			sender = c.as("activate", engine.State)
		}
		if !sender.CanSend() {
			break
		}
		// An embedding model, say, is listed but has no business being the active one.
		if a := sender.activate(it.id, "", false); slices.Equal(c.kinds[it.id], kindSet{kindOther}) && a.post.rejected() && !a.post.missing() {
			c.Note("Models of no kind that the standard describes may refuse activation, and " + Show(it.id) + " did.")
		} else {
			c.keep(a)
		}
	}
	if latest := m.activated(func(id string) bool { return id == m.current }); m.original == "" && latest != nil {
		m.repeats = append(m.repeats, c.as(latest.Probe, engine.State).send(latest.again("again")))
	}
	// A failed activation of the active model was a refused repeat if activation otherwise works.
	switch anyWorked := m.activated(nil) != nil; {
	case m.doubted != nil && (anyWorked || m.doubted.saysAlready()):
		m.repeats = append(m.repeats, m.doubted)
	case m.doubted != nil:
		c.BlockedBy(c.expectSuccess(m.doubted))
		m.irreversible = m.doubted
	case !anyWorked && len(c.models.items) > 0:
		if len(m.activations) > 0 {
			c.BlockedBy(m.activations[0].post)
		}
		return false
	}
	return true
}).In(phaseOtherActivations)

func working(stage engine.Probe[bool]) engine.Probe[bool] {
	return stage.Where(func(works bool) bool { return works }, noModels)
}

// switchable is there once the run knows that it can change the active model and put it back.
var switchable = working(otherActivations)

// activate tries the other legal body, and a deactivation first, before it takes no for an answer.
func (c client) activate(id, step string, bodiless bool) *change {
	post := func(step string, bodiless bool) *call {
		request := to("models.activate", id, step)
		if !bodiless {
			request.withJSON(object{})
		}
		return c.send(request)
	}
	m := &c.model
	a := &change{post: post(step, bodiless)}
	switch {
	case a.post.hasStatus(http.StatusConflict) && m.current != id && m.current != "" && m.irreversible == nil:
		if c.send(to("models.deactivate", "", "making room for "+id)).OK() {
			a.post = post(step+" after deactivating", bodiless)
		}
	case !a.post.OK() && !a.post.missing() && !a.post.saysAlready():
		if other := post(step+" with the other body", !bodiless); other.OK() {
			a.post, a.otherBody = other, a.post
		}
	}
	if a.post.OK() {
		m.current = id
	}
	a.after = c.look("after activating "+Clip(id)+" "+step, true, awaiting(a.post, func(active string) bool { return active == id }))
	if a.post.OK() && id == m.original && a.after.is(id) {
		m.switched = false
	}
	return a
}

// keep hands an activation to the checks, and returns the answer that shows that it failed, if any.
func (c client) keep(a *change) (obstacle *call) {
	c.model.activations = append(c.model.activations, a)
	c.expectSuccess(a.post)
	switch {
	case !a.post.OK():
		return a.post
	case c.DryRun(), a.after.says(a.post.id):
		return nil
	}
	c.model.irreversible = a.after.status
	return a.after.status
}

// refusedActivation sends an activation that should be refused, and looks at what it did.
func (c client) refusedActivation(post *call) *change {
	refusal := &change{before: c.model.latest, believed: c.model.current}
	refusal.post = c.send(post.invalid())
	refusal.after = c.look("after "+post.Subject, true, nil)
	return refusal
}

func postsOf(changes engine.Probe[*change]) engine.Probe[*call] {
	return changes.Part(func(c *change) *call { return c.post })
}

func activationChecks() []engine.Check {
	unknown := probe(switchable, "unknown-model", engine.State, func(c client, _ bool) *change {
		return c.refusedActivation(to("models.activate", noModel, "").withJSON(object{}))
	}).In(phaseRefusedActivations)
	malformed := probes(unknown, "unknown-model", engine.State, func(c client, refusal *change) []*change {
		other := c.model.activated(func(id string) bool { return id != refusal.believed })
		if other == nil {
			c.NotApplicable("it takes two models to try this safely")
			return nil
		}
		return []*change{c.refusedActivation(to("models.activate", other.id, "malformed-configuration").withBody("application/json", `{"temperature":`))}
	})

	stages := engine.Merge(reactivation, visitActivation, otherActivations).Beside(deactivations.Optional())
	activations := noted(stages, noModels, func(s *server) []*change { return s.model.activations })
	repeats := noted(stages, noModels, func(s *server) []*call { return s.model.repeats })
	activate := endpointOf("models.activate", activations)
	return activate.about().Checks(append([]engine.Check{
		activate.answers(""),
		activate.shape("`activeModel` and `status`"),
		activations.Beside(deactivations).Must("models.activate.body-optional", "Activation works with no body and with {}.",
			"The standard calls the configuration optional.",
			func(g *engine.G, a *change) {
				g.Require(a.post)
				g.Expect(cmp.Or(a.otherBody, a.post)).To(succeed())
			}),
		postsOf(activations).Must("models.activate.names-model", "An activation's `activeModel` is the id that was activated.",
			"The route returns the activation status and model ID.",
			func(g *engine.G, c *call) { g.Expect(c).To(HaveJSON("/activeModel", c.id)) }),
		postsOf(activations).Should("models.activate.status-word", "An activation's `status` is `activated`.",
			"Example values are not enums, but clients compare with this one.",
			expect(HaveJSON("/status", "activated"))),
		activations.Must("models.activate.status-agrees", "After an activation, GET /status shows that model.",
			"The status returns the active model. After a 202, the suite waits five seconds for it.",
			func(g *engine.G, a *change) {
				g.Require(a.post)
				g.Expect(a.after.status).To(Noting(showModel(a.post.id), "just activated"))
			}),
		activations.Must("models.activate.active-agrees", "After an activation, GET /model/active shows that model.",
			"The route returns the currently active model.",
			func(g *engine.G, a *change) {
				g.Require(a.post)
				// When neither endpoint shows it, the activation itself failed, and that has been reported.
				if _, shown := activeIn(a.after.status); shown && !a.after.says(a.post.id) {
					g.BlockedBy(a.after.status)
					return
				}
				g.Expect(a.after.active).To(Noting(showModel(a.post.id), "just activated"))
			}),
		repeats.Should("models.activate.repeat", "Activating the active model again succeeds.",
			"A client that lost the first answer will retry.",
			expect(succeed())),
		engine.Merge(unknown, malformed).Must("models.activate.refusal-changes-nothing", "A refused activation leaves the active model as it was.",
			"One mistyped id would otherwise take the model away from every other client.",
			func(g *engine.G, refusal *change) {
				if g.NotApplicable("no activation was refused", refusal.post); !refusal.post.OK() {
					expectUnchanged(g, refusal, "as before the refused activation")
				}
			}),
		postsOf(malformed).Should("models.activate.malformed-json", "Malformed JSON in an activation does not get a 5xx.",
			"It is the client's mistake. The body is optional, so a server that ignores it is right too.",
			expect(HaveStatus(Or(BeInClass(4), BeInClass(2))))),
	}, unknownChecks("models.activate", "model", postsOf(unknown))...)...)
}

// expectUnchanged asserts that a request left the active model alone.
func expectUnchanged(g *engine.G, c *change, why string) {
	was, known := c.before.model()
	if !known {
		for _, read := range []*call{c.before.status, c.before.active} {
			if read.FoundWrong() {
				g.BlockedBy(read)
			}
		}
		return
	}
	g.Require(c.post)
	// Either endpoint can show it. Where they differ, another check has the finding.
	witness := c.after.status
	if shown, readable := activeIn(witness); !readable || shown != was && c.after.says(was) {
		witness = c.after.active
	}
	g.Expect(witness).To(Noting(showModel(was), why))
}
