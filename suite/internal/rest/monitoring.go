package rest

import (
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

func monitoringChecks() []engine.Check {
	healthWhenIdle := probe(idle, "deactivate", engine.Read, func(c client, _ *deactivation) *call {
		return c.expectSuccess(c.send(to("health.check", "", "none-active")))
	})
	lastMetrics := closingRead("metrics.read")
	health, metrics := endpointOf("health.check", healthWhenIdle.Optional()), endpointOf("metrics.read", lastMetrics.Optional())
	return []engine.Check{
		health.answers(", or with 503 when unhealthy"),
		health.shape("`status`"),
		health.fields("`checks`"),
		metrics.answers(""),
		metrics.shape("no negative `requests`, `averageResponseTime` or `errorRate`"),
		metrics.fields("`requests`, `averageResponseTime` and an `errorRate` of at most 1"),
		// A server need not count the reads that only watch it, so the models are read in between.
		lastMetrics.Beside(modelDetails.Optional()).Should("metrics.read.requests-grow", "`requests` grows as the server answers requests.",
			"A count that stands still is not a measurement. Only the example shows the member.",
			overTheRun("requests", ">")).With(metrics.about()),
	}
}
