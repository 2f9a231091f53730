package checks

import (
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const methodProgress = "notifications/progress"

func progressTokenOf(c *call) string {
	return client.IDKey(c.Outgoing.Field("params", "_meta", "progressToken"))
}

func notificationChecks() []engine.Check {
	// What comes during a tool's own call is for context.tools.progress.
	beside := everyCall.Where(func(c *call) bool {
		return c.Conversation.Judged && len(c.Notifications(methodProgress)) > 0 && (c.Ask.Method != client.MethodCallTool || c.Ask.Verb != "")
	}, "the server sent no progress outside a tool's call").Beside(unusualIDs)

	return []engine.Check{
		beside.Must("context.messages.progress", "Progress comes only for a token that a request gave, and not once that request is over.",
			"It MUST refer to an active request, and MUST stop on completion.", judgeProgressElsewhere).With(page("basic/patterns/progress")),
		onTheWire().Must("context.messages.notices", "A notice that a resource has changed has its URI, and a stateless server cancels nothing but a subscription.",
			"Clients reject a notice of another shape, and servers MUST NOT send notifications/cancelled for any other purpose.",
			func(g *engine.G, c *call) {
				g.NotApplicable("the server sent no such notice")
				for _, m := range c.Notifications("notifications/resources/updated") {
					g.Expect(c).To(fit(c, "/params", m.Field("params"), "updatedParams"))
				}
				for _, m := range c.Notifications("notifications/cancelled") {
					id := m.Field("params", "requestId")
					subscription := slices.ContainsFunc(c.Conversation.Calls(), func(listen *call) bool {
						return listen.Ask.Method == client.MethodListen && listen.Outgoing.ID() == client.IDKey(id)
					})
					g.Expect(c).To(Have("/params/requestId", id, Provided(subscription || !c.Conversation.Stateless(), "the id of a subscription")))
				}
			}).With(page("basic/patterns/cancellation")),
	}
}

func judgeProgressElsewhere(g *engine.G, c *call) {
	for _, m := range c.Notifications(methodProgress) {
		token := m.Field("params", "progressToken")
		active := slices.ContainsFunc(c.Conversation.Calls(), func(giver *call) bool {
			// Only one pipe shows what came after a response, and a task keeps its token.
			over := c.Conversation.Stdio() && giver != c && giver.Answered() && !giver.Interim() && giver.Result()["task"] == nil
			return token != nil && progressTokenOf(giver) == client.IDKey(token) && !over
		})
		g.Expect(c).To(Have("/params/progressToken", token, Provided(active, "the token of a request in progress")))
	}
}
