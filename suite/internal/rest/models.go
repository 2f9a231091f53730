package rest

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const noModels = "the server lists no model"

var modelDetails = readDetails("models", func(s *server) *listing { return s.models })

var unknownModel = mistaken("unknown", engine.Read, to("models.get", noModel, ""))

func modelChecks() []engine.Check {
	listed := detailsOf(modelDetails, noModels)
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
			expectAsListed).With(get.about()),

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
	}, unknownChecks("models.get", "model", unknownModel)...)
}

// expectAsListed compares the members that both a model's details and its list entry have.
func expectAsListed(g *engine.G, c *call) {
	key := func(value any) string { return fmt.Sprintf("%#v", value) }
	if !g.Corrected(2) {
		key = Show
	}
	var agreements []Matcher
	for _, member := range []string{"name", "version", "capabilities"} {
		detailed, _ := c.Field(member)
		switch listed := jsonvalue.Object(c.entry)[member].(type) {
		case string:
			text, isText := detailed.(string)
			agreements = append(agreements, Have("/"+member, text, Provided(!isText || text == listed, Show(listed)+", as in the list")))
		case []any:
			// Details may say more than a list does, but not less.
			more, isList := detailed.([]any)
			agreements = append(agreements, Have("/"+member, more, Provided(!isList || includes(more, listed, key), "all of "+Show(listed)+", as in the list")))
		}
	}
	g.Expect(c).To(AllOf(agreements...))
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
