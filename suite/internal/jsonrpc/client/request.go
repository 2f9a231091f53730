package client

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// The protocol's names that the client itself uses.
const (
	MethodInitialize   = "initialize"
	MethodInitialized  = "notifications/initialized"
	MethodPing         = "ping"
	MethodDiscover     = "server/discover"
	MethodListen       = "subscriptions/listen"
	MethodAcknowledged = "notifications/subscriptions/acknowledged"
	MethodCallTool     = "tools/call"
	MethodGetPrompt    = "prompts/get"
	MethodReadResource = "resources/read"

	HeaderSession   = "Mcp-Session-Id"
	HeaderVersion   = "Mcp-Protocol-Version"
	HeaderMethod    = "Mcp-Method"
	HeaderName      = "Mcp-Name"
	HeaderLastEvent = "Last-Event-Id"

	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"

	EventStream = "text/event-stream"

	encodedPrefix, encodedSuffix = "=?base64?", "?="
)

// Request is something to send in a conversation.
type Request struct {
	// Step and Subject tell it from the probe's other requests, in a report and in a replay.
	Step, Subject string
	Method        string
	Params        object
	// ID replaces the next number.
	ID           any
	Notification bool
	// Body replaces the message, and Verb replaces POST.
	Body []byte
	Verb string
	// Cuts, Alone and Settled are as in engine.Request.
	Settled func(*engine.Exchange) bool
	Cuts    []int
	Alone   bool
	// Batch is how many requests Body holds as a batch.
	Batch int
	// Header and Meta override what the revision demands. An empty or nil value removes an entry.
	Header map[string]string
	Meta   object
	// LowerCase writes the names of headers as Node.js does.
	LowerCase bool
	// Malformed marks what a transport may refuse before it reads a message. Only its own check judges it.
	Malformed bool
	// Unusual marks what is legal, but not plain. Only its own check judges it.
	Unusual bool
	// OutsideSession marks a request to which a 404 does not mean that the session was lost.
	OutsideSession bool
	// Patience is how long to wait where silence is an answer.
	Patience time.Duration

	cleanup bool
	// until ends a stream that stays open beside other requests, and opened is told when its headers arrive.
	until  <-chan struct{}
	opened func()
	// input is what an input_required result asked for, and asked to have back.
	input object
}

// repeatable reports whether a read may share a connection, and so be sent twice.
// One that is malformed may not: a server that refuses it unread would break the connection for the next.
func (r Request) repeatable() bool {
	return r.Verb == "" && !r.Malformed && !r.Unusual && !r.Notification && r.Method != MethodInitialize
}

func (c *Conversation) body(r Request) []byte {
	if r.Body != nil || r.Method == "" {
		return r.Body
	}
	body := c.Compose(r)
	if r.Notification && c.Shared() {
		// Nothing answers a notification, so a request behind it shows when it has been read.
		body = slices.Concat(body, []byte("\n"), c.Compose(Request{Method: c.HarmlessMethod()}))
	}
	return body
}

// HarmlessMethod is one that every server of the revision has, and that has no effect.
func (c *Conversation) HarmlessMethod() string {
	if c.Stateless() {
		return MethodDiscover
	}
	return MethodPing
}

// Compose writes a request as one message.
func (c *Conversation) Compose(r Request) []byte {
	message := struct {
		JSONRPC string `json:"jsonrpc"`
		ID      any    `json:"id,omitempty"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
	}{"2.0", r.ID, r.Method, object{}}
	if r.ID == nil && !r.Notification {
		message.ID = c.lastID.Add(1)
	}
	meta := object{}
	if c.Stateless() && !r.Notification {
		meta = object{MetaVersion: c.Version, MetaCapabilities: c.ownCapabilities(), MetaClientInfo: c.clientInfo()}
	}
	maps.Copy(meta, r.Meta)
	maps.DeleteFunc(meta, func(_ string, value any) bool { return value == nil })
	maps.Copy(message.Params, r.Params)
	maps.Copy(message.Params, r.input)
	if len(meta) > 0 {
		message.Params["_meta"] = meta
	}
	return Encode(message)
}

// clientInfo has the optional members too where the client is a capable one.
func (c *Conversation) clientInfo() object {
	info := object{"name": "mcpconform", "version": "1"}
	if c.Handlers != nil {
		info["title"], info["description"] = "mcpconform", "Checks servers for conformance."
	}
	return info
}

func (c *Conversation) header(r Request) http.Header {
	values := map[string]string{"Accept": "application/json, " + EventStream, HeaderSession: c.SessionID}
	switch r.Verb {
	case "":
		values["Content-Type"] = "application/json"
	case http.MethodGet:
		values["Accept"] = EventStream
	}
	if c.Version.VersionHeader() && r.Method != MethodInitialize {
		values[HeaderVersion] = string(c.Version)
	}
	if c.Stateless() {
		values[HeaderMethod] = r.Method
		values[HeaderName] = HeaderValue(cmp.Or(engine.Text(r.Params, "name"), engine.Text(r.Params, "uri")))
	}
	maps.Copy(values, r.Header)
	header := http.Header{}
	for name, value := range values {
		if value != "" && r.LowerCase {
			header[strings.ToLower(name)] = []string{value}
		} else if value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// HeaderValue mirrors a value from the body, in base64 unless it is plain ASCII.
func HeaderValue(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) || value != strings.TrimSpace(value) ||
		strings.HasPrefix(value, encodedPrefix) && strings.HasSuffix(value, encodedSuffix) {
		return EncodedValue(value)
	}
	return value
}

// EncodedValue is a header's value in base64.
func EncodedValue(value string) string {
	return encodedPrefix + base64.StdEncoding.EncodeToString([]byte(value)) + encodedSuffix
}
