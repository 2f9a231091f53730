package faults

import "sync"

// Memory is what faults remember between the requests of one session.
// The zero value is empty and ready; it is safe for concurrent use.
type Memory struct {
	mu     sync.Mutex
	values map[string]any
}

// Load returns the value under key, or nil.
func (m *Memory) Load(key string) any {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[key]
}

// Swap stores value under key and returns what was there, or nil.
func (m *Memory) Swap(key string, value any) (old any) {
	return m.update(key, func(any) any { return value })
}

// Count counts the calls made with key: 1 for the first.
func (m *Memory) Count(key string) int {
	before, _ := m.update(key, func(old any) any {
		n, _ := old.(int)
		return n + 1
	}).(int)
	return before + 1
}

func (m *Memory) update(key string, change func(old any) any) (old any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[string]any{}
	}
	old = m.values[key]
	m.values[key] = change(old)
	return old
}
