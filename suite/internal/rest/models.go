package rest

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const noModels = "the server lists no model"

var modelDetails = itemDetails("models", "models.get", func(s *server) *listing { return s.models })

func modelChecks() []engine.Check {
	unknown := probe(discovered, "unknown", engine.Read, func(c client, _ *server) *call {
		return c.send(to("models.get", noModel, "").invalid())
	}).In(phaseUnknown)
	listed := itemsOf(modelDetails, noModels)
	list, get := endpointOf("models.list", discovered), endpointOf("models.get", listed)
	active := endpointOf("models.active", deactivations.Optional())
	return append([]engine.Check{
		list.answers(""),
		list.shape("`models`, each with a non-empty `id`"),
		list.fields("a `name` and `version` for each model"),
		list.unique("id", func(s *server) *listing { return s.models }),

		get.answers(""),
		get.shape("`id`"),
		get.fields("`name`, `version` and `capabilities`"),
		get.calls.Must("models.get.id-matches", "A model's details have the `id` that was asked for.",
			"The route returns information about that specific model.",
			func(g *engine.G, c *call) { g.Expect(c).To(HaveJSON("/id", c.id)) },
		).Blocking().With(get.about()),
		listed.Should("models.get.agrees-with-list", "A model's `name`, `version` and `capabilities` are the same in its details as in the list.",
			"A client shows either one as the same model.",
			func(g *engine.G, it *item) {
				g.Expect(it.detail).To(agreeWith(g, it.entry, "name", "version", "capabilities"))
			},
		).With(get.about()),

		active.answers(", or with a 4xx when no model is active"),
		active.shape("`activeModel`"),
		active.fields("`modelInfo` while a model is active"),
		discovered.Must("models.active.agrees-with-status", "GET /model/active and GET /status name the same active model.",
			"Both return the currently active model. Until they agree, the suite cannot know what to put back, and changes nothing.",
			func(g *engine.G, s *server) {
				g.Require(s.resting.status, s.resting.active)
				g.NotApplicable("only one of the two shows an active model", s.resting.status, s.resting.active)
				if ids := s.resting.shown(); len(ids) == 2 {
					g.Expect(s.resting.active).To(Noting(showModel(ids[0]), "as GET /status says"))
				}
			}).Blocking().With(active.about()),
	}, unknownChecks("models.get", "model", unknown)...)
}

// agreeWith compares the members that both an item's details and its list entry have.
func agreeWith(g *engine.G, entry any, members ...string) Matcher {
	key := func(value any) string { return fmt.Sprintf("%#v", value) }
	if !g.Corrected(2) {
		key = Show
	}
	return New(func(c *call) (found []Mismatch) {
		for _, member := range members {
			listed, _ := engine.Field(entry, member)
			detailed, _ := c.Field(member)
			switch listed := listed.(type) {
			case string:
				if text, isText := detailed.(string); isText && text != listed {
					found = append(found, Differs("/"+member, Show(listed)+", as in the list", text)...)
				}
			case []any:
				// Details may say more than a list does, but not less.
				if more, isList := detailed.([]any); isList && !includes(more, listed, key) {
					found = append(found, Differs("/"+member, "all of "+Show(listed)+", as in the list", more)...)
				}
			}
		}
		return found
	})
}

func includes(all, some []any, key func(any) string) bool {
	have := map[string]bool{}
	for _, value := range all {
		have[key(value)] = true
	}
	return !slices.ContainsFunc(some, func(value any) bool { return !have[key(value)] })
}

// showModel matches an answer that shows a model as the active one, or none for an empty id.
func showModel(id string) Matcher {
	return New(func(c *call) []Mismatch {
		switch shown, ok := activeIn(c); {
		case ok && shown == id, !c.OK() && id == "":
			return nil
		case !c.OK():
			return Differs("status", "a 2xx that names "+modelName(id), c.Status())
		case id == "":
			return Differs("/activeModel", "null", At(c.Value(), "/activeModel"))
		}
		return Differs("/activeModel", modelName(id), At(c.Value(), "/activeModel"))
	})
}
