package rest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// maxID is the longest id that is put in a URL. Servers and proxies refuse far shorter ones.
const maxID = 4 << 10

// listing is the little that is kept of a list, which may have a hundred thousand items.
type listing struct {
	call *call
	noun string
	// unusable is set when the answer does not say what the server has.
	unusable bool
	// overlong is set when an item was left out for the length of its id.
	overlong bool
	// partial is set when the list has entries that are not among the items.
	partial bool
	items   []*item
	// repeated holds the items whose id an earlier one has.
	repeated []*item
}

type item struct {
	listing  *listing
	id, name string
	index    int
	kinds    kindSet
	state    moduleState
	// detail is the item as its own route gives it, and entry as the list does. Only items that are probed have them.
	detail *call
	entry  any
}

// newListing reads the array called noun. An item's id is the first of idFields that it has.
func newListing(c *call, noun string, idFields ...string) *listing {
	l := &listing{call: c, noun: noun}
	member, _ := c.Field(noun)
	entries, isArray := member.([]any)
	seen := make(map[string]bool, len(entries))
	for index, entry := range entries {
		id := idOf(entry, idFields)
		if l.overlong = l.overlong || len(id) > maxID; id == "" || len(id) > maxID {
			continue
		}
		it := &item{
			listing: l, id: id, name: engine.Text(entry, "name"), index: index,
			kinds: kindsOf(entry), state: stateOf(entry),
		}
		if seen[id] {
			l.repeated = append(l.repeated, it)
			continue
		}
		seen[id] = true
		l.items = append(l.items, it)
	}
	if !c.OK() || !isArray || len(entries) > 0 && len(l.items) == 0 && !l.overlong {
		return &listing{call: c, noun: noun, unusable: true}
	}
	l.partial = len(l.items) < len(entries)
	return l
}

func idOf(entry any, fields []string) string {
	for _, field := range fields {
		switch id, _ := engine.Field(entry, field); id := id.(type) {
		case string:
			return id
		case json.Number:
			// Only a module's id has no stated type.
			if len(fields) > 1 {
				return id.String()
			}
		}
	}
	return ""
}

func (l *listing) find(id string) *item {
	for _, it := range l.items {
		if it.id == id {
			return it
		}
	}
	return nil
}

func (it *item) pointer(field string) string {
	return "/" + it.listing.noun + "/" + strconv.Itoa(it.index) + "/" + field
}

// omissions is the list's answer if some of its entries are not among the items, and so may hide what a check looks for.
func (l *listing) omissions() []engine.Subject {
	if l.partial {
		return []engine.Subject{l.call}
	}
	return nil
}

// usableList is one of the server's lists, if it says what the server has.
func usableList(list func(*server) *listing) engine.Probe[*listing] {
	return discovered.Select(func(s *engine.Step, target *server) []*listing {
		l := list(target)
		if l.unusable {
			s.BlockedBy(l.call)
			return nil
		}
		if target.listsNothing() && !s.Narrowed() && s.Corrected(2) {
			s.NotRun("the server lists no model, tool, resource or module, as one started without its keys may; " +
				"if it is meant to be empty, narrow the run, as with --allow none")
		}
		return []*listing{l}
	})
}

func (s *server) listsNothing() bool {
	return !slices.ContainsFunc([]*listing{s.models, s.tools, s.resources, s.modules}, func(l *listing) bool {
		return l.unusable || l.partial || len(l.items) > 0
	})
}

// itemDetails reads each item of a list from its own route.
func itemDetails(name, endpointID string, list func(*server) *listing) engine.Probe[*listing] {
	return usableList(list).Probe(name, engine.Read, func(s *engine.Step, l *listing) *listing {
		c := clientFor(s)
		member, _ := l.call.Field(l.noun)
		var reads []*call
		for _, it := range c.capped(l) {
			it.detail, it.entry = to(endpointID, it.id, ""), member.([]any)[it.index]
			reads = append(reads, it.detail)
		}
		c.expectSuccess(c.sendAll(reads...)...)
		return l
	}).
		In(phaseItems)
}

// itemsOf is the items that were read.
func itemsOf(details engine.Probe[*listing], none string) engine.Probe[*item] {
	return details.Select(func(s *engine.Step, l *listing) []*item {
		s.NotApplicable(none, l.omissions()...)
		return slices.DeleteFunc(slices.Clone(l.items), func(it *item) bool { return it.detail == nil })
	})
}

// capped is the items to probe, and says so when some are left out.
func (c client) capped(l *listing) []*item {
	if l.overlong {
		c.NotRun(fmt.Sprintf("one of the listed %s has an id of over %d bytes, too long for a URL", l.noun, maxID))
	}
	if len(l.items) > c.plan.MaxItems {
		c.Note(fmt.Sprintf("Only the first %d of %d %s were probed; raise --max-items to cover more.", c.plan.MaxItems, len(l.items), l.noun))
	}
	return l.items[:min(len(l.items), c.plan.MaxItems)]
}
