package core

import (
	"cmp"
	"context"
	"maps"
	"net/http"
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
	// easels has a slot for each picture being painted.
	easels     chan struct{}
	easelsOnce sync.Once
}

// SetCatalog makes every session serve c from its next request on.
func (s *Service) SetCatalog(c *Catalog) { s.catalog.Store(c) }

// Session is one whole server's state. It is safe for concurrent use.
type Session struct {
	service  *Service
	state    atomic.Pointer[state]
	jittered atomic.Uint64
	life     context.Context
	// End ends the session's life.
	End context.CancelFunc

	// mu orders changes of state, and guards played.
	mu sync.Mutex
	// played counts the requests that each sequence has answered.
	played map[*rule]int
}

// state is replaced whole on each change, so readers take no lock.
type state struct {
	view *View
	// outdated is closed when view is replaced.
	outdated chan struct{}
	switched map[string]bool
	active   *Model
	// chosen is set once a client has activated or deactivated a model, and choice is its id, or empty for none.
	chosen               bool
	choice               string
	started, activatedAt time.Time
	settings             Settings
}

// Settings are a session's own choices. A zero member leaves the server's in force.
type Settings struct {
	Seed   *uint64
	Timing config.Timing
	// Clock, when set, is the time at which the session's clock stands still.
	Clock  *time.Time
	Script *Script
}

// NewSession starts a session as the configuration describes it.
func (s *Service) NewSession() *Session {
	session, catalog, now := &Session{service: s}, s.catalog.Load(), time.Now()
	session.life, session.End = context.WithCancel(context.Background())
	session.state.Store(&state{view: catalog.view(nil), outdated: make(chan struct{}), active: catalog.firstActive, started: now, activatedAt: now})
	return session
}

func (s *Session) current() *state {
	if now := s.state.Load(); now.view.Catalog == s.service.catalog.Load() {
		return now
	}
	s.change(func(*state) {})
	return s.state.Load()
}

// change edits a copy of the state, brought up to the newest catalog, and publishes it.
func (s *Session) change(edit func(*state)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.state.Load()
	next := *old
	if catalog := s.service.catalog.Load(); catalog != next.view.Catalog {
		s.forget(next.view.script)
		next.adopt(catalog)
	}
	edit(&next)
	if next.view != old.view {
		next.outdated = make(chan struct{})
		defer close(old.outdated)
	}
	s.state.Store(&next)
}

// adopt moves to a new catalog, keeping what clients chose. A choice outlasts
// a catalog that lacks it, since that may come from a file that is half saved.
func (st *state) adopt(catalog *Catalog) {
	st.view = catalog.view(st.switched)
	switch {
	case st.chosen && st.choice == "":
	case st.chosen && catalog.models.get(st.choice) != nil:
		st.activate(catalog.models.get(st.choice))
	default:
		st.activate(catalog.firstActive)
	}
}

func (st *state) activate(model *Model) {
	if model != nil && (st.active == nil || st.active.ID != model.ID) {
		st.activatedAt = st.now()
	}
	st.active = model
}

func (st *state) now() time.Time {
	if st.settings.Clock != nil {
		return *st.settings.Clock
	}
	return time.Now()
}

// View returns what the session offers now.
func (s *Session) View() *View { return s.current().view }

// Changed returns a channel that is closed once View returns something else.
func (s *Session) Changed() <-chan struct{} { return s.current().outdated }

// Life ends when the session is reset or removed, or the server stops.
func (s *Session) Life() context.Context { return s.life }

// Seed returns the seed of the session's answers.
func (s *Session) Seed() uint64 {
	now := s.current()
	if now.settings.Seed != nil {
		return *now.settings.Seed
	}
	return cmp.Or(s.service.Seed, now.view.seed)
}

// Clock returns the session's time, and how long it has been up by that clock.
func (s *Session) Clock() (now time.Time, uptime time.Duration) {
	st := s.current()
	now = st.now()
	return now, now.Sub(st.started)
}

// Settings returns the session's own choices.
func (s *Session) Settings() Settings { return s.current().settings }

// Configure replaces the session's own choices. Moving a frozen clock forward
// adds to the uptime; any other change of clock starts the uptime again.
func (s *Session) Configure(settings Settings) {
	s.change(func(st *state) {
		old := st.settings
		st.settings = settings
		if old.Script != settings.Script {
			s.forget(old.Script)
		}
		advanced := old.Clock != nil && settings.Clock != nil && !settings.Clock.Before(*old.Clock)
		if old.Clock != settings.Clock && !advanced {
			st.started = st.now()
			st.activatedAt = st.started
		}
	})
}

// Active returns the active model, or nil, and when it became so.
func (s *Session) Active() (*Model, time.Time) {
	now := s.current()
	return now.active, now.activatedAt
}

// ActiveModel returns the active model, or a refusal that says how to get one.
func (s *Session) ActiveModel() (*Model, error) {
	if model := s.current().active; model != nil {
		return model, nil
	}
	return nil, Errorf(http.StatusConflict, "no_active_model", "no model is active: POST /model/{modelId}/activate first, or POST /model/{modelId}/infer")
}

// Activate makes a model the active one.
func (s *Session) Activate(id string) (err error) {
	s.change(func(st *state) {
		var model *Model
		if model, err = st.view.Model(id); err == nil {
			st.activate(model)
			st.chosen, st.choice = true, model.ID
		}
	})
	return err
}

// Deactivate leaves no model active, and returns the one that was, or nil.
func (s *Session) Deactivate() (previous *Model) {
	s.change(func(st *state) { previous, st.active, st.chosen, st.choice = st.active, nil, true, "" })
	return previous
}

// SwitchModule enables or disables a module.
func (s *Session) SwitchModule(name string, enabled bool) (err error) {
	s.change(func(st *state) {
		if _, err = st.view.Module(name); err == nil {
			switched := map[string]bool{}
			maps.Copy(switched, st.switched)
			switched[name] = enabled
			st.switched, st.view = switched, st.view.view(switched)
		}
	})
	return err
}
