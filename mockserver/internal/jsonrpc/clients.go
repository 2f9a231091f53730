package jsonrpc

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

const (
	// maxClients bounds the protocol sessions of a whole mock.
	maxClients = 1000
	// With fewer than fewIdle sessions idle, even the least recently used may be new, so recentUse protects it.
	fewIdle, recentUse = maxClients / 10, time.Minute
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
	revision revisions.Revision
	life     context.Context
	end      context.CancelFunc

	// These are guarded by clients.mu.
	idle     *time.Timer
	requests int
	lastUse  uint64
	usedAt   time.Time
}

func (t *clients) admit(owner *endpoint, session *mcp.ServerSession, revision revisions.Revision) {
	life, end := context.WithCancel(owner.life)
	admitted := &client{owner: owner, revision: revision, life: life, end: end, usedAt: time.Now(), idle: time.AfterFunc(maxIdle, end)}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID == nil {
		t.byID = map[string]*client{}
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

// makeRoom ends the least recently used clients until one more fits, and reports whether it does.
// It spares those in mid-request, and those so new that they may be about to make one.
func (t *clients) makeRoom() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.byID) >= maxClients {
		victim, idle := "", 0
		for id, c := range t.byID {
			if c.requests > 0 {
				continue
			}
			if idle++; idle == 1 || c.lastUse < t.byID[victim].lastUse {
				victim = id
			}
		}
		if idle == 0 || idle < fewIdle && time.Since(t.byID[victim].usedAt) < recentUse {
			return false
		}
		t.byID[victim].end()
		delete(t.byID, victim)
	}
	return true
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
		held.lastUse, held.usedAt = t.uses, time.Now()
		if held.requests--; held.requests == 0 && held.life.Err() == nil {
			held.idle.Reset(maxIdle)
		}
	}
}
