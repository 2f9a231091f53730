package rest

import (
	"encoding/json"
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
	id, name string
	index    int
	kinds    kindSet
	state    moduleState
	detail   *call
}

// newListing reads the array called noun. An item's id is the first of idFields that it has.
func newListing(c *call, noun string, idFields ...string) listing {
	l := listing{call: c, noun: noun}
	member, _ := c.Field(noun)
	entries, isArray := member.([]any)
	seen := make(map[string]bool, len(entries))
	for index, entry := range entries {
		id := idOf(entry, idFields)
		if l.overlong = l.overlong || len(id) > maxID; id == "" || len(id) > maxID {
			continue
		}
		it := &item{
			id: id, name: engine.Text(entry, "name"), index: index,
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
		return listing{call: c, noun: noun, unusable: true}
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

// entry is an item as the list gave it.
func (l *listing) entry(it *item) any {
	member, _ := l.call.Field(l.noun)
	entries, _ := member.([]any)
	return entries[it.index]
}

func (l *listing) pointer(it *item, field string) string {
	return "/" + l.noun + "/" + strconv.Itoa(it.index) + "/" + field
}
