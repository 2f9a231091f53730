package core

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// Service is what all sessions share. Set its fields and its catalog before the first session starts.
type Service struct {
	// Seed, unless it is 0, wins over the configuration file's.
	Seed    uint64
	Timing  config.Timing
	Instant bool

	catalog  atomic.Pointer[Catalog]
	painting atomic.Int64
	// painters has a slot for each picture being painted.
	painters     chan struct{}
	paintersOnce sync.Once
}

// SetCatalog makes every session serve c from its next request on.
func (s *Service) SetCatalog(c *Catalog) { s.catalog.Store(c) }

// Session is one whole server's state. It is safe for concurrent use.
type Session struct {
	// Life lasts until End, which comes when the session is reset or removed, or the server stops.
	Life context.Context
	End  context.CancelFunc

	service  *Service
	state    atomic.Pointer[State]
	jittered atomic.Uint64

	// mu orders changes of state, and guards played.
	mu sync.Mutex
	// played counts the requests that each sequence has answered.
	played map[*rule]int
}

// State is a session at one moment. It is replaced whole on each change, so readers take no lock.
type State struct {
	*View
	// Outdated is closed when View is replaced.
	Outdated             chan struct{}
	Active               *config.Model
	Started, ActivatedAt time.Time

	// These are the session's own settings. With a Clock, its time stands still.
	Clock     *time.Time
	OwnTiming config.Timing
	ownSeed   *uint64
	ownScript *Script

	switched map[string]bool
	// choice is the id of the model that a client activated, or empty if it deactivated one.
	choice config.Optional[string]
}

// NewSession starts a session as the configuration describes it.
func (s *Service) NewSession() *Session {
	session, catalog, now := &Session{service: s, played: map[*rule]int{}}, s.catalog.Load(), time.Now()
	session.Life, session.End = context.WithCancel(context.Background())
	session.state.Store(&State{View: catalog.view(nil), Outdated: make(chan struct{}), Active: catalog.firstActive, Started: now, ActivatedAt: now})
	return session
}

// State returns the session as it is now.
func (s *Session) State() *State {
	if s.state.Load().Catalog != s.service.catalog.Load() {
		s.change(func(*State) {})
	}
	return s.state.Load()
}

// change edits a copy of the state, brings it up to the newest catalog, and publishes it.
func (s *Session) change(edit func(*State)) (old *State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old = s.state.Load()
	next := *old
	edit(&next)
	next.View = s.service.catalog.Load().view(next.switched)
	// A choice outlasts a catalog that lacks it, since that may come from a file that is half saved.
	if next.Active = next.models.byKey[next.choice.Value]; next.Active == nil && (!next.choice.Given || next.choice.Value != "") {
		next.Active = next.firstActive
	}
	if next.Active != nil && (old.Active == nil || old.Active.ID != next.Active.ID) {
		next.ActivatedAt = next.Now()
	}
	maps.DeleteFunc(s.played, func(r *rule, _ int) bool { return r.script != next.script && r.script != next.ownScript })
	if next.View != old.View {
		next.Outdated = make(chan struct{})
		defer close(old.Outdated)
	}
	s.state.Store(&next)
	return old
}

// Now is the time by the session's clock.
func (st *State) Now() time.Time { return *cmp.Or(st.Clock, new(time.Now())) }

// Configure changes the session's own settings; script is made from their answers.
// Moving a frozen clock forward adds to the uptime; any other change of clock starts the uptime again.
func (s *Session) Configure(change config.Settings, script *Script) {
	s.change(func(st *State) {
		before := st.Clock
		st.ownSeed, st.Clock, st.OwnTiming = change.Seed.Or(st.ownSeed), change.Clock.Or(before), change.Timing.Or(st.OwnTiming)
		if change.Answers.Given {
			st.ownScript = script
		}
		if advanced := before != nil && st.Clock != nil && !st.Clock.Before(*before); before != st.Clock && !advanced {
			st.Started, st.ActivatedAt = st.Now(), st.Now()
		}
	})
}

// Activate makes the model with that id the active one, or for "" none. It returns the one that was, or nil.
func (s *Session) Activate(id string) *config.Model {
	return s.change(func(st *State) { st.choice = config.Optional[string]{Given: true, Value: id} }).Active
}

// SwitchModule enables or disables a module.
func (s *Session) SwitchModule(name string, enabled bool) {
	s.change(func(st *State) {
		switched := map[string]bool{}
		maps.Copy(switched, st.switched)
		switched[name], st.switched = enabled, switched
	})
}
