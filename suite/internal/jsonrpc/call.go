package jsonrpc

import (
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	eventStream = "text/event-stream"
	// decodedBudget is how many bytes of answers a run keeps decoded, which takes ten times the memory.
	decodedBudget = 4 << 20
)

// call is one exchange of a conversation.
type call struct {
	*engine.Exchange
	ask  ask
	conv *conversation
	// sent is the last message of the request as it was recorded, so a replay sees the same ids.
	sent message
	// resumed is set when the answer went on in a later call.
	resumed bool
	// lapsed is set when the server had ended the session, which it may do at any time.
	lapsed bool

	mu      sync.Mutex
	decoded []message
}

// messages is everything that the server sent.
func (c *call) messages() []message {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.decoded != nil {
		return c.decoded
	}
	var messages []message
	switch body := c.Body(); {
	case c.conv.run.stdio():
		messages = decodeAll(lines(body))
	case c.MediaType() == eventStream:
		messages = decodeAll(eventData(body))
	case len(body) > 0:
		messages = decodeAll(slices.Values([][]byte{body}))
	}
	if size := int64(len(c.Body())); c.conv.run.decodedBytes.Add(size) <= decodedBudget {
		c.decoded = messages
	} else {
		c.conv.run.decodedBytes.Add(-size)
	}
	return messages
}

func (c *call) responses() []message {
	return slices.DeleteFunc(slices.Clone(c.messages()), func(m message) bool { return !m.isResponse() })
}

// response is the one with the request's id, or failing that the last. It has no value when there is none.
func (c *call) response() message {
	var last message
	for _, last = range c.responses() {
		if last.id() == c.sent.id() {
			break
		}
	}
	return last
}

// result is the response's result, or nil when it has none.
func (c *call) result() object {
	response := c.response()
	if response.failed() {
		return nil
	}
	return objectAt(response.value, "result")
}

// notifications are those of one method that arrived during the call.
func (c *call) notifications(method string) []message {
	return slices.DeleteFunc(slices.Clone(c.messages()), func(m message) bool { return m.method() != method })
}

// ordinary reports whether the call was a well-formed message in a revision that the server offers.
func (c *call) ordinary() bool {
	return c.conv.judged && !c.ask.malformed && !c.lapsed && !c.Refused()
}

// awaitsResponse reports whether the call was an ordinary request that should end in its response.
func (c *call) awaitsResponse() bool {
	return c.ordinary() && c.sent.isRequest() && !c.resumed && c.ask.step != stepListen
}
