package jsonrpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	httpwire "github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// Windows tools put byteOrderMark before the text, and RFC 8259 lets a reader ignore it.
const byteOrderMark = "\uFEFF"

// ServeHTTP picks the SDK handler for a request's era, and answers itself
// where the SDK would give plain text, the wrong code or the wrong id.
func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
		e.post(w, r)
	case r.Header.Get(wire.SessionHeader) == "":
		w.Header().Set("Allow", http.MethodPost)
		Refuse(w, http.StatusMethodNotAllowed, "outside a session, the Model Context Protocol is spoken by POST")
	case r.Method == http.MethodDelete:
		e.inSession(w, r, nil, func(c *client) {
			c.end()
			w.WriteHeader(http.StatusNoContent)
		})
	default:
		e.inSession(w, r, nil, func(*client) { e.delegate(e.handshake, w, r, &wire.Message{}) })
	}
}

func (e *endpoint) post(w http.ResponseWriter, r *http.Request) {
	body, err := httpwire.ReadBody(r)
	if err != nil {
		refusal := httpwire.Refusal(err)
		Refuse(w, refusal.Status, refusal.Message)
		return
	}
	body = bytes.TrimPrefix(body, []byte(byteOrderMark))
	// The SDK needs the real arguments to compare them with headers.
	if len(body) >= leastBypassed && (e.stdio || len(offerOf(e.session.View()).mirrored) == 0) {
		var done func()
		body, done = e.bypass.lift(body)
		defer done()
	}
	messages, batch, err := wire.Parse(body)
	switch _, misshapen := errors.AsType[*json.UnmarshalTypeError](err); {
	case !utf8.Valid(body):
		refuse(w, http.StatusBadRequest, nil, failure(wire.ParseError, "the message is not UTF-8"))
	case err != nil && !misshapen:
		refuse(w, http.StatusBadRequest, nil, failure(wire.ParseError, "the message is not JSON: %v", err))
	case batch:
		e.inSession(w, r, nil, func(c *client) { e.batch(w, r, c, messages) })
	default:
		// A member of the wrong type has been left empty, and is refused as such.
		e.message(w, r, &messages[0], body)
	}
}

func (e *endpoint) message(w http.ResponseWriter, r *http.Request, message *wire.Message, body []byte) {
	if id, err := checkEnvelope(message); err != nil {
		refuse(w, http.StatusBadRequest, id, err)
		return
	}
	routing := message.Routing()
	inSession := r.Header.Get(wire.SessionHeader) != ""
	forward := func(handler http.Handler, stateless bool) {
		if !answered(w, message, routing, stateless) {
			e.delegate(handler, w, withBody(r, message, body), message)
		}
	}
	switch {
	case routing.Meta.Revision != "", !inSession && wire.HeaderRevision(r).Stateless():
		if err := checkRevision(r, message, routing.Meta.Revision); err != nil {
			refuse(w, http.StatusBadRequest, message.ID, err)
			return
		}
		r = r.Clone(r.Context())
		// The SDK compares this header without decoding it.
		r.Header.Set(wire.NameHeader, wire.DecodeHeader(r.Header.Get(wire.NameHeader)))
		e.mirrorHeaders()
		forward(e.stateless, true)
	case !inSession && message.Method == "initialize":
		if !e.clients.makeRoom() {
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusServiceUnavailable, message.ID, failure(wire.InternalError, "%d sessions are in use: close a stream, or DELETE a session", maxClients))
			return
		}
		forward(e.handshake, false)
	case !inSession && message.Method == "ping" && e.stdio:
		forward(e.stateless, false)
	default:
		e.inSession(w, r, message.ID, func(*client) { forward(e.handshake, false) })
	}
}

// inSession calls serve if the request names a protocol session that is open.
func (e *endpoint) inSession(w http.ResponseWriter, r *http.Request, id json.RawMessage, serve func(*client)) {
	session, revision := r.Header.Get(wire.SessionHeader), r.Header.Get(wire.VersionHeader)
	if session == "" {
		advice := "send initialize first, and then its " + wire.SessionHeader + " header"
		if e.stdio {
			advice = "send initialize first"
		}
		refuse(w, http.StatusBadRequest, id, failure(wire.InvalidParams, "%s; or put %sprotocolVersion in params._meta", advice, wire.MetaPrefix))
		return
	}
	held, release := e.clients.hold(e, session)
	if held == nil {
		refuse(w, http.StatusNotFound, id, sessionEnded())
		return
	}
	defer release()
	if revision != "" && (wire.HeaderRevision(r).Stateless() || !slices.Contains(mcp.SupportedProtocolVersions(), revision)) {
		refuse(w, http.StatusBadRequest, id, failure(wire.InvalidRequest, "the session is at protocol version %s, not %.40q", held.revision, revision))
		return
	}
	serve(held)
}

func sessionEnded() *sdk.Error {
	return failure(wire.InvalidRequest, "the session has ended, or never began: send initialize again")
}

// answered deals with a message that is not for the SDK, and reports whether it did.
func answered(w http.ResponseWriter, message *wire.Message, routing wire.Routing, stateless bool) bool {
	if !message.IsCall() {
		// No other notification has an effect here, and the mock sends no request that a response could answer.
		wanted := !stateless && (message.Method == "notifications/initialized" || message.Method == "notifications/cancelled")
		if !wanted {
			w.WriteHeader(http.StatusAccepted)
		}
		return !wanted
	}
	err := checkCall(message, routing, stateless)
	switch {
	case err == nil:
		return false
	case !stateless:
		// After a handshake, 404 would mean that the session has ended.
		refuse(w, http.StatusOK, message.ID, err)
	case err.Code == wire.MethodNotFound:
		refuse(w, http.StatusNotFound, message.ID, err)
	default:
		refuse(w, http.StatusBadRequest, message.ID, err)
	}
	return true
}

// withBody gives the SDK the message to read, with params, as it wants them even where they are optional.
func withBody(r *http.Request, message *wire.Message, body []byte) *http.Request {
	if body == nil || !hasParams(message) {
		whole := *message
		if !hasParams(message) {
			whole.Params = json.RawMessage("{}")
		}
		body = encode(whole)
	}
	forwarded := *r
	forwarded.Body = io.NopCloser(bytes.NewReader(body))
	return &forwarded
}
