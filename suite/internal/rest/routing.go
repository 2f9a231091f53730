package rest

import (
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// askInactive names the requests to a model that is not the active one. It may refuse; it should not become active.
const askInactive = "inactive-model"

// cheapInference is the cheapest request that suits the subjects, for a call that the server may refuse.
func (s *server) cheapInference(subjects []*subject, route, id, step string) *call {
	c := to(route, id, step).invalid()
	c.kind = schemas.Text
	if len(subjects) > 0 && !slices.ContainsFunc(subjects, func(s *subject) bool { return slices.Contains(s.kinds, schemas.Text) }) {
		c.kind = subjects[0].kinds[0]
	}
	switch c.kind {
	case schemas.Speech:
		return c.withForm(s.speechForm(subjects[0].id, "response_format", "json"))
	case schemas.Image:
		return c.withJSON(imageBody(s.plan.Image.Sizes[0], s.plan.Image.Steps, 1))
	}
	return c.withJSON(s.textBody(nil))
}

func (c client) askInactive(model *subject, step string) *change {
	c.model.askedInactive = true
	return &change{before: c.model.latest, post: c.send(c.cheapInference([]*subject{model}, namedRoute, model.id, step))}
}

func (c client) lookAfter(asked *change) *change {
	asked.after = c.look("after inference with "+asked.post.request.Step, true, nil)
	return asked
}

// inactiveInference asks an inactive model once while another is active, beside that one's own requests if it can, and once while none is.
var inactiveInference = func() engine.Probe[*change] {
	const anotherActive = "another active"
	twins := probe(readyVisits.Where(func(v *visit) bool { return v.twin != nil }, ""), askInactive, engine.Inference,
		func(c client, v *visit) *change { return c.askInactive(v.twin, anotherActive) }).In(visitAsking)
	alone := probes(switchable, askInactive, engine.Inference, func(c client, _ bool) []*change {
		subjects := c.chosen().subjects
		if i := slices.IndexFunc(subjects, func(s *subject) bool { return s.id != c.model.current }); i >= 0 && !c.model.askedInactive && c.CanSend() {
			return []*change{c.lookAfter(c.askInactive(subjects[i], anotherActive))}
		}
		c.NotApplicable("there was no inactive model to ask")
		return nil
	}).In(phaseInactiveModel)
	whenIdle := probes(deactivations, askInactive, engine.Inference, func(c client, d *deactivation) []*change {
		subjects := c.chosen().subjects
		if len(subjects) == 0 || !d.idle || !c.CanSend() {
			return nil
		}
		home := max(0, c.chosen().indexOf(d.home))
		return []*change{c.lookAfter(c.askInactive(subjects[home], "none active"))}
	}).In(1)
	return engine.Merge(alone, probe(twins, askInactive, engine.Inference, client.lookAfter).In(visitLooking), whenIdle).Beside(anyModel)
}()

var servedInactive = postsOf(inactiveInference).Where((*call).OK, "")

// routingChecks are about which model serves a request, whatever its kind.
func routingChecks() []engine.Check {
	noneActive := probe(idle, "none-active", engine.Inference, func(c client, _ *deactivation) *call {
		return c.send(c.cheapInference(c.chosen().subjects, activeRoute, "", "none-active"))
	})
	unknown := probe(discovered, "unknown-inference", engine.Inference, func(c client, _ *server) *call {
		return c.send(c.cheapInference(nil, namedRoute, noModel, ""))
	}).In(phaseUnknownModel)
	// A failed text call blocks these checks, and a failed call of another kind only its own profile.
	plain := engine.Merge(plainText, plainImages.Optional(), plainSpeech.Optional()).Beside(anyModel).Where(func(c *call) bool {
		return !c.visit.disturbed && !c.visit.wantsActivation() && (c.OK() || c.kind == schemas.Text)
	}, "the server lists no model of a kind that the standard describes")
	on := func(route string, calls engine.Probe[*call]) engine.Probe[*call] {
		return calls.Select(func(s *engine.Step, c *call) []*call {
			if s.NotApplicable("no answer had a modelId", c); c.endpoint.ID != route || c.OK() && !shows(s, c, "modelId") {
				return nil
			}
			return []*call{c}
		})
	}
	madeActive := readyVisits.Select(func(s *engine.Step, v *visit) []*visit {
		if v.obstacle != nil && clientFor(s).model.canSwitch {
			s.BlockedBy(v.obstacle)
		}
		return nil
	})
	active := engine.About{Endpoint: schemas.EndpointByID(activeRoute).String()}
	named := engine.About{Endpoint: schemas.EndpointByID(namedRoute).String()}

	return append([]engine.Check{
		on(activeRoute, plain).Beside(madeActive).Beside(otherActivations).Must("inference.active.model",
			"When POST /model/infer gives a `modelId`, it is the active model.",
			"The route performs inference with the active model, and `modelId` is the only outward sign of which one served.",
			func(g *engine.G, c *call) { g.Expect(c).To(HaveJSON("/modelId", c.visit.id)) }).With(active),
		on(namedRoute, engine.Merge(plain, servedInactive.Optional())).Must("inference.named.model",
			"When POST /model/{modelId}/infer gives a `modelId`, it is the model that was named.",
			"The route performs inference with that specific model, whichever is active.",
			func(g *engine.G, c *call) { g.Expect(c).To(HaveJSON("/modelId", c.id)) }).With(named),
		plain.Should("inference.model-id", "An inference answer in JSON has `modelId`.",
			"Only the example shows it, but without it a client cannot tell which model served.",
			func(g *engine.G, c *call) { g.Expect(c).To(fit(g, c.endpoint.Responses[c.kind], schemas.Should)) }),
		noneActive.Must("inference.active.none-active", "With no model active, POST /model/infer is not a success.",
			"There is no active model to perform it with.",
			expect(beAFailure())).Blocking().With(active),
		clientMistake("inference.active.none-active-4xx", "With no model active, POST /model/infer", noneActive).With(active),
		inactiveInference.Should("inference.named.leaves-active", "Inference with a named model leaves the active model as it was.",
			"The standard does not forbid it, but one client's request would change what every other client gets.",
			func(g *engine.G, asked *change) {
				expectUnchanged(g, asked, "as before inference with "+Show(asked.post.id))
			}).With(named),
	}, unknownChecks(namedRoute, "model", unknown)...)
}
