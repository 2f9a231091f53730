package jsonrpc

import (
	"fmt"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func notificationFaults() []Fault {
	const acknowledged = "notifications/subscriptions/acknowledged"
	setLevel, listen := to("logging/setLevel"), to(wire.Listen)
	handshakeList, statelessList := AllOf(listTools, handshake), AllOf(listTools, stateless)
	log := func(level string, data any) Action {
		return onAny(withNotification("notifications/message", Object{"level": level, "data": data}))
	}
	return []Fault{
		Must("undeclared-roots-request", "capabilities.respected", "The server asks for the roots of a client that declared none.", handshakeList, ask("roots/list")),
		Must("stateless-ping", "capabilities.respected", "The server sends a request of its own to a stateless client.", statelessList, ask("ping")),
		Legal("server-ping", "The server pings the client before it lists its tools.", handshakeList, ask("ping")),
		Legal("chatty", "A log message comes ahead of the list of tools.", handshakeList, log("emergency", Object{"listing": true})),
		Must("bad-log-level", "logging.messages", "A log message has the level `warn`.", handshakeList, log("warn", "listing")),
		Must("unasked-log", "logging.messages", "A stateless request without `logLevel` gets a log message.", statelessList, log("info", "listing")),
		Should("no-set-level", "logging.set-level", "`logging` is declared, but `logging/setLevel` is an unknown method.", setLevel, onResult(noSuchMethod)),
		Should("any-log-level", "logging.invalid-level", "`logging/setLevel` takes a level that does not exist.",
			setLevel, onError(withResult(`{}`), wire.InvalidParams)),
		Must("log-below-level", "logging.messages", "A stateless request for errors alone gets a log message of the level `info`.",
			AllOf(statelessList, func(c *Call) bool { return param(c, "_meta", wire.MetaPrefix+"logLevel") == "error" }), log("info", "listing")),
		Legal("log-at-level", "A stateless request for errors alone gets a log message of the level `critical`.",
			AllOf(statelessList, func(c *Call) bool { return param(c, "_meta", wire.MetaPrefix+"logLevel") == "error" }), log("critical", "listing")),
		Should("any-request-level", "logging.invalid-request-level", "A stateless request may have a log level that does not exist.",
			AllOf(statelessCalls, Not(lacks("_meta", wire.MetaPrefix+"logLevel"))), sendMeta("logLevel", "error")),
		Must("progress-unasked", "messages.progress", "`tools/list` reports progress under a token that nobody gave.",
			listTools, onResult(withNotification("notifications/progress", Object{"progressToken": "job-17", "progress": 1}))),
		Legal("list-progress", "`tools/list` reports progress when it is given a token.", listTools, progress(1)),
		Must("update-without-uri", "messages.notices", "A notice that a resource has changed has no `uri`.",
			handshakeList, onResult(withNotification("notifications/resources/updated", Object{}))),
		Must("unsubscribed-change", "messages.notices", "A stateless `tools/list` comes with a notice that the prompts have changed.",
			statelessList, onResult(withNotification("notifications/prompts/list_changed", Object{}))),
		Legal("announces-change", "After a handshake, `tools/list` comes with a notice that the prompts have changed.",
			handshakeList, onResult(withNotification("notifications/prompts/list_changed", Object{}))),
		Must("pings-with-one-id", "messages.own-ids", "The server pings the client before each list, always with the id 1.",
			AllOf(to("tools/list", "prompts/list"), handshake), onResult(func(a *Answer, _ *Call) {
				setResponse(a, Object{"jsonrpc": "2.0", "id": 1, "method": "ping"}, response(a))
			})),
		Must("cancels-a-request", "messages.own-ids", "A stateless server cancels a request that is no subscription.",
			statelessList, onResult(withNotification("notifications/cancelled", Object{"requestId": "other"}))),
		Legal("fractional-progress", "Tool calls report progress in fractions, with no total.", callTool, progress(0, 0.25, 0.5)),
		Must("progress-backwards", "tools.progress", "A tool call's progress goes down.", callTool, progress(2, 1)),
		Must("progress-foreign-token", "tools.progress", "A tool call reports progress under a token that the client never gave.",
			callTool, onAny(withNotification("notifications/progress", Object{"progressToken": "job-17", "progress": 1}))),
		Must("unacknowledged-listen", "subscriptions.acknowledged", "A subscription begins with a change, not with its acknowledgement.",
			listen, endSubscription("notifications/tools/list_changed", Absent{})),
		Must("listen-widened", "subscriptions.acknowledged", "A subscription is acknowledged with a resource that was not asked for.",
			listen, endSubscription(acknowledged, Object{"resourceSubscriptions": []string{"urn:example:everything"}})),
		Legal("listen-narrowed", "A subscription is acknowledged with nothing of what was asked for, and then ended.",
			listen, endSubscription(acknowledged, Object{})),
	}
}

// progress reports the values in place of the call's own progress, if the client asked for any.
func progress(values ...float64) Action {
	return OnlyIf(Not(lacks("_meta", "progressToken")), onAny(func(a *Answer, c *Call) {
		WithBody("application/json", lastMessage(a))(a, c)
		for _, value := range values {
			withNotification("notifications/progress", Object{"progressToken": param(c, "_meta", "progressToken"), "progress": value})(a, c)
		}
	}))
}

// endSubscription answers a subscription with one notification, and ends it.
func endSubscription(method string, filter any) Action {
	return respond(withResult(`{}`), func(a *Answer, c *Call) {
		tag := At("_meta", Merge(Object{wire.MetaPrefix + "subscriptionId": message(c).ID}))
		with(At("result", tag))(a, c)
		withNotification(method, As[Object](Apply(Object{}, tag, Set("notifications", filter))))(a, c)
	})
}

// ask sends a request of the server's own ahead of each response.
func ask(method string) Action {
	return onAny(func(a *Answer, c *Call) {
		setResponse(a, Object{"jsonrpc": "2.0", "id": fmt.Sprint("server-", c.Counter("rpc-requests").Add(1)), "method": method}, response(a))
	})
}
