package jsonrpc

import (
	"slices"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// message returns the request's one message, or an empty one for a batch or a bad body.
func message(c *Call) *wire.Message { return wire.ParseMessage(c.Body()) }

func param(c *Call, path ...string) any { return Field(c.Field("params"), path...) }

func to(methods ...string) Condition {
	return func(c *Call) bool { return slices.Contains(methods, message(c).Method) }
}

func lacks(path ...string) Condition { return func(c *Call) bool { return param(c, path...) == nil } }

// calls picks the requests whose answer ends, and so can be recorded.
func calls(c *Call) bool         { return message(c).IsCall() && message(c).Method != wire.Listen }
func notifications(c *Call) bool { return message(c).Method != "" && !message(c).IsCall() }
func stdio(c *Call) bool         { return wire.OverStdio(c.Request) }

func stateless(c *Call) bool {
	return message(c).Params.Meta.Revision != "" || wire.HeaderRevision(c.Request).Stateless()
}

var (
	handshake                      = Not(stateless)
	handshakeCalls, statelessCalls = AllOf(calls, handshake), AllOf(calls, stateless)
	initialize, ping               = to("initialize"), to("ping")
	listTools, callTool            = to("tools/list"), to("tools/call")
	inSession                      = HasHeader(wire.SessionHeader)
	unknownNotifications           = AllOf(notifications,
		Not(to("notifications/initialized", "notifications/cancelled", "notifications/progress", "notifications/roots/list_changed")))
)

// setHeader changes a header that the server will read; an empty value removes it.
func setHeader(c *Call, name, value string) {
	c.SetBody(c.Body())
	c.Request.Header.Del(name)
	if value != "" {
		c.Request.Header.Set(name, value)
	}
}

func sendHeader(name, value string) Action { return First(func(c *Call) { setHeader(c, name, value) }) }

// sendMeta changes one of the protocol's own keys in the request's _meta.
func sendMeta(key string, value any) Action {
	return EditRequest(At("params/_meta", Merge(Object{wire.MetaPrefix + key: value})))
}
