package rest

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// deactivation is the stretch of a run in which the active model is deactivated.
type deactivation struct {
	// post deactivated the model. It is nil for a server that has none.
	post  *call
	model string
	after reading
	// idle is set when no model is active afterwards. Otherwise obstacle may be the answer that shows why not.
	idle     bool
	obstacle *call
	// home is the model that is activated again.
	home string
}

var deactivations = switchable.Scope("deactivate", engine.State, func(s *engine.Step, _ bool, use func(*deactivation)) {
	c := clientFor(s)
	m, activator := &c.model, c.as("activate", engine.State)
	d := &deactivation{home: m.original}
	if len(c.models.items) == 0 {
		use(&deactivation{idle: true})
		return
	}
	obstacle := m.irreversible
	if m.doubted != nil && !m.doubted.saysAlready() && obstacle == nil && m.current != m.original {
		obstacle = c.keep(activator.activate(m.original, "", false))
	}
	if obstacle != nil {
		c.BlockedBy(obstacle)
	}
	if first := m.activated(nil); d.home == "" && first != nil {
		d.home = first.id
	}
	if obstacle != nil || d.home == "" || !c.CanSend() {
		use(d)
		return
	}
	if !c.models.has(m.current) {
		activator.activate(d.home, "before deactivating", false)
	}
	c.deactivate(d)
	use(d)
	repeat := m.current == d.home
	if a := activator.activate(d.home, "with no body", true); !repeat || a.post.OK() {
		c.keep(a)
	}
}).In(phaseDeactivation)

func (c client) deactivate(d *deactivation) {
	d.model, d.post = c.model.current, c.expectSuccess(c.send(to("models.deactivate", "", "")))
	if d.post.OK() {
		c.model.current = ""
	}
	d.after = c.look("after deactivating", !d.post.OK(), awaiting(d.post, func(active string) bool { return active != d.model }))
	switch stillShown, _ := activeIn(d.after.active); {
	case !d.post.OK():
		d.obstacle = d.post
	case d.after.is("") || c.DryRun():
		d.idle = true
	case stillShown == d.model:
		d.obstacle = d.after.active
	case d.after.says(d.model), len(d.after.shown()) == 0:
		d.obstacle = d.after.status
	}
}

// idle is the server with no model active. One that falls back to another model never is.
var idle = deactivations.Select(func(s *engine.Step, d *deactivation) []*deactivation {
	if d.idle {
		return []*deactivation{d}
	}
	valid := clientFor(s).valid
	for _, read := range slices.Concat(valid["server.status"], valid["models.active"]) {
		s.NotApplicable("the server never had no model active", read)
	}
	if d.obstacle != nil && (s.Corrected(2) || d.obstacle == d.post) {
		s.BlockedBy(d.obstacle)
	}
	return nil
})

func deactivationChecks() []engine.Check {
	again := probe(idle, "deactivate", engine.State, func(c client, d *deactivation) *call {
		post := to("models.deactivate", "", "again").invalid()
		if d.post != nil {
			post.after(d.post)
		}
		return c.send(post)
	})
	sent := deactivations.Where(func(d *deactivation) bool { return d.post != nil }, noModels)
	deactivate := endpointOf("models.deactivate", sent)
	return deactivate.about().Checks(
		deactivate.answers(""),
		deactivate.shape("`status`"),
		deactivate.fields("`previousModel`", func(g *engine.G, c *call) {
			// The schema cannot know that a model was active, and so allows null.
			if g.Corrected(2) {
				g.Expect(c).To(HaveJSON("/previousModel", Described("the model that was active", Not(BeNil()))))
			}
		}),
		sent.Must("models.deactivate.takes-effect", "After a deactivation, that model is not the active one.",
			"That is what the route is for. Falling back to another model is legal.",
			func(g *engine.G, d *deactivation) {
				g.Require(d.post)
				for _, read := range []*call{d.after.status, d.after.active} {
					g.Expect(read).To(HaveJSON("/activeModel", Noting(Not(Equal(d.model)), "just deactivated")))
				}
			}),
		sent.Must("models.deactivate.previous-model", "When a deactivation has `previousModel`, it is the model that was active.",
			"Only the example shows the member, but a wrong value misleads a client that means to switch back.",
			func(g *engine.G, d *deactivation) {
				g.Require(d.post)
				g.NotApplicable("the answer has no previousModel")
				if shows(g, d.post, "previousModel") {
					g.Expect(d.post).To(HaveJSON("/previousModel", d.model))
				}
			}).Blocking(),
		again.Should("models.deactivate.none-active", "With no model active, a deactivation gets a 4xx, or a 2xx that names no previous model.",
			"The standard is silent, and both are reasonable. A 5xx or a stale model is neither.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(And(
					HaveStatus(Or(BeInClass(2), BeInClass(4))),
					Have("/previousModel", strings.TrimSpace(c.Text("previousModel")), Described("null", BeEmpty())),
				))
			}),
	)
}
