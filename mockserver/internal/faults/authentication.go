package faults

import (
	"net/http"
	"strings"
)

// token is the one credential that these faults know. It guards nothing: the
// mock's own authentication is a separate option.
const token = "let-me-in"

func authenticationFaults() []Fault {
	public := on("server.info", "health.check")
	private := not(public)
	guard := func(refusal ...rewriting) action { return either(bearsToken, forward, reply(refusal...)) }
	bearer := guard(unauthorized)
	forbidden := withError(http.StatusForbidden, "These credentials are not allowed here.")
	except := func(where condition, instead action) action { return either(where, instead, bearer) }
	anyToken := either(bearsAnything, forward, reply(unauthorized))
	return []Fault{
		legal("auth-bearer", "All but / and /health need `Authorization: Bearer "+token+"`, as in the rest of this theme.", private, bearer),
		legal("auth-everywhere", "/ and /health need the token too.", always, bearer),
		legal("auth-known-routes-only", "Routing comes first, so an unknown route is 404 without the token.", allOf(private, not(on(""))), bearer),
		legal("auth-api-key", "The token goes in `X-API-Key`.",
			private, either(func(c *Call) bool { return c.Request.Header.Get("X-API-Key") == token }, forward, reply(unauthorized, withHeader("WWW-Authenticate", "ApiKey")))),
		legal("auth-403-when-wrong", "A wrong token gets 403.", private, either(bearsAnything, guard(forbidden), bearer)),
		legal("auth-403-always", "A missing or wrong token gets 403.", private, guard(forbidden)),
		must("auth-any-token", "auth.wrong-credentials", "Any token is accepted.", private, anyToken),
		must("auth-any-token-for-metrics", "auth.wrong-credentials", "GET /metrics accepts any token.", private, except(on("metrics.read"), anyToken)),
		must("auth-any-token-for-inference", "auth.wrong-credentials", "Inference accepts any token.", private, except(inference, anyToken)),
		must("auth-refuses-valid-for-tools", "auth.credentials-accepted", "GET /tools refuses the right token.", private, except(on("tools.list"), reply(unauthorized))),
		must("auth-refuses-valid-for-switches", "auth.credentials-accepted", "Enabling and disabling a module answer the right token with 401.",
			private, except(on("modules.enable", "modules.disable"), reply(unauthorized))),
		must("auth-plain-text-401", "errors.envelope", "A 401 is plain text.", private, guard(unauthorized, withBody("text/plain", "Unauthorized"))),
		must("auth-string-error-403", "errors.envelope", "A wrong token gets 403 and `{\"error\": \"text\"}`.",
			private, either(bearsAnything, guard(withJSON(http.StatusForbidden, object{"error": "Forbidden"})), bearer)),
		should("auth-no-challenge", "auth.challenge", "A 401 has no WWW-Authenticate.", private, guard(unauthorized, withHeader("WWW-Authenticate", ""))),
		should("auth-open-metrics", "auth.consistent", "GET /metrics needs no token.", allOf(private, not(on("metrics.read"))), bearer),
		should("auth-open-resource", "auth.consistent", "Reading a resource needs no token.", allOf(private, not(on("resources.read"))), bearer),
		should("auth-open-inference", "auth.consistent", "Named inference needs no token.", allOf(private, not(on("inference.named"))), bearer),
		should("auth-open-deactivate", "auth.consistent", "Deactivation needs no token.", allOf(private, not(on("models.deactivate"))), bearer),
		should("auth-open-reads", "auth.consistent", "Only POST needs the token.", method(http.MethodPost), bearer),
	}
}

func unauthorized(a *Answer, c *Call) {
	withError(http.StatusUnauthorized, "The credentials are missing or no longer valid.")(a, c)
	a.Header.Set("WWW-Authenticate", "Bearer")
}

func bearsAnything(c *Call) bool { return c.Request.Header.Get("Authorization") != "" }

func bearsToken(c *Call) bool {
	scheme, given, _ := strings.Cut(c.Request.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && given == token
}
