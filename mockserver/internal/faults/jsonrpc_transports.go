package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func rpcHTTPFaults() []Fault {
	ping, get, initialized := rpcTo("ping"), method(http.MethodGet), rpcTo("notifications/initialized")
	hasOrigin := func(c *Call) bool { return c.Request.Header.Get("Origin") != "" }
	malformed := func(c *Call) bool {
		return c.Request.Method == http.MethodPost && !json.Valid(c.Body())
	}
	return []Fault{
		rpcLegal("json-answers", "Answers are indented JSON with a charset, and never carry progress.",
			rpcCalls, rpcReframe("Application/JSON; charset=UTF-8", func(c *Call, messages [][]byte) []byte { return rpcIndent(rpcResponseOnly(c, messages)) })),
		rpcLegal("unusual-events", "Every answer is an event stream with CRLF, comments, no event names, and each message on several `data` lines.",
			rpcCalls, rpcReframe(wire.EventStream+"; charset=utf-8", func(_ *Call, messages [][]byte) (body []byte) {
				for _, message := range messages {
					body = fmt.Appendf(body, ": keep-alive\r\n\r\ndata:%s\r\n\r\n", bytes.ReplaceAll(rpcIndent(message), []byte("\n"), []byte("\r\ndata:")))
				}
				return body
			})),
		rpcLegal("primed-streams", "At 2025-11-25, every answer is an event stream that begins with an event that has an id and empty data.",
			allOf(rpcCalls, func(c *Call) bool { return wire.HeaderRevision(c.Request) == revisions.LatestWithHandshake() }),
			rpcReframe(wire.EventStream, func(c *Call, messages [][]byte) []byte {
				return fmt.Appendf(nil, "id: %d\nretry: 500\ndata: \n\n%s", c.Memory.Count("rpc-events"), rpcEvents("data: %s\n\n")(c, messages))
			})),
		rpcFault(BreaksMust, "repeated-event-ids", "http.event-ids", "Every event in a session has the id 1.",
			allOf(rpcCalls, rpcHandshake), rpcReframe(wire.EventStream, rpcEvents("id: 1\ndata: %s\n\n"))),
		rpcFault(BreaksMust, "text-plain", "http.content-type", "The answer to `ping` is JSON labelled `text/plain`.", ping, rpcReframe("text/plain", rpcResponseOnly)),
		rpcFault(BreaksMust, "done-event", "messages.json", "The event stream of `ping` has a `[DONE]` event, which is no JSON.",
			ping, rpcReframe(wire.EventStream, rpcEvents("data: [DONE]\n\ndata: %s\n\n"))),
		rpcFault(BreaksMust, "latin-1", "messages.json", "The list of tools is in Latin-1, not UTF-8.",
			rpcTo("tools/list"), rpcReframe("application/json", func(c *Call, messages [][]byte) []byte {
				return bytes.Replace(rpcResponseOnly(c, messages), []byte(`"description":"`), []byte("\"description\":\"Caf\xe9. "), 1)
			})),
		rpcFault(BreaksShould, "malformed-500", "messages.parse-error", "A body that is no JSON gets 500.",
			malformed, rpcPlain(http.StatusInternalServerError, "Internal Server Error")),
		rpcFault(BreaksMust, "unknown-method-plain-400", "messages.unknown-method", "After a handshake, an unknown method gets 400 and plain text, as from the Go SDK.",
			allOf(rpcCalls, rpcHandshake), rpcOnError(func(_ *Call, a *rpcAnswer) {
				a.Status, a.response, a.Body = http.StatusBadRequest, nil, []byte("JSON RPC not handled\n")
				a.Header.Set("Content-Type", "text/plain")
			}, wire.MethodNotFound)),
		rpcFault(BreaksMust, "unknown-method-200", "http.unknown-method", "A stateless request for an unknown method gets its error with 200, not 404.",
			allOf(rpcCalls, rpcStateless), rpcOnError(rpcRestatus(http.StatusOK), wire.MethodNotFound)),
		rpcFault(BreaksMust, "missing-meta-200", "meta.required", "A stateless request without `clientCapabilities` gets its error with 200, not 400.",
			rpcCalls, rpcOnErrorSaying("clientCapabilities", rpcRestatus(http.StatusOK))),
		rpcFault(BreaksMust, "notification-202-with-body", "http.notification-accepted", "`notifications/initialized` gets 202 with the word Accepted as its body.",
			initialized, rpcPlain(http.StatusAccepted, "Accepted")),
		rpcFault(BreaksMust, "notification-204", "http.notification-accepted", "`notifications/initialized` gets 204, not 202.",
			initialized, rpcSwapStatus(http.StatusAccepted, http.StatusNoContent)),
		rpcLegal("unknown-notification-400", "An unknown notification gets 400 with no body.",
			rpcUnknownNotifications, rpcPlain(http.StatusBadRequest, "")),
		rpcLegal("no-get-stream", "GET gets 405: the server sends nothing of its own accord.", get, rpcPlain(http.StatusMethodNotAllowed, "")),
		rpcFault(BreaksMust, "get-404", "http.get", "GET gets 404, as from a router that knows only POST.", get, rpcPlain(http.StatusNotFound, "Cannot GET /mcp")),
		rpcFault(BreaksMust, "response-on-get", "http.get", "The stream that GET opens carries a response.", get, func(w http.ResponseWriter, _ *Call) {
			w.Header().Set("Content-Type", wire.EventStream)
			fmt.Fprint(w, `data: {"jsonrpc":"2.0","id":1,"result":{}}`+"\n\n")
		}),
		rpcFault(BreaksMust, "any-origin", "http.origin", "A request from a foreign `Origin` is served.", hasOrigin, rpcWithout("Origin")),
		rpcFault(BreaksMust, "origin-400", "http.origin", "A foreign `Origin` gets 400, not 403.",
			allOf(hasOrigin, rpcCalls), rpcSwapStatus(http.StatusForbidden, http.StatusBadRequest)),
		rpcFault(BreaksShould, "stateless-only-get-400", "http.stateless-only", "Only the stateless revision is served, and GET gets 400, not 405.",
			always, either(get, rpcPlain(http.StatusBadRequest, "Bad Request"), rpcStatelessOnly())),
	}
}

func rpcUnknownNotifications(c *Call) bool {
	return rpcNotifications(c) &&
		!rpcTo("notifications/initialized", "notifications/cancelled", "notifications/progress", "notifications/roots/list_changed")(c)
}

func rpcWithout(header string) action {
	return func(w http.ResponseWriter, c *Call) {
		c.rpcSetHeader(header, "")
		c.Forward(w)
	}
}

func rpcSwapStatus(from, to int) action {
	return func(w http.ResponseWriter, c *Call) {
		answer := c.Record()
		if answer.Status == from {
			answer.Status = to
		}
		answer.Send(w)
	}
}

func rpcHeaderFaults() []Fault {
	statelessCalls := allOf(rpcCalls, rpcStateless)
	trustBody := func(header string, value func(*wire.Message) string) action {
		return func(w http.ResponseWriter, c *Call) {
			if text := value(c.rpcMessage()); text != "" {
				c.rpcSetHeader(header, text)
			}
			c.Forward(w)
		}
	}
	encodedName := func(c *Call) bool {
		name := c.Request.Header.Get(wire.NameHeader)
		return wire.DecodeHeader(name) != name
	}
	mismatch := func(w http.ResponseWriter, c *Call) {
		c.rpcFresh().fail(http.StatusBadRequest, wire.HeaderMismatch, "a header does not match the body").frame().Send(w)
	}
	mirrorExpression := rpcEditItems("tools", func(tool object) {
		rpcAt(tool, "inputSchema", "properties", "expression")["x-mcp-header"] = "Expression"
	})
	otherExpression := func(c *Call) bool {
		header := c.Request.Header.Get("Mcp-Param-Expression")
		return header != "" && rpcAt(c.rpcParams(), "arguments")["expression"] != wire.DecodeHeader(header)
	}
	return []Fault{
		rpcFault(BreaksMust, "version-header-ignored", "http.version-header", "In a session, `MCP-Protocol-Version` may say anything.",
			allOf(rpcInSession, rpcCalls), rpcOnErrorSaying("version", func(c *Call, a *rpcAnswer) {
				c.rpcSetHeader(wire.VersionHeader, "")
				*a = *c.rpcRecord()
			})),
		rpcFault(BreaksMust, "version-header-unchecked", "headers.version", "`MCP-Protocol-Version` is not compared with the body.",
			statelessCalls, trustBody(wire.VersionHeader, func(m *wire.Message) string { return m.Routing().Meta.Revision })),
		rpcFault(BreaksMust, "method-header-unchecked", "headers.method", "`Mcp-Method` is not compared with the body.",
			statelessCalls, trustBody(wire.MethodHeader, func(m *wire.Message) string { return m.Method })),
		rpcFault(BreaksMust, "name-header-unchecked", "headers.name", "`Mcp-Name` is not compared with the body.",
			statelessCalls, trustBody(wire.NameHeader, func(m *wire.Message) string { return wire.EncodeHeader(m.Routing().Subject(m.Method)) })),
		rpcFault(BreaksMust, "name-header-undecoded", "headers.encoded-name", "A base64 `Mcp-Name` is compared as it stands, as by the Go SDK.",
			encodedName, mismatch),
		rpcFault(BreaksMust, "param-header-unchecked", "headers.param", "The calculator's `expression` has `x-mcp-header`, and the header is not compared with the body.",
			rpcTo("tools/list"), mirrorExpression),
		rpcFault(BreaksMust, "param-header-optional", "headers.param", "The calculator's `expression` has `x-mcp-header`, and a call may leave the header out.",
			func(c *Call) bool { return rpcTo("tools/list")(c) || otherExpression(c) }, either(otherExpression, mismatch, mirrorExpression)),
	}
}

func rpcStdioFaults() []Fault {
	lines := func(format string) action { return rpcReframe("application/json", rpcEvents(format)) }
	return []Fault{
		rpcFault(BreaksMust, "banner", "stdio.clean-stdout", "A line of log text is written to standard output at the start.",
			rpcTo("initialize", "server/discover"), lines("Server ready.\n%s\n")),
		rpcFault(BreaksMust, "json-log-lines", "stdio.clean-stdout", "A logger writes lines of JSON to standard output.",
			rpcTo("tools/list"), lines(`{"level":"info","msg":"listing tools"}`+"\n%s\n")),
		rpcFault(BreaksMust, "indented-lines", "stdio.clean-stdout", "A log message is indented, and so takes several lines.",
			allOf(rpcTo("tools/list"), rpcHandshake), lines(`{"jsonrpc": "2.0", "method": "notifications/message",`+"\n"+` "params": {"level": "info", "data": "listing"}}`+"\n%s\n")),
		rpcLegal("only-2024-11-05", "Only 2024-11-05 is served.", always, rpcOnlyRevision(revisions.V20241105)),
		rpcLegal("crlf-lines", "Lines end in CRLF, as from a program in text mode on Windows.", rpcCalls, lines("%s\r\n")),
		rpcFault(BreaksShould, "lingers", "stdio.exits", "Work begun by `server/discover` keeps the process alive for seconds after its input ends.",
			rpcTo("server/discover"), rpcOnSuccess(func(w http.ResponseWriter, c *Call) {
				rpcReframe(wire.EventStream, rpcEvents("data: %s\n\n"))(w, c)
				c.wait(longestStall)
			})),
	}
}
