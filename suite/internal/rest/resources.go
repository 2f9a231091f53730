package rest

import (
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

var resourceContents = itemDetails("resources", "resources.read", func(s *server) *listing { return s.resources })

func resourceChecks() []engine.Check {
	unknown := probe(discovered, "unknown", engine.Read, func(c client, _ *server) *call {
		resourceContents.Results(c.Step)
		return c.send(c.unknownResource().invalid())
	}).In(phaseUnknown)
	list, read := endpointOf("resources.list", discovered), endpointOf("resources.read", itemsOf(resourceContents, "the server lists no resource"))
	return append([]engine.Check{
		list.answers(""),
		list.shape("`resources`, each with a `uri`"),
		list.fields("a `description` for each resource"),
		list.unique("uri", func(s *server) *listing { return s.resources }),
		read.answers("").With(engine.About{Profile: profileResources}),
	}, unknownChecks("resources.read", "resource", unknown)...)
}

// unknownResource asks for a URI that the server can parse as it does its own, and does not have.
func (s *server) unknownResource() *call {
	for _, it := range s.resources.items {
		if it.detail != nil && it.detail.OK() && strings.Contains(it.id, "://") {
			c := to("resources.read", "mcpconform://"+noResource, "")
			if it.detail.spelling != spellings(it.id)[0] {
				s.mu.Lock()
				s.spellings[c.item()] = c.id
				s.mu.Unlock()
			}
			return c
		}
	}
	return to("resources.read", noResource, "")
}
