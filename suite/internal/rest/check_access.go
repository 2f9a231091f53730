package rest

import (
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const noAuthentication = "the server asks for no credentials"

var authProbes = probes(probeModels, probeResources, probeModules, probeAuthState, probeAuthInference, probeAuthTools)

// credentialsAccepted is the first gate, so that a refusal is never blamed on the endpoint refused.
func credentialsAccepted() engine.Check {
	return engine.Check{
		ID: "auth.credentials-accepted", Level: must, Gate: true, Probes: probes(probeAuthRead), Also: authProbes, Absent: noAuthentication,
		Requirement: "Credentials that one endpoint accepts work on every endpoint.",
		Reason:      "The standard wants authentication consistent across endpoints. A 403 on a POST may be a read-only token, so its checks are not run instead.",
		Judge: with(func(j *engine.Judge, o *observations) {
			if !slices.ContainsFunc(o.guards, func(g guard) bool { return g.anonymous.Denied() && g.given.OK() }) {
				for _, endpoint := range schemas.Endpoints() {
					if slices.ContainsFunc(o.validCalls(endpoint), func(c *call) bool { return c.Denied() }) {
						j.Cannot("no endpoint was seen to accept credentials; give valid ones with --token or --header")
					}
				}
				return
			}
			for _, endpoint := range schemas.Endpoints() {
				calls := slices.DeleteFunc(slices.Clone(o.calls), func(c *call) bool {
					return c.endpoint.ID != endpoint.ID || !c.Whole() || c.request.Credentials != engine.UsersCredentials
				})
				// A 403 for one item among served ones is that item's own permission.
				served := slices.IndexFunc(calls, func(c *call) bool { return !c.Denied() && !c.request.Invalid })
				if served >= 0 {
					j.On(calls[served].Exchange)
				}
				for _, c := range calls {
					if c.hasStatus(http.StatusUnauthorized) || served < 0 && c.Refused() && c.Denied() && endpoint.Method == http.MethodGet {
						j.On(c.Exchange).ExpectStatus().To(Not(BeElementOf(http.StatusUnauthorized, http.StatusForbidden)), "the credentials to be accepted, as they are elsewhere")
					}
				}
			}
		}),
	}
}

func throttled(keep func(*engine.Exchange) bool, body func(*engine.Answer)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		j.Wherever(func(x *engine.Exchange) bool { return x.Status() == http.StatusTooManyRequests && keep(x) }, body)
	}
}

func accessChecks() []engine.Check {
	const neverThrottled = "the server never throttled the run"
	always := func(*engine.Exchange) bool { return true }
	return []engine.Check{{
		ID: "auth.wrong-credentials", Level: must, Probes: probes(probeAuthRead), Also: authProbes, Absent: noAuthentication,
		Requirement: "Where a request with no credentials is refused, one with wrong credentials is too.",
		Reason:      "Otherwise the server checks only that something was sent.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, g := range o.guards {
				each(j, []*call{g.wrong}, func(a *engine.Answer, _ *call) { a.ExpectStatus().To(Not(beSuccess()), "401 or 403") })
			}
		}),
	}, {
		ID: "auth.consistent", Level: should, Probes: probes(probeAuthRead), Also: authProbes, Absent: noAuthentication,
		Requirement: "All endpoints but / and /health are protected alike.",
		Reason:      "The standard asks for consistency, but open reads beside protected writes are a common choice.",
		Judge: with(func(j *engine.Judge, o *observations) {
			guards := slices.DeleteFunc(slices.Clone(o.guards), func(g guard) bool {
				return g.given.endpoint.ID == "server.info" || g.given.endpoint.ID == "health.check" || !g.anonymous.Sent()
			})
			i := slices.IndexFunc(guards, func(g guard) bool { return g.anonymous.Denied() })
			if i < 0 {
				return
			}
			for _, g := range guards {
				j.On(g.anonymous.Exchange).ExpectStatus().To(Not(beSuccess()), "401 or 403 without credentials, as on "+guards[i].given.Label())
			}
		}),
	}, {
		ID: "auth.challenge", Level: should, Probes: probes(probeAuthRead), Also: authProbes, Absent: "the server sent no 401",
		Requirement: "A 401 has WWW-Authenticate.",
		Reason:      "HTTP requires it, but API-key servers widely leave it out and their clients work.",
		Judge: everywhere(func(x *engine.Exchange) bool { return x.Status() == http.StatusUnauthorized }, func(a *engine.Answer) {
			a.ExpectHeader("WWW-Authenticate").To(Not(Equal(engine.Nothing)), "a challenge such as Bearer")
		}),
	}, {
		ID: "ratelimit.envelope", Level: must, Absent: neverThrottled,
		Requirement: "A 429 has the error envelope.",
		Reason:      "It is an error like any other. The suite never provokes one, and judges those that it meets.",
		Judge:       throttled(always, hasEnvelope),
	}, {
		ID: "ratelimit.retry-after", Level: should, Absent: neverThrottled,
		Requirement: "A 429 has Retry-After.",
		Reason:      "HTTP makes it optional, but without it a client can only guess.",
		Judge: throttled(always, func(a *engine.Answer) {
			a.ExpectHeader("Retry-After").To(Not(Equal(engine.Nothing)), "when to try again")
		}),
	}, {
		ID: "ratelimit.retry-after-format", Level: must, Absent: "the server sent no Retry-After",
		Requirement: "A Retry-After is whole seconds or an HTTP date.",
		Reason:      "RFC 9110 allows nothing else, and clients ignore or misread a fraction.",
		Judge: func(j *engine.Judge) {
			j.Wherever(func(x *engine.Exchange) bool { return x.Header("Retry-After") != "" }, func(a *engine.Answer) {
				if _, err := http.ParseTime(a.Header("Retry-After")); err != nil {
					a.ExpectHeader("Retry-After").To(MatchRegexp(`^\d+$`), "whole seconds or an HTTP date")
				}
			})
		},
	}}
}
