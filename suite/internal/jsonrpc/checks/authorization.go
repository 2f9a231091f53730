package checks

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

const wellKnownPath = "/.well-known/oauth-protected-resource"

// resourceMetadata is the document that a 401 leads to. It is nil where there is none to fetch or to find.
type resourceMetadata struct {
	refusal  *call
	document *engine.Exchange
}

func (m resourceMetadata) Revision() string { return m.refusal.Revision() }

func authorizationChecks() []engine.Check {
	const open = "the server did not ask for credentials"
	anonymous := target.Probes("authorization", engine.Read, func(s *engine.Step, server *client.Server) []*call {
		begun := len(conversations.Results(s)) > 0
		if server.Plan.Stdio || !(begun && server.Plan.Credentials) && !slices.ContainsFunc(server.Openings(), (*call).Denied) {
			s.NotApplicable(open)
			return nil
		}
		return one(openUnauthorized(s, server, request{Step: "no credentials"}))
	}).In(phaseAuthorization)
	challenged := anonymous.Where(func(c *call) bool { return c.Status() == http.StatusUnauthorized }, open)
	invalidToken := challenged.Where(func(c *call) bool { return challengeOf(c).bearer }, "the server did not ask for a bearer token").
		Probe("authorization", engine.Read, func(s *engine.Step, c *call) *call {
			return openUnauthorized(s, c.Conversation.Server, request{Step: "invalid token", Header: map[string]string{"Authorization": "Bearer mcpconform-invalid-token"}})
		})
	metadata := challenged.Where(func(c *call) bool { return c.Revision() >= june2025 }, open+" in a revision from 2025-06-18 on").
		Probe("authorization", engine.Read, func(s *engine.Step, c *call) resourceMetadata { return resourceMetadata{c, fetchMetadata(s, c)} })
	discovery := engine.About{Page: "basic/authorization/authorization-server-discovery", From: june2025}

	return []engine.Check{
		anonymous.Should("context.auth.challenge", "A request that is refused for lack of credentials gets 401 with a WWW-Authenticate header.",
			"An HTTP server SHOULD follow the authorization specification, which begins with this answer. It may have a scheme of its own.",
			func(g *engine.G, c *call) {
				if g.NotApplicable(open); lacksCredentials(c) {
					g.Expect(c).To(And(haveStatus(http.StatusUnauthorized), HaveHeader("WWW-Authenticate", BePresent("a challenge"))))
				}
			}).With(page("basic/authorization#error-handling")),
		metadata.Should("context.auth.metadata-offered",
			"A 401 leads to the protected resource metadata: by resource_metadata in the challenge or, from 2025-11-25, at a well-known address.",
			"It is a MUST of the authorization specification, which an HTTP server as a whole only SHOULD follow.",
			func(g *engine.G, m resourceMetadata) {
				if m.refusal.Header("WWW-Authenticate") != "" {
					found := m.document != nil || isWebAddress(challengeOf(m.refusal).metadata)
					g.Expect(m.refusal).To(HaveHeader("WWW-Authenticate", Provided(found, "a resource_metadata URL, or a document at "+wellKnownPath)))
				}
			}).With(discovery),
		metadata.Where(func(m resourceMetadata) bool { return m.document != nil }, "the server offers no resource metadata on its own origin").
			Must("context.auth.metadata", "The protected resource metadata names the resource and at least one authorization server.",
				"A server that points to the document has taken up the authorization specification, where both are a MUST.", judgeMetadata).With(discovery),
		invalidToken.Must("context.auth.invalid-token", "A server that asks for a bearer token answers an invalid one with 401.",
			"Invalid or expired tokens MUST receive a 401, on which a client gets a new one.",
			expect(haveStatus(http.StatusUnauthorized))).With(page("basic/authorization#token-handling")),
	}
}

// openUnauthorized begins a conversation without the user's credentials, and ends it.
func openUnauthorized(s *engine.Step, server *client.Server, opening request) *call {
	name, revision := "client with ", wire.LatestWithHandshake()
	if !s.Sends(2) {
		name = "stranger with " // as the first edition's reports have it
	}
	if offered := cmp.Or(server.Handshake, server.Stateless); offered != nil {
		revision = offered.Version
	}
	c := server.NewClient(s, name+opening.Step, revision)
	c.Credentials, opening.Malformed = engine.NoCredentials, true
	c.Open(opening)
	c.Close()
	// The rules are those of the newest revision, whichever the request was in.
	if server.Stateless != nil {
		c.Version = server.Stateless.Version
	}
	return c.Opening
}

// lacksCredentials tells a refusal for lack of them from one that the user's own requests get too.
func lacksCredentials(c *call) bool {
	return !hasResult(c) && (c.Denied() || !slices.ContainsFunc(c.Conversation.Server.Openings(), func(own *call) bool {
		return own.Ask.Method == c.Ask.Method && !hasResult(own) && own.Status() == c.Status()
	}))
}

func challengeOf(c *call) challenge {
	return parseChallenge(strings.Join(c.Response.Header.Values("WWW-Authenticate"), ", "))
}

// fetchMetadata looks where a client would, but only on the target's own origin.
func fetchMetadata(s *engine.Step, refusal *call) *engine.Exchange {
	endpoint, err := url.Parse(refusal.Request.URL)
	if err != nil {
		return nil
	}
	get := func(step, path string) *engine.Exchange {
		return s.Send(engine.Request{
			Step: step, Subject: path, Method: http.MethodGet, Path: path, FromRoot: true,
			Header: http.Header{"Accept": {"application/json"}}, Credentials: engine.NoCredentials,
		})
	}
	pointed := challengeOf(refusal).metadata
	switch address, err := url.Parse(pointed); {
	case pointed == "" && refusal.Revision() >= november2025:
		for _, path := range slices.Compact([]string{wellKnownPath + strings.TrimSuffix(endpoint.EscapedPath(), "/"), wellKnownPath}) {
			// A site may serve a page at any path.
			x := get("well-known metadata", path)
			if document := client.ObjectAt(x.Value()); x.OK() && (document["resource"] != nil || document["authorization_servers"] != nil) {
				return x
			}
		}
	case err == nil && web.SameOrigin(address, endpoint):
		return get("resource metadata", address.RequestURI())
	case isWebAddress(pointed):
		s.Note("The resource metadata is on another origin than the target, so it was not fetched.")
	}
	return nil
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func judgeMetadata(g *engine.G, m resourceMetadata) {
	x := m.document
	if x.Status()/100 == 3 {
		g.NotRun("the resource metadata redirects to an address that the suite does not contact")
		return
	}
	g.Expect(x).To(And(BeComplete(), HaveStatus(http.StatusOK),
		Have("body", x.JSONError(), Described("a JSON document", BeNil())), fit(m.refusal, "", x.Value(), "resourceMetadata")))
}
