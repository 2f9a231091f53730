package jsonrpc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func httpFaults() []Fault {
	get, initialized := Method(http.MethodGet), to("notifications/initialized")
	malformed := func(c *Call) bool { return c.Request.Method == http.MethodPost && !json.Valid(c.Body()) }
	canPrime := func(c *Call) bool {
		return calls(c) && wire.HeaderRevision(c.Request) == revisions.LatestWithHandshake()
	}
	return []Fault{
		Legal("json-answers", "Answers are indented JSON with a charset, and never carry progress.",
			calls, responseAs("Application/JSON; charset=UTF-8", func(text string) string { return Indent(text, "  ") })),
		Legal("unusual-events", "Every answer is an event stream with CRLF, comments, no event names, and each message on several `data` lines.",
			calls, reframe(wire.EventStream+"; charset=utf-8", func(a *Answer, _ *Call) []byte {
				spread := func(text string) string { return strings.ReplaceAll(Indent(text, "  "), "\n", "\r\ndata:") }
				return frame(": keep-alive\r\n\r\ndata:%s\r\n\r\n", lists.Map(messages(a), spread))
			})),
		Legal("primed-streams", "At 2025-11-25, every answer is an event stream that begins with an event that has an id and empty data.",
			canPrime, reframe(wire.EventStream, func(a *Answer, c *Call) []byte {
				return fmt.Appendf(nil, "id: %d\nretry: 500\ndata: \n\n%s", c.Counter("rpc-events").Add(1), frame("data: %s\n\n", messages(a)))
			})),
		Must("repeated-event-ids", "http.event-ids", "Every event in a session has the id 1.", handshakeCalls, framedAs(wire.EventStream, "id: 1\ndata: %s\n\n")),
		Must("text-plain", "http.content-type", "The answer to `ping` is JSON labelled `text/plain`.", ping, framedAs("text/plain", "%s")),
		Must("done-event", "messages.json", "The event stream of `ping` has a `[DONE]` event, which is no JSON.",
			ping, framedAs(wire.EventStream, "data: [DONE]\n\ndata: %s\n\n")),
		Must("latin-1", "messages.json", "The list of tools is in Latin-1, not UTF-8.", listTools, responseAs("application/json", func(text string) string {
			return strings.Replace(text, `"description":"`, "\"description\":\"Caf\xe9. ", 1)
		})),
		Should("malformed-500", "messages.parse-error", "A body that is no JSON gets 500.", malformed, plain(http.StatusInternalServerError, "Internal Server Error")),
		Must("unknown-method-plain-400", "messages.unknown-method", "After a handshake, an unknown method gets 400 and plain text, as from the Go SDK.",
			handshakeCalls, onError(Together(WithStatus(http.StatusBadRequest), WithBody("text/plain", "JSON RPC not handled\n")), wire.MethodNotFound)),
		Must("unknown-method-200", "http.unknown-method", "A stateless request for an unknown method gets its error with 200, not 404.",
			statelessCalls, onError(WithStatus(http.StatusOK), wire.MethodNotFound)),
		Must("missing-meta-200", "meta.required", "A stateless request without `clientCapabilities` gets its error with 200, not 400.",
			calls, onErrorSaying("clientCapabilities", WithStatus(http.StatusOK))),
		Must("notification-202-with-body", "http.notification-accepted", "`notifications/initialized` gets 202 with the word Accepted as its body.",
			initialized, plain(http.StatusAccepted, "Accepted")),
		Must("notification-204", "http.notification-accepted", "`notifications/initialized` gets 204, not 202.",
			initialized, OnStatus(WithStatus(http.StatusNoContent), http.StatusAccepted)),
		Must("response-200", "http.response-accepted", "The server pings the client, and answers its response with 200.", handshake,
			Either(func(c *Call) bool { return message(c).Result != nil }, bare(http.StatusOK), OnlyIf(listTools, ask("ping")))),
		Legal("unknown-notification-400", "An unknown notification gets 400 with no body.", unknownNotifications, bare(http.StatusBadRequest)),
		Legal("no-get-stream", "GET gets 405: the server sends nothing of its own accord.", get, bare(http.StatusMethodNotAllowed)),
		Must("get-404", "http.get", "GET gets 404, as from a router that knows only POST.", get, plain(http.StatusNotFound, "Cannot GET /mcp")),
		Must("response-on-get", "http.get", "The stream that GET opens carries a response.",
			get, Reply(WithBody(wire.EventStream, `data: {"jsonrpc":"2.0","id":1,"result":{}}`+"\n\n"))),
		Must("any-origin", "http.origin", "A request from a foreign `Origin` is served.", HasHeader("Origin"), sendHeader("Origin", "")),
		Must("origin-400", "http.origin", "A foreign `Origin` gets 400, not 403.",
			AllOf(HasHeader("Origin"), calls), OnStatus(WithStatus(http.StatusBadRequest), http.StatusForbidden)),
		Should("stateless-only-get-400", "http.stateless-only", "Only the stateless revision is served, and GET gets 400, not 405.",
			Always, Either(get, plain(http.StatusBadRequest, "Bad Request"), statelessOnly)),
	}
}

func headerFaults() []Fault {
	trustBody := func(header string, value func(*wire.Message) string) Action {
		return First(func(c *Call) { setHeader(c, header, cmp.Or(value(message(c)), c.Request.Header.Get(header))) })
	}
	encodedName := func(c *Call) bool {
		name := c.Request.Header.Get(wire.NameHeader)
		return wire.DecodeHeader(name) != name
	}
	mismatch := respond(withError(http.StatusBadRequest, wire.HeaderMismatch, "a header does not match the body"))
	mirrorExpression := edit(Set("tools/*/inputSchema/properties/expression/x-mcp-header", "Expression"))
	otherExpression := func(c *Call) bool {
		header := c.Request.Header.Get("Mcp-Param-Expression")
		return header != "" && param(c, "arguments", "expression") != wire.DecodeHeader(header)
	}
	return []Fault{
		Must("version-header-ignored", "http.version-header", "In a session, `MCP-Protocol-Version` may say anything.",
			AllOf(inSession, calls), onErrorSaying("version", again(sendHeader(wire.VersionHeader, "")))),
		Must("version-header-unchecked", "headers.version", "`MCP-Protocol-Version` is not compared with the body.",
			statelessCalls, trustBody(wire.VersionHeader, func(m *wire.Message) string { return m.Params.Meta.Revision })),
		Must("method-header-unchecked", "headers.method", "`Mcp-Method` is not compared with the body.",
			statelessCalls, trustBody(wire.MethodHeader, func(m *wire.Message) string { return m.Method })),
		Must("name-header-unchecked", "headers.name headers.tool-name", "`Mcp-Name` is not compared with the body.",
			statelessCalls, trustBody(wire.NameHeader, func(m *wire.Message) string { return wire.EncodeHeader(m.Subject()) })),
		Must("name-header-undecoded", "headers.encoded-name", "A base64 `Mcp-Name` is compared as it stands, as by the Go SDK.", encodedName, mismatch),
		Must("param-header-unchecked", "headers.param", "The calculator's `expression` has `x-mcp-header`, and the header is not compared with the body.",
			listTools, mirrorExpression),
		Must("param-header-optional", "headers.param", "The calculator's `expression` has `x-mcp-header`, and a call may leave the header out.",
			func(c *Call) bool { return listTools(c) || otherExpression(c) }, Either(otherExpression, mismatch, mirrorExpression)),
	}
}

func stdioFaults() []Fault {
	lines := func(format string) Action { return framedAs("application/json", format) }
	// The bridge passes an event on at once, where it would hold any other answer until the handler returns.
	answerAtOnce := onResult(func(a *Answer, c *Call) { WithBody(wire.EventStream, "data: "+lastMessage(a)+"\n\n")(a, c) })
	linger := Around(AfterStream(func(_ http.ResponseWriter, c *Call) { c.Wait(LongestStall) }), answerAtOnce)
	return []Fault{
		Must("banner", "stdio.clean-stdout", "A line of log text is written to standard output at the start.",
			to("initialize", "server/discover"), lines("Server ready.\n%s\n")),
		Must("json-log-lines", "stdio.clean-stdout", "A logger writes lines of JSON to standard output.",
			listTools, lines(`{"level":"info","msg":"listing tools"}`+"\n%s\n")),
		Must("indented-lines", "stdio.clean-stdout", "A log message is indented, and so takes several lines.",
			AllOf(listTools, handshake), lines(`{"jsonrpc": "2.0", "method": "notifications/message",`+"\n"+` "params": {"level": "info", "data": "listing"}}`+"\n%s\n")),
		Legal("only-2024-11-05", "Only 2024-11-05 is served.", Always, onlyRevision(revisions.V20241105)),
		Legal("crlf-lines", "Lines end in CRLF, as from a program in text mode on Windows.", calls, lines("%s\r\n")),
		Must("second-line-refused", "clients.pipelined", "The second of two requests in one write gets a parse error.",
			bodyHas(`"mcpconform-second"`), respond(refusal(wire.ParseError, "Unexpected data"))),
		Should("lingers-after-handshake", "stdio.exits-after-handshake", "Work begun by `ping` keeps the process alive for seconds after its input ends.",
			ping, linger),
		Should("lingers", "stdio.exits", "Work begun by `server/discover` keeps the process alive for seconds after its input ends.",
			to("server/discover"), linger),
	}
}

// reframe sends each answer that has status 200 with a type and a body of its own making.
func reframe(contentType string, body func(*Answer, *Call) []byte) Action {
	return onResponse(func(a *Answer, _ *Call) bool { return a.Status == http.StatusOK },
		func(a *Answer, c *Call) { WithBody(contentType, string(body(a, c)))(a, c) })
}

// framedAs sends each message by a format with one %s.
func framedAs(contentType, format string) Action {
	return reframe(contentType, func(a *Answer, _ *Call) []byte { return frame(format, messages(a)) })
}

// responseAs sends the response alone.
func responseAs(contentType string, change func(string) string) Action {
	return reframe(contentType, func(a *Answer, _ *Call) []byte { return []byte(change(lastMessage(a))) })
}
