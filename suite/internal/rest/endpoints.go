package rest

import (
	"fmt"
	"net/http"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// endpoint makes the checks that each row of the endpoint table gets.
type endpoint struct {
	schemas.Endpoint
	// calls is every valid call to it, whichever probe made it.
	calls engine.Probe[*call]
}

// endpointOf takes the probe that sets out to call the endpoint.
func endpointOf[T any](id string, caller engine.Probe[T]) endpoint {
	return endpoint{schemas.EndpointByID(id), noted(caller, "", func(s *server) []*call { return s.valid[id] })}
}

func (e endpoint) about() engine.About { return engine.About{Endpoint: e.String()} }

// answers is the check that the endpoint is there. otherwise words any other legal outcome.
func (e endpoint) answers(otherwise string) engine.Check {
	return e.calls.Must(e.ID+".answers", fmt.Sprintf("%s answers a valid request in time with a 2xx%s.", e.Endpoint, otherwise),
		"The standard lists the route. Whatever a list names has to be reachable there, percent-encoded as one segment or raw.",
		func(g *engine.G, c *call) {
			switch {
			case isUnhealthy(c.Exchange):
				g.Expect(c).To(BeComplete())
			case c.encoded != nil && unrecognised(c.Exchange, e.Method):
				g.Expect(c).To(And(BeComplete(), Noting(beASuccess(), "with the id either percent-encoded or raw")))
			default:
				g.Expect(c).To(succeed())
			}
		}).Blocking().With(engine.About{Endpoint: e.String(), Layer: layerAnswer})
}

// shape is the check of the schema's must level, which members puts in words.
func (e endpoint) shape(members string) engine.Check {
	return e.calls.Must(e.ID+".shape",
		fmt.Sprintf("%s returns an object with %s, and any member from the standard's example has that JSON type or is null.", e.Endpoint, members),
		`The standard's "Returns" line names these members, or a client needs them to address a thing. Extra members and other values are legal.`,
		func(g *engine.G, c *call) { g.Expect(c).To(fit(g, e.Response, schemas.Must)) },
	).With(engine.About{Endpoint: e.String(), Layer: layerShape})
}

// fields is shape for the should level. more judges what a schema cannot.
func (e endpoint) fields(members string, more ...func(*engine.G, *call)) engine.Check {
	return e.calls.Should(e.ID+".fields", fmt.Sprintf("%s has %s.", e.Endpoint, members),
		"Only the standard's example shows this, but clients are written from the example.",
		func(g *engine.G, c *call) {
			g.Expect(c).To(fit(g, e.Response, schemas.Should))
			for _, judge := range more {
				judge(g, c)
			}
		},
	).With(engine.About{Endpoint: e.String(), Layer: layerShape})
}

// unique is for a list whose items are addressed by one member.
func (e endpoint) unique(member string, list func(*server) *listing) engine.Check {
	return discovered.Part(list).Must(e.ID+".unique", fmt.Sprintf("No two items of %s have the same `%s`.", e.Endpoint, member),
		"It is the item's address, so a second item with the same one cannot be reached.",
		func(g *engine.G, l *listing) {
			if l.unusable {
				g.BlockedBy(l.call)
				return
			}
			g.Expect(l.call).To(New(func(*call) (found []Mismatch) {
				for _, it := range l.repeated {
					found = append(found, Differs(fmt.Sprintf("/%s/%d/%s", l.noun, it.index, member), "a value that no earlier item has", it.id)...)
				}
				return found
			}))
		}).With(e.about())
}

// mistaken is a probe that makes one call, which is wrong on purpose whatever the server has.
func mistaken(name string, effect engine.Effect, wrong *call) engine.Probe[*call] {
	return probe(discovered, name, effect, func(c client, _ *server) *call {
		return c.send(wrong.again(wrong.request.Step).invalid())
	}).In(phaseUnknown)
}

// unknownChecks judges a call that names something which does not exist. They are in
// the core profile, because they apply to a server with empty lists too.
func unknownChecks(endpointID, noun string, calls engine.Probe[*call]) []engine.Check {
	e := schemas.EndpointByID(endpointID)
	return engine.About{Endpoint: e.String(), Profile: "core"}.Checks(notFoundChecks(e.ID, e.String()+" for an unknown "+noun, calls)...)
}

func notFoundChecks(prefix, what string, calls engine.Probe[*call]) []engine.Check {
	return engine.About{Layer: layerMistakes}.Checks(
		calls.Must(prefix+".unknown", what+" is not a success.",
			"A client cannot tell what exists if everything succeeds.",
			expect(beAFailure())).Blocking(),
		calls.Should(prefix+".unknown-404", what+" is a 404.",
			"The standard names no status, but any other tells the client to fix or retry the wrong thing.",
			expect(HaveStatus(http.StatusNotFound))),
	)
}

// clientMistake is a check that requests which are wrong on purpose get a 4xx.
func clientMistake(id, what string, calls engine.Probe[*call]) engine.Check {
	return calls.Should(id, what+" gets a 4xx.",
		"The standard names no status for it, but a 2xx hides the client's mistake and a 5xx blames the server and invites a retry.",
		expect(HaveStatus(BeInClass(4))))
}
