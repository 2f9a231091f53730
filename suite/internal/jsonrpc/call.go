package jsonrpc

import (
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const eventStream = "text/event-stream"

// call is one exchange of a conversation.
type call struct {
	*engine.Exchange
	ask  ask
	conv *conversation
	// sent is the last message of the request as it was recorded, so a replay sees the same ids.
	sent message
	// resumed is set when the answer went on in a later call.
	resumed bool
	// retried is set when the answer asked for the request to be made again, and it was.
	retried bool
	// void is set when the answer cannot be judged, through no fault of the server.
	void bool
}

// last reports whether the call holds the answer to its request.
func (c *call) last() bool { return !c.resumed && !c.retried }

func (c *call) responses() []message {
	return slices.DeleteFunc(slices.Clone(c.messages()), func(m message) bool { return !m.isResponse() })
}

// response is the one with the request's id, or failing that the last. It has no value when there is none.
func (c *call) response() message {
	var last message
	for _, m := range c.messages() {
		if m.isResponse() {
			if last = m; m.id() == c.sent.id() {
				break
			}
		}
	}
	return last
}

// result is the response's result, or nil when it has none. A long list has only its first item there: see entries.
func (c *call) result() object { return c.response().result() }

// notifications are those of one method that arrived during the call.
func (c *call) notifications(method string) []message {
	return slices.DeleteFunc(slices.Clone(c.messages()), func(m message) bool { return m.method() != method })
}

// ordinary reports whether the call was a well-formed message in a revision that the server offers.
func (c *call) ordinary() bool {
	return c.conv.judged && !c.ask.malformed && !c.void && !c.Refused()
}

// awaitsResponse reports whether the call was an ordinary request that should end in its response.
func (c *call) awaitsResponse() bool {
	return c.ordinary() && c.sent.isRequest() && !c.resumed && c.ask.step != stepListen
}
