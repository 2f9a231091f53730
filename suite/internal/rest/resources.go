package rest

import (
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

var resourceContents = readDetails("resources", func(s *server) *listing { return s.resources })

func resourceChecks() []engine.Check {
	reads := detailsOf(resourceContents, "the server lists no resource")
	// The URI is one that the server can parse as it does its own.
	unknown := probe(discovered, "unknown", engine.Read, func(c client, _ *server) *call {
		for _, read := range reads.Results(c.Step) {
			if read.OK() && strings.Contains(read.id, "://") {
				wrong := to("resources.read", "mcpconform://"+noResource, "")
				if read.spelling != spellings(read.id)[0] {
					wrong.spelling = wrong.id
				}
				return c.send(wrong.invalid())
			}
		}
		return c.send(to("resources.read", noResource, "").invalid())
	}).In(phaseUnknown)
	list, read := endpointOf("resources.list", discovered), endpointOf("resources.read", reads)
	return append([]engine.Check{
		list.answers(""),
		list.shape("`resources`, each with a `uri`"),
		list.fields("a `description` for each resource"),
		list.unique("uri", func(s *server) *listing { return s.resources }),
		read.answers("").With(engine.About{Profile: "resources"}),
	}, unknownChecks("resources.read", "resource", unknown)...)
}
