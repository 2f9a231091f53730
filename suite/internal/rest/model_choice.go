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
	// leads holds the kinds for which it gets every probe, not only the plain ones.
	leads kindSet
}

// choice is the models that a run asks.
type choice struct {
	*server
	subjects []*subject
	kinds    map[schemas.Kind]*kindChoice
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

var modelChoice = modelDetails.Select(func(s *engine.Step, _ *listing) []*choice {
	chosen := &choice{server: clientFor(s).server, kinds: map[schemas.Kind]*kindChoice{}}
	chosen.chooseModels()
	return []*choice{chosen}
})

// askable is there when some model of the kinds could be asked, and else says why none could.
func askable(none string, kinds ...schemas.Kind) engine.Probe[*choice] {
	return modelChoice.Select(func(s *engine.Step, c *choice) []*choice {
		if len(c.subjects) == 0 && c.untold != "" {
			s.NotRun(c.untold)
		}
		found := false
		for _, kind := range kinds {
			k := c.kinds[kind]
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
		if s.NotApplicable(none, c.models.omissions()...); !found {
			return nil
		}
		return []*choice{c}
	})
}

func modelsOfKind(kind schemas.Kind) engine.Probe[*choice] {
	return askable("the server lists no "+string(kind)+" model", kind)
}

var anyModel = askable("the server lists no model of a kind that the standard describes", schemas.Kinds()...)

// chooseModels picks the models to ask, with the active one first.
func (c *choice) chooseModels() {
	c.learnKinds()
	ordered := slices.Clone(c.models.items)
	if active := slices.IndexFunc(ordered, func(it *item) bool { return it.id == c.model.original }); active > 0 {
		ordered = slices.Insert(slices.Delete(ordered, active, active+1), 0, c.models.items[active])
	}

	var chosen []*subject
	for _, kind := range schemas.Kinds() {
		c.kinds[kind] = c.modelsOf(kind, ordered)
		for i, id := range c.kinds[kind].ids {
			at := slices.IndexFunc(chosen, func(s *subject) bool { return s.id == id })
			if at < 0 {
				at, chosen = len(chosen), append(chosen, &subject{id: id})
			}
			chosen[at].kinds = append(chosen[at].kinds, kind)
			if i == 0 {
				chosen[at].leads = append(chosen[at].leads, kind)
			}
		}
	}
	if active := slices.IndexFunc(chosen, func(s *subject) bool { return s.id == c.model.original }); active > 0 {
		chosen[0], chosen[active] = chosen[active], chosen[0]
	}

	c.subjects = chosen
}

// learnKinds adds what the models' details say, and notes the models that neither they nor the user explain.
func (c *choice) learnKinds() {
	var untold []string
	for _, it := range c.models.items {
		switch {
		case it.detail == nil, len(it.kinds) > 0:
		case it.detail.OK() && it.detail.Text("id") == it.id:
			if it.kinds = kindsOf(it.detail.Value()); len(it.kinds) == 0 && !c.isConfigured(it.id) {
				untold = append(untold, it.id)
			}
		case !c.isConfigured(it.id):
			c.unreadable = it.detail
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
func (c *choice) modelsOf(kind schemas.Kind, ordered []*item) *kindChoice {
	var ids []string
	k := &kindChoice{}
	named, configured := c.plan.Models[string(kind)]
	var leftOut []string
	for _, it := range ordered {
		switch {
		case !slices.Contains(it.kinds, kind), slices.Contains(named, it.id):
		case configured, c.isConfigured(it.id):
			leftOut = append(leftOut, it.id)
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
		if c.models.find(id) == nil {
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
