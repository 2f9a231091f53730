package rest

import (
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const noAuthentication = "the server asks for no credentials"

// access is how one endpoint treats the same valid request with different credentials.
type access struct {
	// given has the user's credentials. When there are none, anonymous is the same call.
	given, anonymous, wrong *call
}

// tryAccess repeats one valid request to each endpoint without credentials and with wrong ones.
// Real requests are needed, since a 404 or a 400 does not show whether anyone was asked to log in.
func (c client) tryAccess(endpointIDs ...string) []access {
	samples := slices.DeleteFunc(lists.Map(endpointIDs, c.sampleOf), func(sample *call) bool { return sample == nil })
	return c.Map(samples, func(sample *call) access {
		repeat := func(step string, credentials engine.Credentials) *call {
			again := sample.again(step).invalid()
			again.request.Credentials = credentials
			return c.send(again)
		}
		tried := access{given: sample, anonymous: sample}
		if c.plan.Credentials {
			tried.anonymous = repeat("anonymous", engine.NoCredentials)
		}
		if tried.anonymous.Denied() {
			tried.wrong = repeat("wrong credentials", engine.WrongCredentials)
		}
		return tried
	})
}

// sampleOf is a valid request that the endpoint served or refused for want of credentials.
func (s *server) sampleOf(endpointID string) *call {
	candidates := s.sentValid(endpointID)
	i := slices.IndexFunc(candidates, (*call).OK)
	if i < 0 && (schemas.EndpointByID(endpointID).Method == http.MethodGet || !s.plan.Credentials) {
		i = slices.IndexFunc(candidates, (*call).Denied)
	}
	if i < 0 {
		return nil
	}
	return candidates[i]
}

func authenticationChecks() []engine.Check {
	reads := probes(wholeRun, "auth", engine.Read, func(c client, _ *server) []access {
		gets := slices.DeleteFunc(schemas.Endpoints(), func(e schemas.Endpoint) bool { return e.Method != http.MethodGet })
		return c.tryAccess(lists.Map(gets, func(e schemas.Endpoint) string { return e.ID })...)
	}).In(phaseGuardedReads)
	// Inference goes while its model is active, and a module is disabled last.
	writes := probes(wholeRun, "auth", engine.Read, func(c client, _ *server) []access {
		state, inference := c.as("auth-state", engine.State), c.as("auth-inference", engine.Inference)
		return slices.Concat(
			state.tryAccess("models.activate"), inference.tryAccess(activeRoute), inference.tryAccess(namedRoute),
			c.as("auth-tools", engine.Tools).tryAccess("tools.call"),
			state.tryAccess("models.deactivate"), state.tryAccess("modules.enable"), state.tryAccess("modules.disable"),
		)
	}).In(phaseGuardedWrites)
	tried := engine.Merge(reads, writes.Optional())
	overall := engine.All(tried).Refusals()

	return engine.About{Layer: layerMistakes}.Checks(
		// It is judged first, so that a refusal is never blamed on the endpoint refused.
		overall.Must("auth.credentials-accepted", "Credentials that one endpoint accepts work on every endpoint.",
			"The standard wants authentication consistent across endpoints. A 403 on a POST may be a read-only token, so its checks are not run instead.",
			expectCredentialsAccepted).Blocking().With(engine.About{Layer: layerCredentials}),
		tried.Where(func(a access) bool { return a.wrong != nil }, noAuthentication).
			Must("auth.wrong-credentials", "Where a request with no credentials is refused, one with wrong credentials is too.",
				"Otherwise the server checks only that something was sent.",
				func(g *engine.G, a access) { g.Expect(a.wrong).To(Described("401 or 403", beAFailure())) }),
		overall.Should("auth.consistent", "All endpoints but / and /health are protected alike.",
			"The standard asks for consistency, but open reads beside protected writes are a common choice.",
			func(g *engine.G, all []access) {
				g.NotApplicable(noAuthentication)
				tried := slices.DeleteFunc(slices.Clone(all), func(a access) bool {
					return a.given.endpoint.ID == "server.info" || a.given.endpoint.ID == "health.check"
				})
				if i := slices.IndexFunc(tried, func(a access) bool { return a.anonymous.Denied() }); i >= 0 {
					for _, a := range tried {
						g.Expect(a.anonymous).To(Described("401 or 403 without credentials, as on "+tried[i].given.Label(), beAFailure()))
					}
				}
			}),
		ownAnswers.Where(func(x *engine.Exchange) bool { return x.Status() == http.StatusUnauthorized }, "the server sent no 401").Beside(tried).
			Should("auth.challenge", "A 401 has WWW-Authenticate.",
				"HTTP requires it, but API-key servers widely leave it out and their clients work.",
				expectOfAnswer(HaveHeader("WWW-Authenticate", BePresent("a challenge such as Bearer")))),
	)
}

func expectCredentialsAccepted(g *engine.G, all []access) {
	g.NotApplicable(noAuthentication)
	s := all[0].given.server
	accepted := slices.ContainsFunc(all, func(a access) bool { return a.anonymous.Denied() && a.given.OK() })
	beAccepted := HaveStatus(Described("the credentials to be accepted, as they are elsewhere", Not(BeElementOf(http.StatusUnauthorized, http.StatusForbidden))))
	for _, endpoint := range schemas.Endpoints() {
		if !accepted {
			if slices.ContainsFunc(s.sentValid(endpoint.ID), (*call).Denied) {
				g.NotRun("no endpoint was seen to accept credentials; give valid ones with --token or --header")
			}
			continue
		}
		calls := slices.DeleteFunc(slices.Clone(s.calls), func(c *call) bool {
			return c.endpoint.ID != endpoint.ID || !c.Whole() || c.request.Credentials != engine.UsersCredentials
		})
		// A 403 for one item among served ones is that item's own permission.
		served := slices.IndexFunc(calls, func(c *call) bool { return !c.Denied() && !c.request.Invalid })
		for i, c := range calls {
			if i == served || c.hasStatus(http.StatusUnauthorized) || served < 0 && c.Refused() && c.Denied() && endpoint.Method == http.MethodGet {
				g.Expect(c).To(beAccepted)
			}
		}
	}
}
