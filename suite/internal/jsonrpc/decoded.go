package jsonrpc

import (
	"maps"
	"slices"
	"sync"
)

const (
	// decodedBudget is how many bytes of answers a run keeps decoded, which takes ten times the memory.
	decodedBudget = 2 << 20
	// The outline of an answer over smallAnswer has the first few items of each array in its result.
	smallAnswer, outlineItems = 64 << 10, 3
)

// decodedStore keeps answers decoded while its budget lasts, and after that the latest.
// It also keeps the outlines of large answers, which are all that most checks read.
type decodedStore struct {
	mu              sync.Mutex
	whole, outlines map[*call][]message
	size            int
	latest          *call
}

// messages is everything that the server sent, though the arrays in a large result may be cut short.
func (c *call) messages() []message {
	store := &c.conv.run.decoded
	store.mu.Lock()
	defer store.mu.Unlock()
	if len(c.Body()) <= smallAnswer {
		return store.decode(c)
	}
	outline, tried := store.outlines[c]
	if !tried {
		outline = outlineOf(store.decode(c))
		store.outlines[c] = outline
	}
	if outline == nil {
		return store.decode(c)
	}
	return outline
}

func (c *call) wholeMessages() []message {
	store := &c.conv.run.decoded
	store.mu.Lock()
	defer store.mu.Unlock()
	return store.decode(c)
}

func (s *decodedStore) decode(c *call) []message {
	messages, known := s.whole[c]
	if known {
		return messages
	}
	if size := len(c.Body()); s.size+size <= decodedBudget {
		s.size += size
	} else {
		delete(s.whole, s.latest)
		s.latest = c
	}
	switch body := c.Body(); {
	case c.conv.run.stdio():
		messages = decodeAll(lines(body))
	case c.MediaType() == eventStream:
		messages = decodeAll(eventData(body))
	case len(body) > 0:
		messages = decodeAll(slices.Values([][]byte{body}))
	}
	s.whole[c] = messages
	return messages
}

// outlineOf returns nil when the bulk lies elsewhere than in the arrays of a result.
func outlineOf(messages []message) []message {
	outline, size := slices.Clone(messages), 0
	for i, m := range outline {
		if result := maps.Clone(m.result()); result != nil {
			for name := range result {
				if items := listAt(result, name); len(items) > outlineItems {
					result[name] = slices.Clone(items[:outlineItems])
				}
			}
			members := maps.Clone(objectAt(m.value))
			members["result"], outline[i].value = result, members
		}
		if size += len(encode(outline[i].value)) + len(m.text); size > smallAnswer {
			return nil
		}
	}
	return outline
}
