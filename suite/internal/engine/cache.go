package engine

import (
	"bytes"
	"sync"
)

// cacheBudget is how much memory a run spends on keeping answers decoded.
const cacheBudget = 32 << 20

// cache keeps answers decoded while its budget lasts, and after that the latest.
type cache struct {
	mu     sync.Mutex
	kept   map[cacheKey]any
	size   int
	latest cacheKey
}

// cacheKey tells an exchange's decoded forms apart by their types.
type cacheKey struct {
	exchange *Exchange
	form     any
}

// Decoded is an exchange's answer as decode reads it, from the run's cache where it can. decode also
// gives the memory that its result takes beside the body. Do not keep a large result.
func (x *Exchange) Decoded[T any](decode func() (decoded T, size int)) T {
	c, key := x.cache, cacheKey{x, (*T)(nil)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if decoded, known := c.kept[key]; known {
		return decoded.(T)
	}
	delete(c.kept, c.latest)
	decoded, size := decode()
	if c.kept[key], c.latest = decoded, key; c.size+size+len(x.Body()) <= cacheBudget {
		c.size, c.latest = c.size+size+len(x.Body()), cacheKey{}
	}
	return decoded
}

// Remembered is the small result of costly work on an answer's body. The work is done once
// for each key, also when the same body is judged again in a replay that follows the run.
func (x *Exchange) Remembered[T any](key any, work func() T) T {
	result, known := x.memo.Load(key)
	if !known {
		result, _ = x.memo.LoadOrStore(key, work())
	}
	return result.(T)
}

// DecodedSize estimates the memory that decoding adds to a JSON text's own size.
func DecodedSize(text []byte) int {
	const perObject, perValue = 340, 50
	return perObject*bytes.Count(text, []byte("{")) + perValue*bytes.Count(text, []byte(","))
}
