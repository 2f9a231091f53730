package faults

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func rpcInSession(c *Call) bool { return c.Request.Header.Get(wire.SessionHeader) != "" }

func rpcSessionFaults() []Fault {
	initialize := rpcTo("initialize")
	sessionless := func(c *Call) bool { return !rpcInSession(c) && !initialize(c) }
	return []Fault{
		rpcLegal("no-sessions", "No session id is given out or needed.", rpcHandshake, rpcOneOffSessions("")),
		rpcLegal("no-delete", "DELETE gets 405: clients may not end sessions.", method(http.MethodDelete), rpcPlain(http.StatusMethodNotAllowed, "")),
		rpcLegal("punctuated-session-id", "Session ids have quotes, commas and other punctuation in them.", always, rpcPrefixSessions(`!"#,;=~`)),
		rpcFault(BreaksMust, "session-id-with-space", "session.id", "Session ids have a space in them.", always, rpcPrefixSessions("session ")),
		rpcFault(BreaksShould, "constant-session-id", "session.unique", "Every client is given the same session id.", rpcHandshake, rpcOneOffSessions("default")),
		rpcFault(BreaksShould, "missing-session-500", "session.missing", "A request without its session id gets 500.",
			allOf(rpcCalls, rpcHandshake, sessionless), rpcSwapStatus(http.StatusBadRequest, http.StatusInternalServerError)),
		rpcFault(BreaksMust, "ended-session-400", "session.ended", "A request in an ended session gets 400, not 404.",
			allOf(rpcCalls, rpcInSession), rpcSwapStatus(http.StatusNotFound, http.StatusBadRequest)),
		rpcFault(BreaksMust, "one-client-only", "lifecycle.next-client", "Every `initialize` after the first that succeeds is refused.",
			initialize, rpcEdit(func(c *Call, a *rpcAnswer) {
				if a.response["result"] != nil && c.Memory.Count("rpc-one-client-only") > 1 {
					a.Header.Del(wire.SessionHeader)
					a.fail(http.StatusBadRequest, wire.InvalidRequest, "Server already initialized")
				}
			})),
		rpcFault(BreaksMust, "delete-ignored", "session.ended", "DELETE succeeds, and the session lives on.",
			method(http.MethodDelete), rpcPlain(http.StatusOK, "")),
	}
}

func rpcPrefixSessions(prefix string) action {
	return func(w http.ResponseWriter, c *Call) {
		c.rpcSetHeader(wire.SessionHeader, strings.TrimPrefix(c.Request.Header.Get(wire.SessionHeader), prefix))
		if !rpcTo("initialize")(c) {
			c.Forward(w)
			return
		}
		answer := c.Record()
		if id := answer.Header.Get(wire.SessionHeader); id != "" {
			answer.Header.Set(wire.SessionHeader, prefix+id)
		}
		answer.Send(w)
	}
}

// rpcOneOffSessions serves each request in a session of its own, and tells the client of id instead.
func rpcOneOffSessions(id string) action {
	return func(w http.ResponseWriter, c *Call) {
		if c.Request.Method != http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		c.rpcSetHeader(wire.SessionHeader, "")
		opening := *c
		if !rpcTo("initialize")(c) {
			revision := string(cmp.Or(wire.HeaderRevision(c.Request), revisions.V20250326))
			opening.SetBody(encode(object{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": object{
				"protocolVersion": revision, "capabilities": object{}, "clientInfo": object{"name": "one-off", "version": "0"},
			}}))
		}
		answer := opening.Record()
		c.rpcSetHeader(wire.SessionHeader, answer.Header.Get(wire.SessionHeader))
		answer.Header.Del(wire.SessionHeader)
		if !rpcTo("initialize")(c) {
			answer = c.Record()
		} else if id != "" {
			answer.Header.Set(wire.SessionHeader, id)
		}
		c.SetBody(nil)
		c.Request.Method = http.MethodDelete
		c.Record()
		answer.Send(w)
	}
}
