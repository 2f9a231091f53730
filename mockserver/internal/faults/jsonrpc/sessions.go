package jsonrpc

import (
	"cmp"
	"net/http"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func sessionFaults() []Fault {
	ending := Method(http.MethodDelete)
	return []Fault{
		Legal("no-sessions", "No session id is given out or needed.", handshake, oneOffSessions("")),
		Legal("no-delete", "DELETE gets 405: clients may not end sessions.", ending, bare(http.StatusMethodNotAllowed)),
		Legal("punctuated-session-id", "Session ids have quotes, commas and other punctuation in them.", Always, prefixSessions(`!"#,;=~`)),
		Must("session-id-with-space", "session.id", "Session ids have a space in them.", Always, prefixSessions("session ")),
		Should("constant-session-id", "session.unique", "Every client is given the same session id.", handshake, oneOffSessions("default")),
		Should("missing-session-500", "session.missing", "A request without its session id gets 500.",
			AllOf(handshakeCalls, Not(inSession), Not(initialize)), OnStatus(WithStatus(http.StatusInternalServerError), http.StatusBadRequest)),
		Must("ended-session-400", "session.ended", "A request in an ended session gets 400, not 404.",
			AllOf(calls, inSession), OnStatus(WithStatus(http.StatusBadRequest), http.StatusNotFound)),
		Must("one-client-only", "lifecycle.next-client", "Every `initialize` after the first that succeeds is refused.",
			initialize, onResult(func(a *Answer, c *Call) {
				if c.Counter("rpc-one-client-only").Add(1) > 1 {
					a.Header.Del(wire.SessionHeader)
					withError(http.StatusBadRequest, wire.InvalidRequest, "Server already initialized")(a, c)
				}
			})),
		Must("delete-ignored", "session.ended", "DELETE succeeds, and the session lives on.", ending, bare(http.StatusOK)),
	}
}

func prefixSessions(prefix string) Action {
	opened := func(a *Answer) bool { return a.Header.Get(wire.SessionHeader) != "" }
	return Around(
		RewriteIf(opened, func(a *Answer, _ *Call) { a.Header.Set(wire.SessionHeader, prefix+a.Header.Get(wire.SessionHeader)) }),
		First(func(c *Call) {
			setHeader(c, wire.SessionHeader, strings.TrimPrefix(c.Request.Header.Get(wire.SessionHeader), prefix))
		}))
}

// oneOffSessions serves each request in a session of its own, and tells the client of id instead.
func oneOffSessions(id string) Action {
	return Either(Not(Method(http.MethodPost)), bare(http.StatusMethodNotAllowed), func(w http.ResponseWriter, c *Call) {
		setHeader(c, wire.SessionHeader, "")
		opening := *c
		if !initialize(c) {
			opening.SetBody(Encode(Object{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": Object{
				"protocolVersion": cmp.Or(wire.HeaderRevision(c.Request), revisions.V20250326),
				"capabilities":    Object{}, "clientInfo": Object{"name": "one-off", "version": "0"},
			}}))
		}
		answer := opening.Record()
		setHeader(c, wire.SessionHeader, answer.Header.Get(wire.SessionHeader))
		if WithHeader(wire.SessionHeader, id)(answer, c); !initialize(c) {
			answer = c.Record()
		}
		c.SetBody(nil)
		c.Request.Method = http.MethodDelete
		c.Record()
		answer.Send(w)
	})
}
