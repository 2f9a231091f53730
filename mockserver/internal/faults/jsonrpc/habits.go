package jsonrpc

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

var (
	cancellations = to("notifications/cancelled")
	internalError = plain(http.StatusInternalServerError, "Internal Server Error")
)

func bodyHas(text string) Condition {
	return func(c *Call) bool { return bytes.Contains(c.Body(), []byte(text)) }
}

func mistypedURI(c *Call) bool {
	return to("resources/read")(c) && jsonvalue.TypeOf(param(c, "uri")) != "string"
}

// habitFaults show only to a client that does what real ones do.
func habitFaults() []Fault {
	large := func(c *Call) bool { return len(c.Body()) > 64<<10 }
	longID := func(c *Call) bool { return len(message(c).ID) > 10 && message(c).ID[0] != '"' }
	return []Fault{
		Must("escapes-unread", "clients.json", "A request with a `\\u` escape is not understood.", AllOf(calls, bodyHas(`\u0070`)), respond(noSuchMethod)),
		Must("id-in-32-bits", "clients.ids", "An id past 32 bits comes back as 2147483647.", longID, onAny(with(Set("id", 1<<31-1)))),
		Should("small-buffer", "clients.large", "A request of over 64 KiB gets a parse error.", large, respond(refusal(wire.ParseError, "token too long"))),
		Must("strict-meta", "clients.meta", "A request with `traceparent` in its `_meta` is refused.",
			AllOf(calls, Not(lacks("_meta", "traceparent"))), respond(refusal(wire.InvalidParams, "Unrecognized key"))),
		Must("cancellation-answered", "clients.late-cancellation", "The cancellation of a finished request gets an error response.",
			cancellations, respond(refusal(wire.InvalidParams, "No such request"))),
		Should("mistyped-uri-read", "clients.mistyped", "A `uri` of any type is read, as an empty resource.", mistypedURI, respond(withResult(`{"contents":[]}`))),
		Legal("mistyped-internal-error", "A `uri` of the wrong type gets -32603.", mistypedURI, onError(withCode(wire.InternalError), wire.InvalidParams)),
	}
}

func httpHabitFaults() []Fault {
	chunked := func(c *Call) bool { return len(c.Request.TransferEncoding) > 0 }
	noMessage := func(c *Call) bool { return Method(http.MethodPost)(c) && string(c.Body()) == "null" }
	dead := func(c *Call) bool { return c.Counter("rpc-dead").Load() > 0 }
	charset := func(c *Call) bool { return strings.Contains(c.Request.Header.Get("Content-Type"), ";") }
	sharedID := func(c *Call) bool { return listTools(c) && string(message(c).ID) == "102" }
	return []Fault{
		Must("dies-on-cancellation", "clients.survives", "After a cancellation, every connection is dropped.", Always,
			Either(dead, func(http.ResponseWriter, *Call) { panic(http.ErrAbortHandler) }, OnlyIf(cancellations, First(func(c *Call) { c.Counter("rpc-dead").Add(1) })))),
		Must("pieces-decoded-apart", "clients.pieces", "Each piece of a request is decoded alone, so a character that is cut in two is lost.",
			chunked, First(func(c *Call) {
				c.SetBody(bytes.ReplaceAll(c.Body(), []byte("é"), bytes.Repeat([]byte(string(utf8.RuneError)), 2)))
			})),
		Legal("length-required", "A chunked request gets 411.", chunked, bare(http.StatusLengthRequired)),
		Legal("request-too-large", "A request of over 64 KiB gets 413.", func(c *Call) bool { return len(c.Body()) > 64<<10 }, bare(http.StatusRequestEntityTooLarge)),
		Must("charset-refused", "clients.headers", "A `Content-Type` with a charset gets 415.", charset, bare(http.StatusUnsupportedMediaType)),
		Legal("cancellation-400", "A cancellation gets 400 with no body.", cancellations, bare(http.StatusBadRequest)),
		Should("null-body-500", "clients.no-message", "The body `null` gets 500.", noMessage, internalError),
		Should("options-500", "clients.other-verbs", "OPTIONS and HEAD get 500.", Method(http.MethodOptions, http.MethodHead), internalError),
		Legal("head-501", "HEAD gets 501.", Method(http.MethodHead), bare(http.StatusNotImplemented)),
		Should("one-get-ever", "clients.come-back", "A session's second GET gets 400, though its first has ended.", AllOf(Method(http.MethodGet), inSession),
			Either(func(c *Call) bool { return c.Counter("rpc-gets "+c.Request.Header.Get(wire.SessionHeader)).Add(1) > 1 }, bare(http.StatusBadRequest), Forward)),
		Must("answers-crossed", "clients.two-at-once", "One of two requests with the same id gets the other client's result.",
			sharedID, respond(withResult(`{}`))),
		Must("replays-every-stream", "http.resumption", "A stream that is resumed replays the session's last response, whichever stream that was on.",
			handshake, Either(HasHeader("Last-Event-Id"), replayLast, OnlyIf(calls, numbered))),
		Legal("replays-nothing", "Events have ids, and a stream that is resumed is empty.",
			handshake, Either(HasHeader("Last-Event-Id"), Reply(WithBody(wire.EventStream, ": resumed\n\n")), OnlyIf(calls, numbered))),
		Must("response-broadcast", "http.one-stream", "A GET that is opened once tools have been called carries a response too.", handshake,
			Either(func(c *Call) bool { return Method(http.MethodGet)(c) && c.Counter("rpc-called").Swap(0) > 0 },
				Reply(WithBody(wire.EventStream, `data: {"jsonrpc":"2.0","id":1,"result":{"content":[]}}`+"\n\n")),
				OnlyIf(func(c *Call) bool {
					return callTool(c) && jsonvalue.TypeOf(param(c, "arguments", "expression")) == "object"
				},
					First(func(c *Call) { c.Counter("rpc-called").Add(1) })))),
	}
}

// numbered sends each answer as a stream whose response has an event id, and remembers the last.
var numbered = reframe(wire.EventStream, func(a *Answer, c *Call) []byte {
	all := messages(a)
	last := append([]byte("id: "+string(Encode(c.Counter("rpc-events").Add(1)))+"\n"), frame("data: %s\n\n", all[len(all)-1:])...)
	c.Memory.Store("rpc-last-event", json.RawMessage(last))
	return append(frame("data: %s\n\n", all[:len(all)-1]), last...)
})

func replayLast(w http.ResponseWriter, c *Call) {
	last, _ := c.Memory.Load("rpc-last-event")
	Reply(WithBody(wire.EventStream, string(As[json.RawMessage](last))))(w, c)
}
