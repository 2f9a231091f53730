package checks

import (
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

type (
	call         = client.Call
	conversation = client.Conversation
	request      = client.Request
	object       = map[string]any
)

// The probes that all others start from.
var (
	target = engine.Root(client.Connect, func(s *engine.Step, chosen plan.Plan, use func(*client.Server)) error {
		server := &client.Server{Plan: chosen}
		use(server)
		return server.Conclude(s)
	})
	conversations = target.Scope(client.Connect, engine.Read, func(s *engine.Step, server *client.Server, use func(*conversation)) {
		server.Converse(s, use)
	}).In(phaseConversations)

	stateless  = conversations.Where((*conversation).Stateless, "the server offers no stateless revision")
	handshakes = conversations.Where(func(c *conversation) bool { return !c.Stateless() }, "the server offers no revision with a handshake")

	// pings and a stateless conversation's opening are the plainest requests that there are.
	pings = ask(handshakes, "messages", func(*conversation) request { return request{Step: "ping", Method: client.MethodPing} })
	// unusualIDs are the legal ones that a server is most likely to get wrong.
	unusualIDs = send(conversations, "messages", engine.Read, func(c *client.Client) []*call {
		return c.SendAll(request{Step: "string id", Method: c.HarmlessMethod(), ID: "mcpconform-1"}, request{Step: "id zero", Method: c.HarmlessMethod(), ID: 0})
	})
	everyCall = target.Everything().Select(func(_ *engine.Step, server *client.Server) []*call { return server.Calls() })
)

// send is a probe that makes any requests in each of some conversations.
func send[T any](in engine.Probe[*conversation], name string, effect engine.Effect, do func(*client.Client) []T) engine.Probe[T] {
	return in.Probes(name, effect, func(s *engine.Step, c *conversation) []T { return do(c.For(s)) })
}

// ask is a probe that makes one request, with no effect, in each of some conversations.
func ask(in engine.Probe[*conversation], name string, compose func(*conversation) request) engine.Probe[*call] {
	return in.Probe(name, engine.Read, func(s *engine.Step, c *conversation) *call { return c.For(s).Send(compose(c)) })
}

func overHTTP(in engine.Probe[*conversation]) engine.Probe[*conversation] {
	return in.Where(func(c *conversation) bool { return !c.Shared() }, "the server is not reached over Streamable HTTP")
}

func overStdio(in engine.Probe[*conversation]) engine.Probe[*conversation] {
	return in.Where((*conversation).Stdio, "the server is not reached over stdio")
}

// statelessOnly keeps the conversations of a server that no client with a handshake can use.
func statelessOnly(in engine.Probe[*conversation]) engine.Probe[*conversation] {
	return in.Where(func(c *conversation) bool { return c.Server.Handshake == nil }, "the server offers a revision with a handshake too")
}

// byCapability is for checks that go by what the server declares. An opening that leaves that unknown blocks them.
func byCapability(in engine.Probe[*conversation]) engine.Probe[*conversation] {
	return in.Select(func(s *engine.Step, c *conversation) []*conversation {
		if c.Capabilities == nil && s.Corrected(2) {
			s.BlockedBy(c.Opening)
		}
		return one(c)
	})
}

// ordinary keeps the well-formed calls that got a whole answer, and passes over the others.
func ordinary(calls engine.Probe[*call]) engine.Probe[*call] {
	return calls.Refusals().Select(func(s *engine.Step, c *call) []*call {
		// The first edition did not say that a check with nothing left to judge was blocked.
		return when(c.Ordinary() && c.Whole() && (c.Usable() || s.Corrected(2)), c)
	})
}

// onTheWire is every ordinary call of the run, for a rule that holds whichever probe gave the occasion.
func onTheWire() engine.Probe[*call] { return ordinary(everyCall).Beside(unusualIDs) }

// onTheNewerWire is onTheWire for a rule of the later revisions, in which little is asked without the capabilities.
func onTheNewerWire() engine.Probe[*call] { return onTheWire().Beside(byCapability(stateless)) }

func one[T any](value T) []T { return []T{value} }

func when[T any](condition bool, value T) []T {
	if !condition {
		return nil
	}
	return one(value)
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(value T) bool { return !wanted(value) })
}
