package rest

import (
	"encoding/json"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// number reads a member as a float. An absurd one becomes infinite, which still compares.
func number(c *call, member string) (float64, bool) {
	value, _ := c.Field(member)
	literal, isNumber := value.(json.Number)
	parsed, _ := literal.Float64()
	return parsed, isNumber
}

// overTheRun compares a member's closing reading with its opening one.
func overTheRun(endpointID, member, comparator, words string) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		first, last := o.first[endpointID], o.last[endpointID]
		if !usable(j, first, last) {
			return
		}
		before, hadIt := number(first, member)
		after, hasIt := number(last, member)
		if hadIt && hasIt {
			j.On(first.Exchange)
			j.On(last.Exchange).Expect("/"+member, after).To(BeNumerically(comparator, before), words+" "+engine.Show(before)+", its value when the run began")
		}
	})
}

func serverChecks() []engine.Check {
	return []engine.Check{{
		ID: "server.status.uptime-rises", Level: should, Endpoint: "GET /status", Probes: probes(probeClosing), Absent: "the status has no uptime",
		Requirement: "`uptime` never falls.",
		Reason:      "Monitors read a fall as a restart. Replicas behind one address can cause it, so it is not a must.",
		Judge:       overTheRun("server.status", "uptime", ">=", "at least"),
	}}
}

func monitoringChecks() []engine.Check {
	return []engine.Check{{
		ID: "metrics.read.requests-grow", Level: should, Endpoint: "GET /metrics", Probes: probes(probeClosing), Also: probes(probeModels, probeUnknown),
		Absent:      "the metrics have no count of requests",
		Requirement: "`requests` grows as the server answers requests.",
		Reason:      "A count that stands still is not a measurement. Only the example shows the member.",
		Judge:       overTheRun("metrics.read", "requests", ">", "more than"),
	}}
}
