package rest

import (
	"net/http"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

func routeChecks() []engine.Check {
	// The routes stay harmless if a lax server serves them under any method. Still, only GETs count as reading.
	unknownGet := mistaken("unknown", engine.Read, toPath(http.MethodGet, noRoute, "unknown-route"))
	unknownPost := mistaken("wrong-method", engine.State, toPath(http.MethodPost, noRoute, "unknown-route"))
	// A server that serves any route at all has had its finding.
	wrongMethod := func(c client, unknown engine.Probe[*call], calls ...*call) []*call {
		for _, sent := range c.sendAll(calls...) {
			if served := unknown.Results(c.Step); len(served) > 0 && served[0].OK() {
				sent.after(served...)
			}
		}
		return calls
	}
	wrongGets := probes(discovered, "unknown", engine.Read, func(c client, _ *server) []*call {
		return wrongMethod(c, unknownGet, toPath(http.MethodGet, "/model/infer", "wrong-method"), toPath(http.MethodGet, "/tools/"+noTool, "wrong-method"))
	}).In(phaseUnknown)
	wrongWrites := probes(discovered, "wrong-method", engine.State, func(c client, _ *server) []*call {
		return wrongMethod(c, unknownPost, toPath(http.MethodPut, "/status", "wrong-method"), toPath(http.MethodPost, "/status", "wrong-method"))
	}).In(phaseUnknown)
	method := clientMistake("routes.wrong-method", "A known route with the wrong method", engine.Merge(wrongGets, wrongWrites.Optional()))
	method.Reason += " Both 404 and 405 are right."

	encoded := everyCall.Where(func(c *call) bool { return c.encoded != nil && !c.request.Invalid }, "no listed id needs encoding").
		Needing((*call).OK, "no id that needs encoding was reached")
	listed := engine.Merge(modelDetails, resourceContents, moduleDetails)
	return append(notFoundChecks("routes", "An unknown route", engine.Merge(unknownGet, unknownPost.Optional())), engine.About{Layer: layerMistakes}.Checks(
		method,
		encoded.Beside(listed).Should("routes.encoded-ids", "A listed id or URI is reachable percent-encoded as one path segment.",
			"The standard does not say how to write an id such as org/model:13b in a path, so raw is legal; but encoded is what URL builders produce.",
			func(g *engine.G, c *call) {
				g.Expect(c.encoded).To(HaveStatus(Noting(BeInClass(2), "as for the raw form")))
			}).With(engine.About{Layer: layerAnswer}),
	)...)
}
