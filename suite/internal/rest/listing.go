package rest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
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
	// omissions holds the call if some entries are not among the items, and so may hide what a check looks for.
	omissions []engine.Subject
	// items are the first with each id, and repeated the others.
	items, repeated []item
	// details are the calls that read the items which are probed, each from its own route.
	details []*call
}

type item struct {
	id    string
	index int
}

// newListing reads the array called noun. An item's id is the first of idFields that it has.
func newListing(c *call, noun string, idFields ...string) *listing {
	l := &listing{call: c, noun: noun}
	entries, seen := l.entries(), map[string]bool{}
	for index, entry := range entries {
		switch id := idOf(entry, idFields); {
		case len(id) > maxID:
			l.overlong = true
		case seen[id]:
			l.repeated = append(l.repeated, item{id, index})
		case id != "":
			l.items, seen[id] = append(l.items, item{id, index}), true
		}
	}
	if !c.OK() || entries == nil || len(entries) > 0 && len(l.items) == 0 && !l.overlong {
		return &listing{call: c, noun: noun, unusable: true}
	}
	if len(l.items) < len(entries) {
		l.omissions = []engine.Subject{c}
	}
	return l
}

// entries is the whole array. A long one stays decoded only until the next answer is.
func (l *listing) entries() []any {
	member, _ := l.call.Field(l.noun)
	return jsonvalue.Array(member)
}

func idOf(entry any, fields []string) string {
	for _, field := range fields {
		switch id := jsonvalue.Object(entry)[field].(type) {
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

// withDetails prepares the reads of the first items.
func (l *listing) withDetails(endpointID string, most int) *listing {
	entries := l.entries()
	for _, it := range l.items[:min(len(l.items), most)] {
		read := to(endpointID, it.id, "")
		read.entry, l.details = entries[it.index], append(l.details, read)
	}
	return l
}

func (l *listing) has(id string) bool {
	return slices.ContainsFunc(l.items, func(it item) bool { return it.id == id })
}

// usableList is one of the server's lists, if it says what the server has.
func usableList(list func(*server) *listing) engine.Probe[*listing] {
	hasAny := func(l *listing) bool { return l.unusable || l.omissions != nil || len(l.items) > 0 }
	return discovered.Select(func(s *engine.Step, target *server) []*listing {
		l := list(target)
		if l.unusable {
			s.BlockedBy(l.call)
			return nil
		}
		if !slices.ContainsFunc([]*listing{target.models, target.tools, target.resources, target.modules}, hasAny) && !s.Narrowed() && s.Corrected(2) {
			s.NotRun("the server lists no model, tool, resource or module, as one started without its keys may; " +
				"if it is meant to be empty, narrow the run, as with --allow none")
		}
		return []*listing{l}
	})
}

// readDetails is a list once its items have been read.
func readDetails(name string, list func(*server) *listing) engine.Probe[*listing] {
	return probe(usableList(list), name, engine.Read, func(c client, l *listing) *listing {
		for _, read := range c.sendAll(c.capped(l)...) {
			c.expectSuccess(read)
		}
		return l
	}).In(phaseItems)
}

func detailsOf(read engine.Probe[*listing], none string) engine.Probe[*call] {
	return read.Select(func(s *engine.Step, l *listing) []*call {
		s.NotApplicable(none, l.omissions...)
		return l.details
	})
}

// capped is the details of the items to probe, and says so when some are left out.
func (c client) capped(l *listing) []*call {
	if l.overlong {
		c.NotRun(fmt.Sprintf("one of the listed %s has an id of over %d bytes, too long for a URL", l.noun, maxID))
	}
	if len(l.items) > len(l.details) {
		c.Note(fmt.Sprintf("Only the first %d of %d %s were probed; raise --max-items to cover more.", len(l.details), len(l.items), l.noun))
	}
	return l.details
}
