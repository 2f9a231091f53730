package checks

import (
	"maps"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

func subscriptionChecks() []engine.Check {
	subscribable := resources.served.Where(func(l *client.Listing) bool {
		return l.Conversation.Private() && l.Conversation.Enables("resources", "subscribe") && len(l.Names) > 0
	}, "the server does not declare resources.subscribe in a session, or lists no resource")
	subscriptions := subscribable.Probe("subscribe", engine.State, func(s *engine.Step, l *client.Listing) (made []*call) {
		send := func(method, uri string) *call {
			return l.Conversation.For(s).Send(request{Step: "subscribe", Subject: method, Method: method, Params: object{"uri": uri}})
		}
		// A server may refuse a particular resource.
		for _, uri := range l.Names[:min(len(l.Names), l.Conversation.Server.Plan.MaxItems)] {
			subscribed := send("resources/subscribe", uri)
			if made = append(made, subscribed); !subscribed.Failed() || subscribed.MethodMissing() || !s.Sends(2) {
				return append(made, send("resources/unsubscribe", uri))
			}
		}
		return made
	}).In(phaseSubscribe)
	// It asks for one kind of change, so that an acknowledgment of others shows. Over stdio the subscription ends with the process.
	listens := send(byCapability(stateless), "listen", engine.Read, func(c *client.Client) []*call {
		i := slices.IndexFunc(listCapabilities, func(capability string) bool { return c.Enables(capability, "listChanged") })
		if i < 0 {
			c.NotApplicable("the server declares no listChanged in a stateless revision")
			return nil
		}
		return c.SendAll(request{Step: "listen", Method: client.MethodListen, Params: object{"notifications": object{listCapabilities[i] + "ListChanged": true}}})
	}).In(phaseListen)

	return []engine.Check{
		subscriptions.Should("context.resources.subscribe",
			"A server that declares resources.subscribe in a handshake has resources/subscribe and resources/unsubscribe.",
			"The capability tells a client that it may use both, though no MUST says so. The server may still refuse a particular resource.",
			expectServed).LevelBy(formerMust).With(engine.About{Page: "server/resources#subscriptions", Until: lastHandshake}),
		listens.Must("context.subscriptions.acknowledged",
			"subscriptions/listen begins with an acknowledgment that has the request's id, and no kind of change that was not asked for.",
			"It MUST be the first message, and the server MUST NOT send what the client has not requested.",
			expect(For(beAcknowledged))).With(engine.About{Endpoint: client.MethodListen, Page: "basic/patterns/subscriptions#acknowledgment", From: firstStateless}),
	}
}

func beAcknowledged(c *call) Matcher {
	// On stdio, other messages share the channel and may come first.
	messages := keep(c.Messages(), func(m client.Message) bool { return m.Value != nil && (!c.Conversation.Shared() || m.InSubscription()) })
	if len(messages) == 0 || messages[0].IsResponse() {
		return Mismatching("response", client.MethodAcknowledged, c.Outcome())
	}
	first := messages[0]
	granted := client.ObjectAt(first.Value, "params", "notifications")
	parts := []Matcher{
		Have(jsonvalue.Pointer("params", "_meta", client.MetaSubscription), first.Field("params", "_meta", client.MetaSubscription), beTheID(c.Outgoing.ID())),
		Have("/params/notifications", first.Field("params", "notifications"), Provided(granted != nil, "an object")),
	}
	for _, kind := range slices.Sorted(maps.Keys(granted)) {
		unasked := (granted[kind] == true || len(client.ListAt(granted, kind)) > 0) && !c.Outgoing.Has("params", "notifications", kind)
		parts = append(parts, Have(jsonvalue.Pointer("params", "notifications", kind), granted[kind], Provided(!unasked, "nothing, since it was not asked for")))
	}
	return And(Have("/method", first.Method(), Noting(Equal(client.MethodAcknowledged), "first")), AllOf(parts...))
}
