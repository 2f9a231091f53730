package rest

import (
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	activateEndpoint   = "POST /model/{modelId}/activate"
	deactivateEndpoint = "POST /model/deactivate"
)

func modelChecks() []engine.Check {
	return append([]engine.Check{
		uniqueCheck("models.list", "id", func(o *observations) *listing { return &o.models }),
		{
			ID: "models.get.id-matches", Level: must, Gate: true, Endpoint: "GET /model/{modelId}", Probes: probes(probeModels), Absent: noModels,
			Requirement: "A model's details have the `id` that was asked for.",
			Reason:      "The route returns information about that specific model.",
			Judge: with(func(j *engine.Judge, o *observations) {
				each(j, o.expected["models.get"], func(a *engine.Answer, c *call) { a.ExpectField("id").To(Equal(c.id), engine.Show(c.id)) })
			}),
		},
		{
			ID: "models.get.agrees-with-list", Level: should, Endpoint: "GET /model/{modelId}", Probes: probes(probeModels), Absent: noModels,
			Requirement: "A model's `name`, `version` and `capabilities` are the same in its details as in the list.",
			Reason:      "A client shows either one as the same model.",
			Judge: with(func(j *engine.Judge, o *observations) {
				agreesWithList(j, &o.models, "name", "version", "capabilities")
			}),
		},
		{
			ID: "models.active.agrees-with-status", Level: must, Gate: true, Endpoint: "GET /model/active", Probes: probes(probeDiscover),
			Absent:      "only one of the two shows an active model",
			Requirement: "GET /model/active and GET /status name the same active model.",
			Reason:      "Both return the currently active model. Until they agree, the suite cannot know what to put back, and changes nothing.",
			Judge: with(func(j *engine.Judge, o *observations) {
				if ids := o.resting.shown(); usable(j, o.resting.status, o.resting.active) && len(ids) == 2 {
					j.On(o.resting.status.Exchange)
					expectActive(j.On(o.resting.active.Exchange), o.resting.active, ids[0], ", as GET /status says")
				}
			}),
		},
	}, append(activationChecks(), deactivationChecks()...)...)
}

// agreesWithList compares the members that both an item's details and its list entry have.
func agreesWithList(j *engine.Judge, l *listing, members ...string) {
	// The entries come first: only one large body stays decoded at a time.
	entries := map[*item]any{}
	for _, it := range l.items {
		if it.detail != nil {
			entries[it] = l.entry(it)
		}
	}
	for _, it := range l.items {
		each(j, []*call{it.detail}, func(a *engine.Answer, _ *call) {
			for _, member := range members {
				listed, _ := engine.Field(entries[it], member)
				detailed, _ := a.Field(member)
				switch listed := listed.(type) {
				case string:
					if _, comparable := detailed.(string); comparable {
						a.ExpectField(member).To(Equal(listed), engine.Show(listed)+", as in the list")
					}
				case []any:
					// Details may say more than a list does, but not less.
					if more, comparable := detailed.([]any); comparable && !includes(j, more, listed) {
						a.Fault("/"+member, "all of "+engine.Show(listed)+", as in the list", engine.Show(more))
					}
				}
			}
		})
	}
}

func includes(j *engine.Judge, all, some []any) bool {
	key := func(value any) string { return fmt.Sprintf("%#v", value) }
	if !j.Corrected(2) {
		key = engine.Show
	}
	have := map[string]bool{}
	for _, value := range all {
		have[key(value)] = true
	}
	for _, value := range some {
		if !have[key(value)] {
			return false
		}
	}
	return true
}

// expectActive asserts the model that an answer shows, where an empty id is none.
func expectActive(a *engine.Answer, c *call, id, because string) {
	switch shown, ok := activeIn(c); {
	case ok && shown == id, !c.OK() && id == "":
	case !c.OK():
		a.ExpectStatus().To(beSuccess(), "a 2xx that names "+modelName(id)+because)
	case id == "":
		a.ExpectField("activeModel").To(BeNil(), "null"+because)
	default:
		a.ExpectField("activeModel").To(Equal(id), modelName(id)+because)
	}
}

// afterActivations judges one of the two readings after each activation that succeeded.
func afterActivations(body func(*engine.Judge, *activation)) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		for _, step := range o.activations {
			if usable(j, step.post) {
				body(j, step)
			}
		}
	})
}

func activationChecks() []engine.Check {
	checks := []engine.Check{{
		ID: "models.activate.body-optional", Level: must, Probes: probes(probeDeactivate),
		Requirement: "Activation works with no body and with {}.",
		Reason:      "The standard calls the configuration optional.",
		Judge: afterActivations(func(j *engine.Judge, step *activation) {
			j.On(step.post.Exchange)
			each(j, []*call{step.otherBody}, func(a *engine.Answer, _ *call) { succeeds(a) })
		}),
	}, {
		ID: "models.activate.names-model", Level: must,
		Requirement: "An activation's `activeModel` is the id that was activated.",
		Reason:      "The route returns the activation status and model ID.",
		Judge: afterActivations(func(j *engine.Judge, step *activation) {
			j.On(step.post.Exchange).ExpectField("activeModel").To(Equal(step.post.id), engine.Show(step.post.id))
		}),
	}, {
		ID: "models.activate.status-word", Level: should,
		Requirement: "An activation's `status` is `activated`.",
		Reason:      "Example values are not enums, but clients compare with this one.",
		Judge: afterActivations(func(j *engine.Judge, step *activation) {
			j.On(step.post.Exchange).ExpectField("status").To(Equal("activated"), `"activated"`)
		}),
	}, {
		ID: "models.activate.status-agrees", Level: must,
		Requirement: "After an activation, GET /status shows that model.",
		Reason:      "The status returns the active model. After a 202, the suite waits five seconds for it.",
		Judge: afterActivations(func(j *engine.Judge, step *activation) {
			each(j, []*call{step.after.status}, func(a *engine.Answer, c *call) { expectActive(a, c, step.post.id, ", just activated") })
		}),
	}, {
		ID: "models.activate.active-agrees", Level: must,
		Requirement: "After an activation, GET /model/active shows that model.",
		Reason:      "The route returns the currently active model.",
		Judge: afterActivations(func(j *engine.Judge, step *activation) {
			// When neither endpoint shows it, the activation itself failed, and that has been reported.
			if _, shown := activeIn(step.after.status); shown && !step.after.says(step.post.id) {
				j.BlockedBy(step.after.status.Exchange)
				return
			}
			each(j, []*call{step.after.active}, func(a *engine.Answer, c *call) { expectActive(a, c, step.post.id, ", just activated") })
		}),
	}, {
		ID: "models.activate.repeat", Level: should,
		Requirement: "Activating the active model again succeeds.",
		Reason:      "A client that lost the first answer will retry.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, o.repeats, func(a *engine.Answer, _ *call) { succeeds(a) })
		}),
	}, {
		ID: "models.activate.refusal-changes-nothing", Level: must, Probes: probes(probeUnknownModel), Absent: "no activation was refused",
		Requirement: "A refused activation leaves the active model as it was.",
		Reason:      "One mistyped id would otherwise take the model away from every other client.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, r := range o.refusals {
				if !r.post.OK() {
					leftAlone(j, r, ", as before the refused activation")
				}
			}
		}),
	}, {
		ID: "models.activate.malformed-json", Level: should, Probes: probes(probeUnknownModel), Absent: "it takes two models to try this safely",
		Requirement: "Malformed JSON in an activation does not get a 5xx.",
		Reason:      "It is the client's mistake. The body is optional, so a server that ignores it is right too.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, o.mistakes[stepMalformedConfig], func(a *engine.Answer, _ *call) {
				a.ExpectStatus().To(Or(beClientError(), beSuccess()), "a 4xx")
			})
		}),
	}}
	return about(activateEndpoint, probeActivate, probeActivateAll, checks)
}

// leftAlone asserts that a request did not change the active model.
func leftAlone(j *engine.Judge, r refusal, because string) {
	was, known := r.before.model()
	for _, c := range []*call{r.before.status, r.before.active} {
		if !known && c.Faulted() {
			j.BlockedBy(c.Exchange)
		}
	}
	if !known || !usable(j, r.post) {
		return
	}
	j.On(r.post.Exchange)
	// Either endpoint can show it. Where they differ, another check has the finding.
	witness := r.after.status
	if _, shown := activeIn(witness); !shown || r.after.says(was) && r.after.active.OK() {
		witness = r.after.active
	}
	each(j, []*call{witness}, func(a *engine.Answer, c *call) {
		if !r.after.says(was) {
			expectActive(a, c, was, because)
		}
	})
}

// about fills in what the checks of one endpoint have in common.
func about(endpoint string, needed, also *engine.Probe, checks []engine.Check) []engine.Check {
	for i := range checks {
		c := &checks[i]
		c.Endpoint, c.Probes, c.Also = endpoint, append(c.Probes, needed), append(c.Also, also)
		if c.Absent == "" {
			c.Absent = noModels
		}
	}
	return checks
}

func deactivationChecks() []engine.Check {
	onceDeactivated := func(body func(*engine.Judge, *deactivation)) func(*engine.Judge) {
		return with(func(j *engine.Judge, o *observations) {
			if o.deactivation != nil && usable(j, o.deactivation.post) {
				body(j, o.deactivation)
			}
		})
	}
	checks := []engine.Check{{
		ID: "models.deactivate.takes-effect", Level: must,
		Requirement: "After a deactivation, that model is not the active one.",
		Reason:      "That is what the route is for. Falling back to another model is legal.",
		Judge: onceDeactivated(func(j *engine.Judge, step *deactivation) {
			each(j, []*call{step.after.status, step.after.active}, func(a *engine.Answer, _ *call) {
				a.ExpectField("activeModel").To(Not(Equal(step.model)), "anything but "+modelName(step.model)+", just deactivated")
			})
		}),
	}, {
		ID: "models.deactivate.previous-model", Level: must, Absent: "the answer has no previousModel",
		Requirement: "When a deactivation has `previousModel`, it is the model that was active.",
		Reason:      "Only the example shows the member, but a wrong value misleads a client that means to switch back.",
		Judge: onceDeactivated(func(j *engine.Judge, step *deactivation) {
			if shows(j, step.post, "previousModel") {
				j.On(step.post.Exchange).ExpectField("previousModel").To(Equal(step.model), modelName(step.model))
			}
		}),
	}, {
		ID: "models.deactivate.none-active", Level: should, Absent: "the server never had no model active", After: []string{"models.deactivate.previous-model"},
		Requirement: "With no model active, a deactivation gets a 4xx, or a 2xx that names no previous model.",
		Reason:      "The standard is silent, and both are reasonable. A 5xx or a stale model is neither.",
		Judge: with(func(j *engine.Judge, o *observations) {
			if o.deactivation != nil {
				usable(j, o.deactivation.post)
			}
			each(j, []*call{o.idleDeactivation}, func(a *engine.Answer, _ *call) {
				if a.ExpectStatus().To(Or(beSuccess(), beClientError()), "a 2xx or a 4xx") && strings.TrimSpace(a.Text("previousModel")) != "" {
					a.ExpectField("previousModel").To(BeNil(), "null")
				}
			})
		}),
	}}
	return about(deactivateEndpoint, probeDeactivate, probeActivate, checks)
}
