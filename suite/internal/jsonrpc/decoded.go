package jsonrpc

import (
	"bytes"
	"slices"
	"sync"
)

// decodedBudget is how much memory a run spends on keeping answers decoded.
const decodedBudget = 32 << 20

// decodedStore keeps answers decoded while its budget lasts, and after that the latest.
type decodedStore struct {
	mu     sync.Mutex
	kept   map[*call][]message
	size   int
	latest *call
}

// messages is everything that the server sent. Do not keep it.
func (c *call) messages() []message {
	s := &c.conv.run.decoded
	s.mu.Lock()
	defer s.mu.Unlock()
	messages, known := s.kept[c]
	if known {
		return messages
	}
	delete(s.kept, s.latest)
	switch body := c.Body(); {
	case c.conv.run.stdio():
		messages = decodeAll(lines(body))
	case c.MediaType() == eventStream:
		messages = decodeAll(eventData(body))
	case len(body) > 0:
		messages = decodeAll(slices.Values([][]byte{body}))
	}
	size := len(c.Body())
	for _, m := range messages {
		size += m.overhead
	}
	if s.kept[c], s.latest = messages, c; s.size+size <= decodedBudget {
		s.size, s.latest = s.size+size, nil
	}
	return messages
}

// overheadOf estimates the memory that decoding adds to a text's own size.
func overheadOf(text []byte) int {
	const perObject, perValue = 340, 50
	return perObject*bytes.Count(text, []byte("{")) + perValue*bytes.Count(text, []byte(","))
}
