// Package jsonrpc serves the JSON-RPC Model Context Protocol from the same sessions as the REST protocol.
//
// Each message is decoded once, and answered from the session's current view on the goroutine of its request.
package jsonrpc

import (
	"encoding/json"
	"net/http"
	"sync"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

const maxBatch = 1000

// API is the JSON-RPC face of a session of the mock.
type API struct {
	Session *core.Session
	// Clients is shared by all the sessions of a mock.
	Clients *Clients

	mu sync.Mutex
	// watched holds every URI that a client has subscribed to.
	watched map[string]bool
}

// ServeHTTP answers a request to /mcp.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{API: a, w: w, r: r}
	var err error
	switch {
	case r.Method == http.MethodPost:
		err = c.post()
	case r.Header.Get(wire.SessionHeader) == "":
		w.Header().Set("Allow", http.MethodPost)
		err = refusal(http.StatusMethodNotAllowed, "outside a session, the Model Context Protocol is spoken by POST")
	case r.Method == http.MethodGet:
		err = c.inSession(c.openStream)
	case r.Method == http.MethodDelete:
		err = c.inSession(c.endSession)
	default:
		w.Header().Set("Allow", "GET, POST, DELETE")
		err = refusal(http.StatusMethodNotAllowed, "%.20s is not served here", r.Method)
	}
	c.fail(err)
}

func (c *call) post() error {
	body, err := wire.ReadBody(c.r)
	if err != nil {
		return refusal(wire.Refusal(err).Status, "%v", err)
	}
	document, err := schemas.Decode(body)
	if err != nil {
		if !utf8.Valid(body) || !json.Valid(body) {
			return failure(wire.ParseError, "the message is not JSON: %v", err).with(http.StatusBadRequest)
		}
		c.id = wire.ParseMessage(body).ID
		return refusal(http.StatusBadRequest, "the message cannot be read: %v", err)
	}
	if messages, isBatch := document.Value.([]any); isBatch {
		return c.inSession(func() error { return c.batch(messages) })
	}
	return c.receive(jsonvalue.Object(document.Value))
}

// batch answers each message for itself, and leaves out the notifications that they cause.
func (c *call) batch(messages []any) error {
	switch {
	// The first revision does not mention batches, and JSON-RPC has them.
	case !c.revision.Batches() && c.revision != revisions.V20241105:
		return refusal(http.StatusBadRequest, "protocol version %s has no batches", c.revision)
	case len(messages) == 0 || len(messages) > maxBatch:
		return refusal(http.StatusBadRequest, "a batch must have 1 to %d messages", maxBatch)
	}
	separator := "["
	for i := 0; i < len(messages) && c.r.Context().Err() == nil; i++ {
		var response []byte
		unframe(func(w http.ResponseWriter) {
			one := &call{API: c.API, w: w, r: c.r}
			one.fail(one.receive(jsonvalue.Object(messages[i])))
		}, func(_ int, message []byte) { response = message })
		if response != nil {
			c.w.Header().Set("Content-Type", "application/json")
			c.w.Write([]byte(separator))
			c.w.Write(response)
			separator = ","
		}
	}
	if separator == "[" {
		c.w.WriteHeader(http.StatusAccepted)
	} else {
		c.w.Write([]byte("]"))
	}
	return nil
}

// receive serves one message, by itself or in its protocol session.
func (c *call) receive(message object) error {
	if err := c.readEnvelope(message); err != nil {
		return err
	}
	stated, header := text(c.meta[wire.MetaPrefix+"protocolVersion"]), wire.HeaderRevision(c.r)
	sessionless := c.r.Header.Get(wire.SessionHeader) == ""
	switch {
	case stated != "", sessionless && header.Stateless():
		c.stateless, c.revision = true, revisions.Revision(stated)
		return c.dispatch()
	case sessionless && c.method == "initialize" && header != "" && !header.Known():
		return refusal(http.StatusBadRequest, "unsupported protocol version %.40q in the %s header", header, wire.VersionHeader)
	case sessionless && (c.method == "initialize" || c.method == "ping" && wire.OverStdio(c.r)):
		return c.dispatch()
	}
	return c.inSession(c.dispatch)
}

// inSession calls serve if the request names a protocol session that is open.
func (c *call) inSession(serve func() error) error {
	id := c.r.Header.Get(wire.SessionHeader)
	if id == "" {
		advice := "send initialize first, and then its " + wire.SessionHeader + " header"
		if wire.OverStdio(c.r) {
			advice = "send initialize first"
		}
		return invalid("%s; or put %sprotocolVersion in params._meta", advice, wire.MetaPrefix).with(http.StatusBadRequest)
	}
	if c.client = c.Clients.hold(c.API, id); c.client == nil {
		return refusal(http.StatusNotFound, "the session has ended, or never began: send initialize again")
	}
	defer c.Clients.release(c.client)
	c.revision = c.client.revision
	if header := wire.HeaderRevision(c.r); header != "" && (header.Stateless() || !header.Known()) {
		return refusal(http.StatusBadRequest, "the session is at protocol version %s, not %.40q", c.revision, header)
	}
	return serve()
}

func (c *call) endSession() error {
	c.client.end()
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
