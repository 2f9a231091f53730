package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

// The headers of the Streamable HTTP transport.
const (
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
	MethodHeader  = "Mcp-Method"
	NameHeader    = "Mcp-Name"
)

// Error codes.
const (
	ParseError         = -32700
	InvalidRequest     = -32600
	MethodNotFound     = -32601
	InvalidParams      = -32602
	InternalError      = -32603
	ResourceNotFound   = -32002 // before the stateless revisions
	HeaderMismatch     = -32020
	UnsupportedVersion = -32022
)

const (
	// MetaPrefix begins the protocol's own keys in _meta.
	MetaPrefix = "io.modelcontextprotocol/"
	// Listen is the one method whose answer is a stream without end.
	Listen = "subscriptions/listen"
	// EventStream is the media type of a streamed answer.
	EventStream = "text/event-stream"
	// StdioProto is the Proto of a request made from a line of standard input.
	// No request from the network can have it.
	StdioProto = "STDIO"
)

// StatusOf is the HTTP status of an error. After a handshake it is always 200, as 404 would mean that the session has ended.
func StatusOf(code int, stateless bool) int {
	switch {
	case !stateless || code == InternalError:
		return http.StatusOK
	case code == MethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

// OverStdio reports whether r was made from a line of standard input.
func OverStdio(r *http.Request) bool { return r.Proto == StdioProto }

// HeaderRevision is the revision that r states in its VersionHeader.
func HeaderRevision(r *http.Request) revisions.Revision {
	return revisions.Revision(r.Header.Get(VersionHeader))
}

// PublicURL is the URL by which the client reached the server, base path and session included.
func PublicURL(r *http.Request) *url.URL {
	endpoint := &url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path}
	if r.TLS != nil {
		endpoint.Scheme = "https"
	}
	if sent, err := url.ParseRequestURI(r.RequestURI); err == nil {
		endpoint.Path = sent.Path
	}
	return endpoint
}

// Message is as much of a request, a notification or a response as is needed to route it.
type Message struct {
	Version       string `json:"jsonrpc"`
	Method        string
	ID            json.RawMessage
	Result, Error json.RawMessage
	Params        struct {
		Name, URI string
		RequestID json.RawMessage
		Meta      struct {
			// Revision is set only by stateless clients.
			Revision string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
}

// ParseMessage reads one message. It is empty for a batch and for what is not JSON.
func ParseMessage(body []byte) *Message {
	var message Message
	_ = json.Unmarshal(body, &message) // A member of the wrong type counts as absent: refusing it is the job of the server.
	return &message
}

// IsCall reports whether the message wants an answer.
func (m *Message) IsCall() bool { return m.Method != "" && m.ID != nil }

// Subject is the tool, prompt or resource that the message is about, which NameHeader mirrors.
func (m *Message) Subject() string {
	if m.Method == "resources/read" {
		return m.Params.URI
	}
	return m.Params.Name
}

// EventData returns the message on a line of an event stream, or nil if the line holds none.
func EventData(line []byte) []byte {
	if data, found := bytes.CutPrefix(line, []byte("data: ")); found {
		return bytes.TrimSpace(data)
	}
	return nil
}

const encodedPrefix, encodedSuffix = "=?base64?", "?="

// EncodeHeader spells any text as a header's value.
func EncodeHeader(text string) string {
	return encodedPrefix + base64.StdEncoding.EncodeToString([]byte(text)) + encodedSuffix
}

// DecodeHeader undoes EncodeHeader. Any other value stands for itself.
func DecodeHeader(value string) string {
	inner, opened := strings.CutPrefix(value, encodedPrefix)
	inner, closed := strings.CutSuffix(inner, encodedSuffix)
	text, err := base64.StdEncoding.DecodeString(inner)
	if !opened || !closed || err != nil {
		return value
	}
	return string(text)
}
