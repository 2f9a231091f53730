package rest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// subject is a model that is asked for inference.
type subject struct {
	id    string
	kinds kindSet
}

// choice is the models that a run asks.
type choice struct {
	*server
	subjects []*subject
	byKind   map[schemas.Kind]*kindChoice
	// untold says why some models could not be asked, and unreadable is the details of one that might have told its kind.
	untold     string
	unreadable *call
}

// kindChoice is how the models of one kind were chosen.
type kindChoice struct {
	ids []string
	// notes say what was left out, and unlisted is a model that the configuration names in vain.
	notes    []string
	unlisted string
	leftOut  bool
}

var modelChoice = modelDetails.Part(func(models *listing) *choice {
	chosen := &choice{server: models.call.server, byKind: map[schemas.Kind]*kindChoice{}}
	chosen.chooseModels()
	return chosen
})

func (c client) chosen() *choice { return modelChoice.Results(c.Step)[0] }

// askable is there when some model of the kinds could be asked, and else says why none could.
func askable(none string, kinds ...schemas.Kind) engine.Probe[*choice] {
	return modelChoice.Select(func(s *engine.Step, c *choice) []*choice {
		if len(c.subjects) == 0 && c.untold != "" {
			s.NotRun(c.untold)
		}
		found := false
		for _, kind := range kinds {
			k := c.byKind[kind]
			if found = found || len(k.ids) > 0; len(k.ids) == 0 && c.unreadable != nil {
				s.BlockedBy(c.unreadable)
			}
			if len(kinds) == 1 && k.unlisted != "" {
				s.NotRun(fmt.Sprintf("the configuration names the %s model %q, which the server does not list", kind, k.unlisted))
			}
			if len(kinds) == 1 && k.leftOut {
				s.Excluded(fmt.Sprintf("the configuration leaves out every %s model", kind))
			}
		}
		if s.NotApplicable(none, c.models.omissions...); !found {
			return nil
		}
		return []*choice{c}
	})
}

var anyModel = askable("the server lists no model of a kind that the standard describes", schemas.Kinds()...)

// chooseModels picks the models to ask, with the active one first.
func (c *choice) chooseModels() {
	c.learnKinds()
	for _, kind := range schemas.Kinds() {
		c.byKind[kind] = c.modelsOf(kind)
		for _, id := range c.byKind[kind].ids {
			at := c.indexOf(id)
			if at < 0 {
				at, c.subjects = len(c.subjects), append(c.subjects, &subject{id: id})
			}
			c.subjects[at].kinds = append(c.subjects[at].kinds, kind)
		}
	}
	if active := c.indexOf(c.model.original); active > 0 {
		c.subjects[0], c.subjects[active] = c.subjects[active], c.subjects[0]
	}
}

func (c *choice) indexOf(id string) int {
	return slices.IndexFunc(c.subjects, func(s *subject) bool { return s.id == id })
}

// learnKinds adds what the models' details say, and notes the models that neither they nor the user explain.
func (c *choice) learnKinds() {
	var untold []string
	for _, read := range c.models.details {
		switch id := read.id; {
		case len(c.kinds[id]) > 0:
		case read.OK() && read.Text("id") == id:
			if c.kinds[id] = kindsOf(read.Value()); len(c.kinds[id]) == 0 && !c.isConfigured(id) {
				untold = append(untold, id)
			}
		case !c.isConfigured(id):
			c.unreadable = read
		}
	}
	if len(untold) > 0 {
		c.untold = fmt.Sprintf("the capabilities of %s do not tell its kind; name it under models.text, .image, .speech or .other in the --config file", some(untold))
	}
}

func (c *choice) isConfigured(id string) bool {
	for _, ids := range c.plan.Models {
		if slices.Contains(ids, id) {
			return true
		}
	}
	return false
}

// modelsOf picks the models of one kind. Whatever the configuration or the cap
// leaves out is noted, and a kind that is left out whole can earn no claim.
func (c *choice) modelsOf(kind schemas.Kind) *kindChoice {
	var ids, leftOut []string
	k := &kindChoice{}
	named, configured := c.plan.Models[string(kind)]
	for _, it := range c.models.items {
		switch {
		case !slices.Contains(c.kinds[it.id], kind), slices.Contains(named, it.id):
		case configured, c.isConfigured(it.id):
			leftOut = append(leftOut, it.id)
		case it.id == c.model.original:
			ids = slices.Insert(ids, 0, it.id)
		default:
			ids = append(ids, it.id)
		}
	}
	note := func(format string, args ...any) { k.notes = append(k.notes, fmt.Sprintf(format, args...)) }
	if c.untold != "" {
		note("Not asked for inference: %s.", c.untold)
	}
	if len(leftOut) > 0 {
		note("The configuration leaves out the %s model %s.", kind, some(leftOut))
	}
	if limit := max(1, c.plan.ModelsPerKind); len(ids) > limit {
		note("Only %d of %d %s models were asked for inference; raise --models-per-kind to cover more.", limit, len(ids), kind)
		ids = ids[:limit]
	}
	for _, id := range named {
		if !c.models.has(id) {
			k.unlisted = cmp.Or(k.unlisted, id)
		} else if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	k.ids, k.leftOut = ids, len(ids) == 0 && len(leftOut) > 0
	return k
}

// some names the first of several things.
func some(names []string) string {
	if len(names) == 1 {
		return Show(names[0])
	}
	return fmt.Sprintf("%s (and %d more)", Show(names[0]), len(names)-1)
}
