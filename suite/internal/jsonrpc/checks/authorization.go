package checks

import (
	"cmp"
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/oauth"
)

const (
	probeAuthorization = "authorization"
	asksForNothing     = "the server did not ask for credentials"
)

// audienceCalls is one request made twice: with a token for another server, and with the user's own.
type audienceCalls struct{ foreign, own *call }

func authorizationChecks() []engine.Check {
	anonymous := target.Probes(probeAuthorization, engine.Read, askAnonymously).In(phaseAuthorization)
	challenged := anonymous.Where(unauthorized, asksForNothing)
	invalidToken := anonymous.Probes(probeAuthorization, engine.Read, askWithInvalidToken)
	otherAudience := challenged.Where(func(c *call) bool { return c.Conversation.Server.Plan.OtherAudience }, "no token for another server was given").
		Probe(probeAuthorization, engine.Read, func(s *engine.Step, c *call) audienceCalls {
			return audienceCalls{
				askAgain(s, c, engine.OtherAudience, request{Step: "a token for another server"}),
				askAgain(s, c, engine.UsersCredentials, request{Step: "the user's token"}),
			}
		})
	lackingScope := everyCall.Where(func(c *call) bool {
		return c.Status() == http.StatusForbidden && challengeOf(c).Error == "insufficient_scope"
	}, "no request was refused for its scope")

	return slices.Concat([]engine.Check{
		anonymous.Should("context.auth.challenge", "A request that is refused for lack of credentials gets 401 with a WWW-Authenticate header.",
			"An HTTP server SHOULD follow the authorization specification, which begins with this answer. It may have a scheme of its own.",
			func(g *engine.G, c *call) {
				if g.NotApplicable(asksForNothing); lacksCredentials(c) {
					g.Expect(c).To(And(haveStatus(http.StatusUnauthorized), HaveHeader("WWW-Authenticate", BePresent("a challenge"))))
				}
			}).With(page("basic/authorization#error-handling")),
	}, resourceMetadataChecks(anonymous), []engine.Check{
		invalidToken.Must("context.auth.invalid-token", "A server that asks for a bearer token answers an invalid one with 401.",
			"Invalid or expired tokens MUST receive a 401, on which a client gets a new one.",
			expect(haveStatus(http.StatusUnauthorized))).With(page("basic/authorization#token-handling")),
		invalidToken.Needing(unauthorized, "no invalid token got 401").
			Should("context.auth.challenge-again", "The 401 for an invalid token has a Bearer challenge too.",
				"RFC 6750 demands it, and a client whose token has expired starts from it.",
				func(g *engine.G, c *call) {
					g.Expect(c).To(HaveHeader("WWW-Authenticate", Provided(challengeOf(c).Bearer, "a Bearer challenge")))
				}).With(page("basic/authorization#token-handling")),
		otherAudience.Must("context.auth.audience", "A token that was issued for another server is refused.",
			"A server MUST validate that a token was issued for it, and MUST NOT accept any other.",
			judgeAudience).With(engine.About{Page: "basic/authorization#token-handling", From: june2025}),
		lackingScope.Should("context.auth.insufficient-scope", "A 403 with insufficient_scope names the scopes that are needed, and the resource metadata.",
			"The server SHOULD send both. Without the scopes, a client asks for the same token again.",
			func(g *engine.G, c *call) {
				challenge := challengeOf(c)
				g.Expect(c).To(HaveHeader("WWW-Authenticate", Provided(challenge.Scope != "" && challenge.Metadata != "", "scope and resource_metadata")))
			}).With(engine.About{Page: "basic/authorization#scope-challenge-handling", From: november2025}),
	})
}

func unauthorized(c *call) bool { return c.Status() == http.StatusUnauthorized }

func challengeOf(c *call) oauth.Challenge {
	return oauth.ParseChallenge(c.Response.Header.Values("WWW-Authenticate")...)
}

// askAnonymously finds how a server with any sign of authorization refuses a client that has no credentials.
func askAnonymously(s *engine.Step, server *client.Server) []*call {
	begun := len(conversations.Results(s)) > 0
	signs := begun && server.Plan.Credentials || slices.ContainsFunc(server.Openings(), (*call).Denied) ||
		s.Sends(2) && slices.ContainsFunc(server.Calls(), func(c *call) bool { return unauthorized(c) && c.Ordinary() })
	if server.Plan.Stdio || !signs {
		s.NotApplicable(asksForNothing)
		return nil
	}
	last := askAsNewClient(s, server, engine.NoCredentials, request{Step: "no credentials"}, s.Sends(2))
	if !last.Denied() {
		last = last.Conversation.Opening
	}
	return one(last)
}

func askWithInvalidToken(s *engine.Step, anonymous *call) []*call {
	ask := func() *call {
		return askAgain(s, anonymous, engine.NoCredentials, request{Step: "invalid token", Header: map[string]string{"Authorization": "Bearer mcpconform-invalid-token"}})
	}
	switch {
	case unauthorized(anonymous) && challengeOf(anonymous).Bearer:
		return one(ask())
	case unauthorized(anonymous):
		s.NotApplicable("the server did not ask for a bearer token")
		return nil
	}
	s.NotApplicable(asksForNothing)
	// A server that lets anyone this far may ignore the token too. These two answers show that it did not.
	if s.Sends(2) && hasResult(anonymous) && anonymous.Conversation.Server.Openings()[0].Request.Header["Authorization"] != nil {
		c := ask()
		return when(unauthorized(c) || c.Status() == http.StatusInternalServerError, c)
	}
	return nil
}

// askAgain goes as far as an anonymous client got, with other credentials.
func askAgain(s *engine.Step, anonymous *call, credentials engine.Credentials, opening request) *call {
	return askAsNewClient(s, anonymous.Conversation.Server, credentials, opening, anonymous != anonymous.Conversation.Opening)
}

// askAsNewClient holds a short conversation of its own, and returns its last request. A server may
// let anyone shake hands, so with goOn a successful opening is followed by a list.
func askAsNewClient(s *engine.Step, server *client.Server, credentials engine.Credentials, opening request, goOn bool) *call {
	name, revision := "client with ", wire.LatestWithHandshake()
	if !s.Sends(2) {
		name = "stranger with " // as the first edition's reports have it
	}
	if offered := cmp.Or(server.Handshake, server.Stateless); offered != nil {
		revision = offered.Version
	}
	c := server.NewClient(s, name+opening.Step, revision)
	c.Credentials, opening.Malformed = credentials, true
	last := c.Open(opening)
	if goOn && hasResult(last) {
		if !c.Stateless() {
			c.Send(request{Step: "initialized", Method: client.MethodInitialized, Notification: true, Header: opening.Header, Malformed: true})
		}
		method := c.HarmlessMethod()
		for _, capability := range []string{"prompts", "resources", "tools"} {
			if c.Declares(capability) {
				method = capability + "/list"
			}
		}
		last = c.Send(request{Step: "first request", Method: method, Header: opening.Header, Malformed: true})
	}
	c.Close()
	// The rules are those of the newest revision, whichever the request was in.
	if server.Stateless != nil {
		c.Version = server.Stateless.Version
	}
	return last
}

// lacksCredentials tells a refusal for lack of them from one that the user's own requests get too.
func lacksCredentials(c *call) bool {
	return !hasResult(c) && (c.Denied() || !slices.ContainsFunc(c.Conversation.Server.Openings(), func(own *call) bool {
		return own.Ask.Method == c.Ask.Method && !hasResult(own) && own.Status() == c.Status()
	}))
}

func judgeAudience(g *engine.G, calls audienceCalls) {
	if calls.foreign.Denied() && !hasResult(calls.own) {
		g.NotRun("a refusal proves nothing, since the same request with the user's credentials got " + calls.own.Outcome())
		return
	}
	g.Expect(calls.foreign).To(respond("a refusal with 401", (*call).Denied))
}
