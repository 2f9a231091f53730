package checks

import (
	"fmt"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

func paginationChecks() []engine.Check {
	var invented []engine.Probe[*call]
	for _, l := range []list{tools, resources, templates, prompts} {
		invented = append(invented, l.served.Probe("cursors", engine.Read, func(s *engine.Step, l *client.Listing) *call {
			return l.Conversation.For(s).Send(request{Step: "invalid cursor", Subject: l.Member, Method: l.Method, Params: object{"cursor": "mcpconform: not a cursor"}})
		}))
	}
	return []engine.Check{
		everyList.Must("context.pagination.ends", "Following nextCursor leads through a list to its end.",
			"A cursor says that more results exist. One that is refused, or leads back to the same page, leaves a client with part of the list or in a loop. "+
				"A list is started again once. From 2026-07-28 the server MUST give the set that is available; before that, stable cursors are a SHOULD.",
			judgePagination).ShouldBefore(firstStateless).With(page("server/utilities/pagination")),
		engine.Merge(invented...).Should("context.pagination.invalid-cursor", "A cursor that the server never gave out gets the error -32602.",
			"Invalid cursors SHOULD result in this error. A server that ignores one sends the client back to the first page.",
			expect(haveError(client.CodeInvalidParams))).With(page("server/utilities/pagination#error-handling")),
	}
}

func judgePagination(g *engine.G, l *client.Listing) {
	g.NotApplicable("no list has a second page")
	if l.Refused() && g.Corrected(2) && !g.Sends(2) {
		g.NotRun("a cursor may lapse, and " + l.Method + " was not started again")
		return
	}
	g.ExpectEach(l.Pages[1:], respond("the page for a cursor that the server gave out", func(c *call) bool { return !c.Failed() }))
	if l.Looped != nil {
		g.Expect(l.Looped).To(Mismatching("/result/nextCursor", "a new position, or none on the last page",
			Show(l.Looped.Result()["nextCursor"])+" again, after the same items"))
	}
	if l.Cut {
		g.NotRun(fmt.Sprintf("%s had not ended after %d pages, where the suite stops", l.Method, len(l.Pages)))
	}
}
