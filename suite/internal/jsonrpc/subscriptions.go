package jsonrpc

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodListen       = "subscriptions/listen"
	methodAcknowledged = "notifications/subscriptions/acknowledged"

	stepListen    = "listen"
	stepSubscribe = "subscribe"
)

// probeListen asks for one kind of change, so that an acknowledgment of others shows.
// It comes last in its conversation: over stdio the subscription ends with the process.
func (c *conversation) probeListen() {
	for _, capability := range []string{"tools", "prompts", "resources"} {
		if c.stateless() && c.enables(capability, "listChanged") {
			filter := object{capability + "ListChanged": true}
			c.send(ask{probe: probeListen, step: stepListen, method: methodListen, params: object{"notifications": filter}})
			return
		}
	}
}

func (c *conversation) probeSubscribe(resources *listing) {
	if !c.private() || !c.enables("resources", "subscribe") || len(resources.names) == 0 {
		return
	}
	send := func(method, uri string) *call {
		return c.send(ask{probe: probeSubscribe, step: stepSubscribe, subject: method, method: method, params: object{"uri": uri}})
	}
	// A server may refuse a particular resource.
	for _, uri := range resources.names[:min(len(resources.names), c.run.Plan.MaxItems)] {
		if made := send("resources/subscribe", uri); !made.response().failed() || made.methodMissing() || !c.run.Sends(2) {
			send("resources/unsubscribe", uri)
			return
		}
	}
}

func subscriptionChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.resources.subscribe", Level: must,
		Requirement: "A server that declares resources.subscribe in a handshake has resources/subscribe and resources/unsubscribe.",
		Reason:      "The capability tells a client that it may use both. No MUST says so, so it is judged as a should. The server may still refuse a particular resource.",
		Source:      cite(wire.V20251125, "server/resources#subscriptions"), Probes: probes(probeSubscribe),
		Absent: "the server does not declare resources.subscribe in a session, or lists no resource",
		Judge:  judgeOptional(stepSubscribe),
	}, {
		ID: "context.subscriptions.acknowledged", Level: must, Endpoint: methodListen,
		Requirement: "subscriptions/listen begins with an acknowledgment that has the request's id, and no kind of change that was not asked for.",
		Reason:      "It MUST be the first message, and the server MUST NOT send what the client has not requested.",
		Source:      cite(wire.V20260728, "basic/patterns/subscriptions#acknowledgment"), Probes: probes(probeListen),
		Absent: "the server declares no listChanged in revision 2026-07-28",
		Judge:  onStep(stepListen, judgeAcknowledgment),
	}}
}

func judgeAcknowledgment(t trial) {
	messages := t.messages()
	// On stdio, other messages share the channel and may come first.
	i := slices.IndexFunc(messages, func(m message) bool { return m.value != nil && (!t.conv.run.stdio() || m.opensSubscription()) })
	if i < 0 || messages[i].isResponse() {
		t.fault("response", methodAcknowledged, t.outcome())
		return
	}
	first := messages[i]
	if t.judged(); first.method() != methodAcknowledged {
		t.fault("/method", methodAcknowledged+" first", engine.Show(first.method()))
		return
	}
	if id := first.field("params", "_meta", metaSubscription); idKey(id) != t.sent.id() {
		t.fault(jsonvalue.Pointer("params", "_meta", metaSubscription), t.sent.id(), engine.Show(id))
	}
	granted := objectAt(first.value, "params", "notifications")
	if granted == nil {
		t.fault("/params/notifications", "an object", engine.Show(first.field("params", "notifications")))
	}
	for _, kind := range slices.Sorted(maps.Keys(granted)) {
		if (granted[kind] == true || len(listAt(granted, kind)) > 0) && !t.sent.has("params", "notifications", kind) {
			t.fault(jsonvalue.Pointer("params", "notifications", kind), "nothing, since it was not asked for", engine.Show(granted[kind]))
		}
	}
}

// opensSubscription reports whether a message on a shared channel belongs to a subscription.
func (m message) opensSubscription() bool {
	return m.isResponse() || m.method() == methodAcknowledged || m.has("params", "_meta", metaSubscription)
}
