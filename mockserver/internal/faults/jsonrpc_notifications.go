package faults

import (
	"fmt"
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

func rpcNotificationFaults() []Fault {
	list, call, setLevel, listen := rpcTo("tools/list"), rpcTo("tools/call"), rpcTo("logging/setLevel"), rpcTo(wire.Listen)
	handshakeList := allOf(list, rpcHandshake)
	notify := func(method string, params object) action {
		return rpcEdit(func(_ *Call, a *rpcAnswer) { a.notify(method, params) })
	}
	ask := func(method string) action {
		return rpcEdit(func(c *Call, a *rpcAnswer) {
			a.before = append(a.before, object{"jsonrpc": "2.0", "id": fmt.Sprint("server-", c.Memory.Count("rpc-requests")), "method": method})
		})
	}
	return []Fault{
		rpcFault(BreaksMust, "undeclared-roots-request", "capabilities.respected", "The server asks for the roots of a client that declared none.",
			handshakeList, ask("roots/list")),
		rpcFault(BreaksMust, "stateless-ping", "capabilities.respected", "The server sends a request of its own to a stateless client.",
			allOf(list, rpcStateless), ask("ping")),
		rpcLegal("server-ping", "The server pings the client before it lists its tools.", handshakeList, ask("ping")),
		rpcLegal("chatty", "A log message comes ahead of the list of tools.",
			handshakeList, notify("notifications/message", object{"level": "emergency", "data": object{"listing": true}})),
		rpcFault(BreaksMust, "bad-log-level", "logging.messages", "A log message has the level `warn`.",
			handshakeList, notify("notifications/message", object{"level": "warn", "data": "listing"})),
		rpcFault(BreaksMust, "unasked-log", "logging.messages", "A stateless request without `logLevel` gets a log message.",
			allOf(list, rpcStateless), notify("notifications/message", object{"level": "info", "data": "listing"})),
		rpcFault(BreaksShould, "no-set-level", "logging.set-level", "`logging` is declared, but `logging/setLevel` is an unknown method.",
			setLevel, rpcOnSuccess(rpcNoSuchMethod())),
		rpcFault(BreaksShould, "any-log-level", "logging.invalid-level", "`logging/setLevel` takes a level that does not exist.",
			setLevel, rpcOnError(rpcSucceed(`{}`), wire.InvalidParams)),
		rpcLegal("fractional-progress", "Tool calls report progress in fractions, with no total.", call, rpcProgress(0, 0.25, 0.5)),
		rpcFault(BreaksMust, "progress-backwards", "tools.progress", "A tool call's progress goes down.", call, rpcProgress(2, 1)),
		rpcFault(BreaksMust, "progress-foreign-token", "tools.progress", "A tool call reports progress under a token that the client never gave.",
			call, notify("notifications/progress", object{"progressToken": "job-17", "progress": 1})),
		rpcFault(BreaksMust, "unacknowledged-listen", "subscriptions.acknowledged", "A subscription begins with a change, not with its acknowledgement.",
			listen, rpcListen("notifications/tools/list_changed", nil)),
		rpcFault(BreaksMust, "listen-widened", "subscriptions.acknowledged", "A subscription is acknowledged with a resource that was not asked for.",
			listen, rpcListen(rpcAcknowledged, object{"resourceSubscriptions": []string{"urn:example:everything"}})),
		rpcLegal("listen-narrowed", "A subscription is acknowledged with nothing of what was asked for, and then ended.",
			listen, rpcListen(rpcAcknowledged, object{})),
	}
}

const rpcAcknowledged = "notifications/subscriptions/acknowledged"

// rpcProgress reports the values in place of the call's own progress, if the client asked for any.
func rpcProgress(values ...float64) action {
	return rpcEdit(func(c *Call, a *rpcAnswer) {
		token := rpcAt(c.rpcParams(), "_meta")["progressToken"]
		if token == nil {
			return
		}
		a.before = nil
		for _, value := range values {
			a.notify("notifications/progress", object{"progressToken": token, "progress": value})
		}
	})
}

// rpcListen answers a subscription with one notification, and ends it.
func rpcListen(method string, filter object) action {
	return func(w http.ResponseWriter, c *Call) {
		const key = wire.MetaPrefix + "subscriptionId"
		id, result := c.rpcMessage().ID, object{}
		answer := c.rpcFresh().succeed(c, result)
		rpcAt(result, "_meta")[key] = id
		params := object{"_meta": object{key: id}}
		if filter != nil {
			params["notifications"] = filter
		}
		answer.notify(method, params)
		answer.frame().Send(w)
	}
}
