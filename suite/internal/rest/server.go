package rest

import (
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// closingRead repeats one of the opening reads at the end of the run.
func closingRead(endpointID string) engine.Probe[*call] {
	return probe(discovered, "closing", engine.Read, func(c client, _ *server) *call {
		return c.expectSuccess(c.send(to(endpointID, "", "")))
	}).In(phaseClosing)
}

// overTheRun compares a member's closing reading with its opening one, where both have it.
func overTheRun(member, comparator string) func(*engine.G, *call) {
	return func(g *engine.G, last *call) {
		first := last.server.opening[last.endpoint.ID]
		g.Require(first)
		before, hadIt := first.number(member)
		after, hasIt := last.number(member)
		if g.NotApplicable("the answer has no "+member, first, last); hadIt && hasIt {
			g.Expect(last).To(Have("/"+member, after, Noting(BeNumerically(comparator, before), "its value when the run began")))
		}
	}
}

func serverChecks() []engine.Check {
	lastStatus := closingRead("server.status")
	info := endpointOf("server.info", discovered)
	status := endpointOf("server.status", deactivations.Optional().Beside(lastStatus).Optional())
	return []engine.Check{
		info.answers(""),
		info.shape("`name`, `version` and `status`"),
		status.answers(""),
		status.shape("`status`, `activeModel` (a string or null), `uptime` (0 or more) and an ISO 8601 `timestamp`"),
		status.fields("an offset in its `timestamp`"),
		lastStatus.Should("server.status.uptime-rises", "`uptime` never falls.",
			"Monitors read a fall as a restart. Replicas behind one address can cause it, so it is not a must.",
			overTheRun("uptime", ">=")).With(status.about()),
	}
}
