package jsonrpc

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"
)

// ask is a request to be made in a conversation.
type ask struct {
	probe         *engine.Probe
	step, subject string
	method        string
	params        object
	// id replaces the next number.
	id           any
	notification bool
	// body replaces the message, and verb replaces POST.
	body []byte
	verb string
	// header and meta override what the revision demands. An empty or nil value removes an entry.
	header map[string]string
	meta   object
	// malformed marks what a transport may refuse before it reads a message. Only its own check judges it.
	malformed bool
	// patience is how long to wait where silence is an answer.
	patience time.Duration
	cleanup  bool
	// requestState is what an input_required result asked to have back.
	requestState *string
	// tool is the definition of the tool that is called.
	tool object
}

// repeatable reports whether the request may share a connection, and so be sent twice.
// One that is malformed may not: a server that refuses it unread would spoil the connection for the next.
func (a ask) repeatable() bool {
	return a.probe.Effect == engine.Read && a.verb == "" && !a.malformed && !a.notification && a.method != methodInitialize
}

func (c *conversation) body(a ask) []byte {
	if a.body != nil || a.method == "" {
		return a.body
	}
	body := c.compose(a)
	if a.notification && c.run.stdio() {
		// Nothing answers a notification, so a request behind it shows when it has been read.
		body = slices.Concat(body, []byte("\n"), c.compose(ask{method: c.harmlessMethod()}))
	}
	return body
}

// harmlessMethod is one that every server of the revision has, and that has no effect.
func (c *conversation) harmlessMethod() string {
	if c.stateless() {
		return methodDiscover
	}
	return methodPing
}

func (c *conversation) compose(a ask) []byte {
	request := struct {
		JSONRPC string `json:"jsonrpc"`
		ID      any    `json:"id,omitempty"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
	}{"2.0", a.id, a.method, object{}}
	if a.id == nil && !a.notification {
		request.ID = c.lastID.Add(1)
	}
	meta := object{}
	if c.stateless() && !a.notification {
		meta = object{metaVersion: c.revision, metaCapabilities: object{}, metaClientInfo: clientInfo()}
	}
	maps.Copy(meta, a.meta)
	maps.DeleteFunc(meta, func(_ string, value any) bool { return value == nil })
	maps.Copy(request.Params, a.params)
	if a.requestState != nil {
		request.Params["requestState"] = *a.requestState
	}
	if len(meta) > 0 {
		request.Params["_meta"] = meta
	}
	return encode(request)
}

func clientInfo() object { return object{"name": "mcpconform", "version": "1"} }

func (c *conversation) header(a ask) http.Header {
	values := map[string]string{"Accept": "application/json, " + eventStream, headerSession: c.session}
	switch a.verb {
	case "":
		values["Content-Type"] = "application/json"
	case http.MethodGet:
		values["Accept"] = eventStream
	}
	if c.since(wire.V20250618) && a.method != methodInitialize {
		values[headerVersion] = string(c.revision)
	}
	if c.stateless() {
		values[headerMethod] = a.method
		values[headerName] = headerValue(cmp.Or(engine.Text(a.params, "name"), engine.Text(a.params, "uri")))
	}
	maps.Copy(values, a.header)
	header := http.Header{}
	for name, value := range values {
		if value != "" {
			header.Set(name, value)
		}
	}
	return header
}
