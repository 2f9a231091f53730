package checks

import (
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
)

var visibleASCII = pattern(`^[!-~]*$`)

func sessionChecks() []engine.Check {
	const noSessions = "the server gives out no session ids"
	given := func() engine.Probe[*call] {
		return initializations(func(c *call) bool { return c.Conversation.SessionID != "" }, noSessions)
	}
	sessions := handshakes.Where(func(c *conversation) bool { return c.SessionID != "" }, noSessions)
	withoutID := mistakes(sessions, "transport", func(c *conversation) []request {
		r := withHeader(c, "no session id", client.HeaderSession, "")
		r.OutsideSession = true
		return one(r)
	})
	afterEnd := send(sessions, "transport", engine.Read, func(c *client.Client) []mistake {
		if before := plainest(c); c.End().OK() {
			return sendMistakes(c, before, request{Step: "ended session", Method: client.MethodPing, OutsideSession: true})
		}
		c.NotApplicable("the server does not let a client end its session")
		return nil
	}).In(phaseEnd)
	closedStdin := send(overStdio(newest), client.Connect, engine.Read,
		func(c *client.Client) []*call { return one(c.End()) }).In(phaseEnd)

	return append(engine.About{Page: "basic/transports#session-management", Until: lastHandshake}.Checks(
		given().Must("context.session.id", "A session id has only visible ASCII characters.",
			"It MUST keep to 0x21 to 0x7E, so that every client can send it back.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(Have(client.HeaderSession+" header", c.Conversation.SessionID, spell(visibleASCII, "visible ASCII only")))
			}).With(engine.About{Endpoint: client.MethodInitialize}),
		engine.All(given()).Should("context.session.unique", "Each session gets an id of its own.",
			"An id SHOULD be globally unique, or one client can use another's session.",
			judgeUniqueSessions).With(engine.About{Endpoint: client.MethodInitialize}),
		withoutID.Should("context.session.missing", "A request without the session id is served, or gets 400.",
			"A server that requires the id SHOULD answer so. A 404 would tell the client that its session has ended.",
			refused(Or(respond("its response", func(c *call) bool { return c.OK() && c.Answer().ID() == c.Outgoing.ID() }), haveStatus(http.StatusBadRequest)))),
		afterEnd.Must("context.session.ended", "Once a session has been ended with DELETE, a request with its id gets 404.",
			"The server MUST answer 404, which is a client's one signal to start a new session.", refused(haveStatus(http.StatusNotFound))),
	), closedStdin.Should("context.stdio.exits", "A stateless server exits within three seconds of its stdin closing.",
		"It SHOULD exit promptly: that is the one portable way to shut it down.",
		judgeExit).With(engine.About{Page: "basic/transports/stdio#shutdown", From: firstStateless}),
		closedStdin.Should("context.stdio.exits-after-handshake", "After a handshake, the server exits within three seconds of its stdin closing.",
			"A client ends it so, and one that lingers is left running when its host crashes.",
			judgeExit).With(engine.About{Page: "basic/lifecycle#shutdown", Until: lastHandshake}))
}

func judgeExit(g *engine.G, c *call) {
	g.Expect(c).To(Have("process", Words("none: it had to be stopped by a signal"), Provided(c.Header(stdio.HeaderExit) != "", "an exit")))
}

func judgeUniqueSessions(g *engine.G, openings []*call) {
	g.NotApplicable("the server gave out fewer than two session ids")
	var given []string
	g.Each(openings, func(c *call) {
		id := c.Conversation.SessionID
		if len(given) > 0 {
			g.Expect(c).To(Have(client.HeaderSession+" header", id, Provided(!slices.Contains(given, id), "an id that no other session had")))
		}
		given = append(given, id)
	})
}
