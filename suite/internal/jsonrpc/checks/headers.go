package checks

import (
	"cmp"
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// varied is a request once for each value of a header. An empty value leaves the header out.
func varied(r request, step, header string, values ...string) (requests []request) {
	for _, value := range values {
		r.Step, r.Subject, r.Header, r.Malformed = step, header+": "+cmp.Or(value, "(missing)"), map[string]string{header: value}, true
		requests = append(requests, r)
	}
	return requests
}

func reportMismatch() Matcher {
	return And(haveStatus(http.StatusBadRequest), haveError(client.CodeHeaderMismatch))
}

// namedRead is a request with no effect that carries Mcp-Name, and those of its method that were made without a mistake.
type namedRead struct {
	*conversation
	request request
	correct []*call
}

// findNamedRead prefers one that is known to succeed.
func findNamedRead(s *engine.Step, c *conversation) []namedRead {
	read, got := slices.Concat(allReads.Results(s)...), slices.Concat(allPromptGets.Results(s)...)
	for _, made := range [][]*call{read, got} {
		if i := slices.IndexFunc(made, (*call).Succeeded); i >= 0 && s.Sends(2) {
			return one(namedRead{c, made[i].Ask, made})
		}
	}
	if uris := resources.listed.Results(s)[0].Names; len(uris) > 0 {
		return one(namedRead{c, readOf(uris[0]), read})
	}
	if names := prompts.listed.Results(s)[0].Names; len(names) > 0 {
		return one(namedRead{c, request{Subject: names[0], Method: client.MethodGetPrompt, Params: object{"name": names[0]}}, got})
	}
	s.NotApplicable("the server lists no resource or prompt")
	return nil
}

func headerChecks() []engine.Check {
	const reason = "The server MUST reject it, or a gateway that routes on the header and the server that reads the body would disagree."
	wrongVersion := mistakes(overHTTP(stateless), "transport", func(c *conversation) []request {
		// To a server that has a handshake too, a request without the header is simply from an older client.
		values := append(one(string(client.UnknownStateless)), when(c.Server.Handshake == nil, "")...)
		return varied(request{Method: c.ServedMethod()}, "version header mismatch", client.HeaderVersion, values...)
	})
	wrongMethod := mistakes(overHTTP(stateless), "transport", func(c *conversation) []request {
		return varied(request{Method: c.ServedMethod()}, "method header mismatch", client.HeaderMethod, "", client.Prompts.Method)
	})
	named := overHTTP(stateless).Probes("transport", engine.Read, findNamedRead)
	wrongName := named.Probes("transport", engine.Read, func(s *engine.Step, n namedRead) []mistake {
		return sendMistakes(n.For(s), n.correct, varied(n.request, "name header mismatch", client.HeaderName, "", "mcpconform-other")...)
	}).Beside(resources.listed).Beside(prompts.listed)
	encodedName := named.Probes("transport", engine.Read, func(s *engine.Step, n namedRead) []*call {
		return n.For(s).SendAll(varied(n.request, "encoded name header", client.HeaderName, client.EncodedValue(n.request.Subject))...)
	}).Beside(resources.listed).Beside(prompts.listed)

	return engine.About{Page: httpPage + "#server-validation", From: firstStateless}.Checks(
		wrongVersion.Must("context.headers.version",
			"A stateless request whose MCP-Protocol-Version is missing or differs from its _meta gets 400 and the error -32020.", reason,
			refused(For(func(c *call) Matcher {
				// The version in the header is unsupported as well as different.
				if c.Ask.Header[client.HeaderVersion] != "" && c.Code() == client.CodeUnsupportedVersion {
					return haveStatus(http.StatusBadRequest)
				}
				return reportMismatch()
			}))),
		wrongMethod.Must("context.headers.method",
			"A stateless request whose Mcp-Method is missing or differs from its method gets 400 and the error -32020.", reason, refused(reportMismatch())),
		wrongName.Must("context.headers.name",
			"A stateless request whose Mcp-Name is missing or differs from its name or URI gets 400 and the error -32020.", reason, refused(reportMismatch())),
		encodedName.Must("context.headers.encoded-name", "An Mcp-Name in base64 is decoded before it is compared.",
			"The server MUST decode it, or no name outside ASCII could be used.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(respond("the same answer as for the plain name", func(c *call) bool {
					return c.Answered() && c.Code() != client.CodeHeaderMismatch
				}))
				if c.Failed() && g.Corrected(2) {
					g.NotRun("an error does not show that the name was decoded: " + c.Ask.Method + " got " + c.Outcome() + wayOn(c.Ask.Method))
				}
			}).With(page(httpPage+"#value-encoding")),
	)
}
