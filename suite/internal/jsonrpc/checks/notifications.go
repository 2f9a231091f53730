package checks

import (
	"slices"
	"strings"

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
		onTheWire().Must("context.messages.notices",
			"A notice that a resource has changed has its URI, and a stateless server tells of changes only in a subscription.",
			"Clients reject a notice of another shape, and what comes with a stateless response MUST relate to its request.",
			judgeNotices).With(page("server/resources#subscriptions")),
		engine.All(onTheNewerWire()).Must("context.messages.own-ids",
			"The server's requests each have a new id, its notifications have none, and if stateless it cancels only a subscription.",
			"Each is a MUST: a client goes by the id to answer, and to stop its work.", judgeOwnIDs).With(page("basic#messages")),
	}
}

func judgeNotices(g *engine.G, c *call) {
	g.NotApplicable("the server sent no notice of a change")
	for _, m := range c.Messages() {
		updated := m.Method() == "notifications/resources/updated"
		if updated {
			g.Expect(c).To(fit(c, "/params", m.Field("params"), "updatedParams"))
		}
		if updated || strings.HasSuffix(m.Method(), "/list_changed") {
			subscribed := !c.Conversation.Stateless() || c.Ask.Method == client.MethodListen || m.InSubscription()
			g.Expect(c).To(Have("/method", m.Method(), Provided(subscribed, "no such notice outside a subscription")))
		}
	}
}

func judgeOwnIDs(g *engine.G, calls []*call) {
	type id struct {
		in  *conversation
		key string
	}
	g.NotApplicable("the server sent no request or notification")
	used, subscriptions := map[id]bool{}, map[id]bool{}
	for _, c := range calls {
		subscriptions[id{c.Conversation, c.Outgoing.ID()}] = c.Ask.Method == client.MethodListen
		for _, m := range keep(c.Messages(), func(m client.Message) bool { return m.Has("method") }) {
			own, notice := id{c.Conversation, m.ID()}, strings.HasPrefix(m.Method(), "notifications/")
			switch {
			case !notice && m.IsRequest():
				// A stream that is resumed may bring a request again.
				g.Expect(c).To(Have("/id", m.Field("id"), Provided(!used[own] || c.Ask.Verb != "", "an id that the server has not used")))
				used[own] = true
			case m.Method() == "notifications/cancelled" && c.Conversation.Stateless():
				cancelled := m.Field("params", "requestId")
				g.Expect(c).To(Have("/params/requestId", cancelled, Provided(subscriptions[id{c.Conversation, client.IDKey(cancelled)}], "the id of a subscription")))
			default:
				g.Expect(c).To(Have("/id", m.Field("id"), Provided(!m.Has("id"), "none, since it is a notification")))
			}
		}
	}
}

func judgeProgressElsewhere(g *engine.G, c *call) {
	notifications := c.Notifications(methodProgress)
	if len(notifications) == 0 {
		return
	}
	calls := c.Conversation.Calls()
	for _, m := range notifications {
		token := m.Field("params", "progressToken")
		active := slices.ContainsFunc(calls, func(giver *call) bool {
			// Only one pipe shows what came after a response, and a task keeps its token.
			over := c.Conversation.Shared() && giver != c && giver.Answered() && !giver.Interim() && giver.Result()["task"] == nil
			return token != nil && progressTokenOf(giver) == client.IDKey(token) && !over
		})
		g.Expect(c).To(Have("/params/progressToken", token, Provided(active, "the token of a request in progress")))
	}
}
