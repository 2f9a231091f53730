package jsonrpc

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxClients bounds the protocol sessions of a whole mock. One more ends the least recently used.
	maxClients = 1000
	// maxIdle ends a protocol session that has had no request or open stream for so long.
	maxIdle = 30 * time.Minute
)

// clients holds the protocol sessions that handshakes have opened. The SDK
// bounds neither their number nor, while only a GET is open, their idle time rightly.
type clients struct {
	mu   sync.Mutex
	byID map[string]*client
	uses uint64
}

type client struct {
	owner    *endpoint
	revision string
	life     context.Context
	end      context.CancelFunc

	// These are guarded by clients.mu.
	idle     *time.Timer
	requests int
	lastUse  uint64
}

func (t *clients) admit(owner *endpoint, session *mcp.ServerSession, revision string) {
	life, end := context.WithCancel(owner.life)
	admitted := &client{owner: owner, revision: revision, life: life, end: end, idle: time.AfterFunc(maxIdle, end)}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID == nil {
		t.byID = map[string]*client{}
	}
	if len(t.byID) >= maxClients {
		t.evict()
	}
	t.uses++
	admitted.lastUse, t.byID[session.ID()] = t.uses, admitted
	context.AfterFunc(life, func() {
		t.mu.Lock()
		admitted.idle.Stop()
		delete(t.byID, session.ID())
		t.mu.Unlock()
		_ = session.Close()
	})
}

// evict ends the least recently used client, sparing those in mid-request while there are others.
func (t *clients) evict() {
	var victim string
	for id, c := range t.byID {
		other := t.byID[victim]
		if other == nil || c.requests == 0 && other.requests > 0 || (c.requests == 0) == (other.requests == 0) && c.lastUse < other.lastUse {
			victim = id
		}
	}
	t.byID[victim].end()
	delete(t.byID, victim)
}

// hold finds a living client of owner, and keeps it from going idle until release is called.
func (t *clients) hold(owner *endpoint, id string) (held *client, release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	held = t.byID[id]
	if held == nil || held.owner != owner || held.life.Err() != nil {
		return nil, nil
	}
	held.idle.Stop()
	held.requests++
	return held, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.uses++
		held.lastUse = t.uses
		if held.requests--; held.requests == 0 && held.life.Err() == nil {
			held.idle.Reset(maxIdle)
		}
	}
}
