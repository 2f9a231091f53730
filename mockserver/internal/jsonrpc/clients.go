package jsonrpc

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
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

// Clients holds the protocol sessions that handshakes have opened. The zero value has none.
type Clients struct {
	mu   sync.Mutex
	byID map[string]*client
	uses uint64
}

type client struct {
	owner    *API
	revision revisions.Revision
	life     context.Context
	end      context.CancelFunc

	calls    inFlight
	logLevel atomic.Value
	// uris has what the client has subscribed to as its keys, and listening is set while its GET is open.
	uris      sync.Map
	listening atomic.Bool

	// These are guarded by Clients.mu.
	requests int
	lastUse  uint64
	usedAt   time.Time
}

// admit opens a protocol session, and returns its id.
func (t *Clients) admit(owner *API, revision revisions.Revision) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.makeRoom(); err != nil {
		return "", err
	}
	if t.byID == nil {
		t.byID = map[string]*client{}
	}
	t.uses++
	life, end := context.WithCancel(owner.Session.Life)
	id := rand.Text()
	t.byID[id] = &client{owner: owner, revision: revision, life: life, end: end, lastUse: t.uses, usedAt: time.Now()}
	context.AfterFunc(life, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.byID, id)
	})
	return id, nil
}

// makeRoom ends the least recently used clients until one more fits. The caller holds t.mu.
// It spares those in mid-request, and those so new that they may be about to make one.
func (t *Clients) makeRoom() error {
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
			return failure(wire.InternalError, "%d sessions are in use: close a stream, or DELETE a session", maxClients).with(http.StatusServiceUnavailable)
		}
		t.byID[victim].end()
		delete(t.byID, victim)
	}
	return nil
}

// hold finds a living client of owner, and keeps it from going idle until it is released.
func (t *Clients) hold(owner *API, id string) *client {
	t.mu.Lock()
	defer t.mu.Unlock()
	held := t.byID[id]
	if held == nil || held.owner != owner || held.life.Err() != nil || held.requests == 0 && time.Since(held.usedAt) >= maxIdle {
		return nil
	}
	held.requests++
	return held
}

func (t *Clients) release(held *client) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.uses++
	held.requests--
	held.lastUse, held.usedAt = t.uses, time.Now()
}

// inFlight holds the way to cancel each of a client's calls, by its id.
type inFlight struct{ byID sync.Map }

func (f *inFlight) add(id json.RawMessage, cancel context.CancelFunc) (remove func()) {
	f.byID.Store(string(id), &cancel)
	return func() { f.byID.CompareAndDelete(string(id), &cancel) }
}

func (f *inFlight) cancel(id json.RawMessage) {
	if cancel, found := f.byID.Load(string(id)); found && id != nil {
		(*cancel.(*context.CancelFunc))()
	}
}
