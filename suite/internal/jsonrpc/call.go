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
	// void is set when the answer cannot be judged, through no fault of the server.
	void bool
}

// decodedStore keeps answers decoded while its budget lasts, and after that only the latest.
type decodedStore struct {
	mu       sync.Mutex
	kept     map[*engine.Exchange][]message
	size     int
	overflow *engine.Exchange
}

// messages is everything that the server sent.
func (c *call) messages() []message {
	store := &c.conv.run.decoded
	store.mu.Lock()
	defer store.mu.Unlock()
	messages, known := store.kept[c.Exchange]
	if known {
		return messages
	}
	if size := len(c.Body()); store.size+size <= decodedBudget {
		store.size += size
	} else {
		delete(store.kept, store.overflow)
		store.overflow = c.Exchange
	}
	switch body := c.Body(); {
	case c.conv.run.stdio():
		messages = decodeAll(lines(body))
	case c.MediaType() == eventStream:
		messages = decodeAll(eventData(body))
	case len(body) > 0:
		messages = decodeAll(slices.Values([][]byte{body}))
	}
	store.kept[c.Exchange] = messages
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
	return c.conv.judged && !c.ask.malformed && !c.void && !c.Refused()
}

// awaitsResponse reports whether the call was an ordinary request that should end in its response.
func (c *call) awaitsResponse() bool {
	return c.ordinary() && c.sent.isRequest() && !c.resumed && c.ask.step != stepListen
}
