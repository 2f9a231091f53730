package checks

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// replayWait is how long a resumed stream is read.
const replayWait = 50 * time.Millisecond

// resumption is a stream that was resumed from the start of one call, after another call.
type resumption struct{ stream, other *call }

func overlapChecks() []engine.Check {
	together := target.Probes("two-clients", engine.Read, func(s *engine.Step, _ *client.Server) (calls []*call) {
		s.NotApplicable("the server is not reached over HTTP, has no small list, or holds one session at a time")
		for _, l := range slices.Concat(tools.served.Results(s), prompts.served.Results(s), resources.served.Results(s)) {
			tried := slices.ContainsFunc(calls, func(c *call) bool { return c.Revision() == l.Conversation.Revision() })
			if !l.Conversation.Shared() && !tried && len(l.Pages[0].Body()) <= smallList {
				calls = append(calls, askAtOnce(s, l)...)
			}
		}
		return calls
	}).In(phaseOtherClients).Alone().Beside(everyList)
	resumed := send(overHTTP(newest), "resumption", engine.Read, func(c *client.Client) []resumption {
		c.NotApplicable("the server does not resume streams")
		for _, first := range pings.Results(c.Step) {
			if ids := first.EventIDs(true); len(ids) > 0 && slices.ContainsFunc(gets.Results(c.Step), (*call).Whole) {
				other := c.Send(request{Step: "on another stream", Method: client.MethodPing})
				stream := c.Send(request{
					Step: "resume", Verb: http.MethodGet, Header: map[string]string{client.HeaderLastEvent: ids[0]},
					Patience: replayWait, Batch: 2, Unusual: true, OutsideSession: true,
				})
				return when(isStream(stream), resumption{stream, other})
			}
		}
		return nil
	}).Alone().In(phaseHabits)

	return []engine.Check{
		together.Must("context.clients.two-at-once", "Two clients that use the same request id at the same time each get their own answer.",
			"An id is unique only among one client's requests, and each request MUST get its response.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(respond("the result of "+c.Ask.Method, func(c *call) bool {
					listed := slices.ContainsFunc(client.Kinds, func(kind client.Kind) bool { return c.Result()[kind.Member] != nil })
					return hasResult(c) && listed == (c.Ask.Method != c.Conversation.HarmlessMethod())
				}))
			}).With(page("basic#messages")),
		resumed.Must("context.http.resumption", "A stream that is resumed replays no response that belongs to another stream.",
			"The server MUST NOT replay messages that would have been delivered on a different stream.",
			func(g *engine.G, r resumption) {
				g.Expect(r.stream).To(Have("stream", Words("the response to the request "+r.other.Outgoing.ID()),
					Provided(r.stream.AnswerTo(r.other.Outgoing).Value == nil, "only the messages of the stream that was resumed")))
			}).With(engine.About{Page: "basic/transports#resumability-and-redelivery", Until: lastHandshake}),
	}
}

func oneStreamCheck() engine.Check {
	return toolUses.Where(func(use toolUse) bool { return use.meanwhile != nil && isStream(use.meanwhile) }, "no GET stream was open during a tool's call").
		Must("context.http.one-stream", "While a tool runs, its response and its progress do not also come on the GET stream.",
			"The server MUST send each message on only one stream, and MUST NOT send a response on that one.",
			func(g *engine.G, use toolUse) {
				repeated := len(use.call.Notifications(methodProgress)) > 0 && len(use.meanwhile.Notifications(methodProgress)) > 0
				g.Expect(use.meanwhile).To(respond("no response, and no progress that the call's own stream has", func(c *call) bool { return !c.Answered() && !repeated }))
			}).After(getCheck).With(engine.About{Page: "basic/transports#multiple-connections", Until: lastHandshake})
}

// askAtOnce has two new clients ask different things under the same ids. It asks nothing of a server that cannot hold both.
func askAtOnce(s *engine.Step, l *client.Listing) (calls []*call) {
	const rounds = 3
	in := l.Conversation
	clients := []*client.Client{in.Server.NewClient(s, "first of two", in.Version), in.Server.NewClient(s, "second of two", in.Version)}
	for _, c := range clients {
		defer c.Close()
		if !c.Join(request{Step: "open", Unusual: true, OutsideSession: true}) {
			return nil
		}
	}
	methods := map[*client.Client]string{clients[0]: in.HarmlessMethod(), clients[1]: l.Method}
	for round := range rounds + 1 {
		askOnce := func(c *client.Client) *call {
			return c.Send(request{Step: "same id", Subject: fmt.Sprint(round), Method: methods[c], ID: 100 + round, Unusual: true, OutsideSession: true})
		}
		if round > 0 {
			calls = append(calls, s.Map(clients, askOnce)...)
		} else if !askOnce(clients[0]).Succeeded() || !askOnce(clients[1]).Succeeded() {
			return nil
		}
	}
	return calls
}
