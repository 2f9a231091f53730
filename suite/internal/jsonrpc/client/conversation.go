package client

import (
	"slices"
	"sync"
	"sync/atomic"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// maxReplies bounds how many of the server's own requests are answered during one call.
const maxReplies = 10

// Conversation is a session, a server process, or a run of stateless requests, in one revision.
type Conversation struct {
	Server *Server
	// Asked is the revision that the client asked for, and Version the one in use.
	Asked, Version wire.Revision
	Credentials    engine.Credentials
	// Handlers answer the server's requests, by method. Set them before the opening, which declares their capabilities.
	Handlers map[string]Handler
	// Extensions are declared beside them, each with its settings.
	Extensions object

	// Opening is the initialize or server/discover that began it.
	Opening *Call
	// Initialized ended the handshake. In a stateless revision, UnknownVersion asked for one that does not exist.
	Initialized, UnknownVersion *Call
	// Judged is set when the conversation is in a revision that the server offers.
	Judged bool
	// Newest is set for the latest revision with a handshake and the latest without, where items are read and tools called.
	Newest       bool
	Capabilities object
	SessionID    string

	// name tells the conversation's exchanges from those of others.
	name   string
	lastID atomic.Int64
	pipe   pipe
	// broken is the exchange after which a stdio server cannot be read.
	broken *engine.Exchange
	ending *Call

	mu    sync.Mutex
	lists map[Kind]*Listing
	// extraSessions were opened by the server for requests that were meant to open none.
	extraSessions []string
}

// Handler answers one method of the server's.
type Handler struct {
	// Capability and Settings are what the client declares for it.
	Capability string
	Settings   object
	// Answer returns nil to decline.
	Answer func(params object) (result object)
}

// Revision implements engine.Revised.
func (c *Conversation) Revision() string { return string(c.Version) }

// Stateless reports whether there is no handshake.
func (c *Conversation) Stateless() bool { return c.Version.Stateless() }

// Calls is everything that was sent in the conversation.
func (c *Conversation) Calls() []*Call {
	return slices.DeleteFunc(c.Server.Calls(), func(made *Call) bool { return made.Conversation != c })
}

// Stdio reports whether the server runs as a command.
func (c *Conversation) Stdio() bool { return c.Server.Plan.Stdio }

// Shared reports whether all answers come on one channel: stdout, or the stream of HTTP+SSE. If not, the transport is Streamable HTTP.
func (c *Conversation) Shared() bool { return c.Stdio() || c.pipe.old != nil }

// Private reports whether what is set in the conversation ends with it.
func (c *Conversation) Private() bool { return !c.Stateless() && (c.Shared() || c.SessionID != "") }

// Declares reports whether the server has a capability.
func (c *Conversation) Declares(capability string) bool { return c.Capabilities[capability] != nil }

// Enables reports whether a feature of one of the server's capabilities is true.
func (c *Conversation) Enables(capability, feature string) bool {
	return ObjectAt(c.Capabilities, capability)[feature] == true
}

// HasExtensions reports whether the server declares any.
func (c *Conversation) HasExtensions() bool { return len(ObjectAt(c.Capabilities, "extensions")) > 0 }

// Agreed is the revision that the server answered initialize with.
func (c *Conversation) Agreed() wire.Revision {
	return wire.Revision(engine.Text(c.Opening.Result(), "protocolVersion"))
}

// ServedMethod is one that a stateless server has, for requests whose answer must not be "method not found".
func (c *Conversation) ServedMethod() string {
	if c.Opening.Result() == nil {
		return Tools.Method
	}
	return MethodDiscover
}

func (c *Conversation) ownCapabilities() object {
	declared := object{}
	if c.Extensions != nil {
		declared["extensions"] = c.Extensions
	}
	for _, handler := range c.Handlers {
		declared[handler.Capability] = handler.Settings
	}
	return declared
}

// responder answers the requests that the server makes during one call, over either transport.
type responder struct {
	*Conversation
	replied int
}

// reply is nil for a message that gets none.
func (r *responder) reply(m Message) []byte {
	if !m.IsRequest() || r.Stateless() || r.replied == maxReplies {
		return nil
	}
	r.replied++
	answer := object{"jsonrpc": "2.0", "id": m.Field("id")}
	switch handler, handled := r.Handlers[m.Method()]; {
	case handled:
		if result := handler.Answer(ObjectAt(m.Value, "params")); result != nil {
			answer["result"] = result
		} else {
			answer["error"] = object{"code": codeDeclined, "message": "The user declined"}
		}
	case m.Method() == MethodPing:
		answer["result"] = object{}
	default:
		answer["error"] = object{"code": CodeMethodNotFound, "message": "Method not found"}
	}
	return Encode(answer)
}
