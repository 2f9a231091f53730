package rest

import (
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
)

// token is the one credential that these faults know. It guards nothing: the
// mock's own authentication is a separate option.
const token = "let-me-in"

func authenticationFaults() []Fault {
	private := Not(on("server.info", "health.check"))
	bearsToken := func(c *Call) bool { return guard.Credentials{Token: token}.Admit(c.Request) }
	orElse := func(refusal ...Rewriting) Action { return Either(bearsToken, Forward, Reply(refusal...)) }
	bearer := orElse(unauthorized)
	forbidden := withError(http.StatusForbidden, "These credentials are not allowed here.")
	except := func(where Condition, instead Action) Action { return Either(where, instead, bearer) }
	anyToken := Either(HasHeader("Authorization"), Forward, Reply(unauthorized))
	return []Fault{
		Legal("auth-bearer", "All but / and /health need `Authorization: Bearer "+token+"`, as in the rest of this theme.", private, bearer),
		Legal("auth-everywhere", "/ and /health need the token too.", Always, bearer),
		Legal("auth-known-routes-only", "Routing comes first, so an unknown route is 404 without the token.", AllOf(private, Not(on(""))), bearer),
		Legal("auth-api-key", "The token goes in `X-API-Key`.",
			private, Either(func(c *Call) bool { return c.Request.Header.Get("X-API-Key") == token }, Forward, Reply(unauthorized, WithHeader("WWW-Authenticate", "ApiKey")))),
		Legal("auth-403-when-wrong", "A wrong token gets 403.", private, Either(HasHeader("Authorization"), orElse(forbidden), bearer)),
		Legal("auth-403-always", "A missing or wrong token gets 403.", private, orElse(forbidden)),
		Must("auth-any-token", "auth.wrong-credentials", "Any token is accepted.", private, anyToken),
		Must("auth-any-token-for-metrics", "auth.wrong-credentials", "GET /metrics accepts any token.", private, except(on("metrics.read"), anyToken)),
		Must("auth-any-token-for-inference", "auth.wrong-credentials", "Inference accepts any token.", private, except(inference, anyToken)),
		Must("auth-refuses-valid-for-tools", "auth.credentials-accepted", "GET /tools refuses the right token.", private, except(on("tools.list"), Reply(unauthorized))),
		Must("auth-refuses-valid-for-switches", "auth.credentials-accepted", "Enabling and disabling a module answer the right token with 401.",
			private, except(on("modules.enable", "modules.disable"), Reply(unauthorized))),
		Must("auth-plain-text-401", "errors.envelope", "A 401 is plain text.", private, orElse(unauthorized, WithBody("text/plain", "Unauthorized"))),
		Must("auth-string-error-403", "errors.envelope", "A wrong token gets 403 and `{\"error\": \"text\"}`.",
			private, Either(HasHeader("Authorization"), orElse(WithJSON(http.StatusForbidden, Object{"error": "Forbidden"})), bearer)),
		Should("auth-no-challenge", "auth.challenge", "A 401 has no WWW-Authenticate.", private, orElse(unauthorized, WithHeader("WWW-Authenticate", ""))),
		Should("auth-open-metrics", "auth.consistent", "GET /metrics needs no token.", AllOf(private, Not(on("metrics.read"))), bearer),
		Should("auth-open-resource", "auth.consistent", "Reading a resource needs no token.", AllOf(private, Not(on("resources.read"))), bearer),
		Should("auth-open-inference", "auth.consistent", "Named inference needs no token.", AllOf(private, Not(on("inference.named"))), bearer),
		Should("auth-open-deactivate", "auth.consistent", "Deactivation needs no token.", AllOf(private, Not(on("models.deactivate"))), bearer),
		Should("auth-open-reads", "auth.consistent", "Only POST needs the token.", Method(http.MethodPost), bearer),
	}
}

var unauthorized = Together(withError(http.StatusUnauthorized, "The credentials are missing or no longer valid."), WithHeader("WWW-Authenticate", "Bearer"))
