package mockserver

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
)

const (
	maxSessions = 10_000
	// idleAfter is how long a session must go unused before it is given up to make room.
	idleAfter = 5 * time.Minute
	// maxJournalBytes and maxScriptBytes bound all sessions together.
	maxJournalBytes = 64 << 20
	maxScriptBytes  = 64 << 20
	// answerOverhead is roughly the memory of a scripted answer beside its text.
	answerOverhead = 512
)

// session is a whole separate server under one name. The root's name is empty.
type session struct {
	name     string
	journal  *journal.Journal
	instance atomic.Pointer[instance]
	lastUsed atomic.Int64

	// mu orders the control API's changes, and guards the fields below.
	mu          sync.Mutex
	scriptBytes int64
	removed     bool
}

func (s *session) current() *instance { return s.instance.Load() }

type sessions struct {
	root        *session
	newInstance func() *instance

	mu     sync.RWMutex
	byName map[string]*session

	journalBytes, scriptBytes atomic.Int64
	trimming                  sync.Mutex
}

func newSessions(newInstance func() *instance) *sessions {
	all := &sessions{newInstance: newInstance, byName: map[string]*session{}}
	all.root = all.start("")
	return all
}

func (all *sessions) start(name string) *session {
	s := &session{name: name, journal: journal.New(&all.journalBytes)}
	s.instance.Store(all.newInstance())
	s.lastUsed.Store(time.Now().UnixNano())
	return s
}

// find returns the session of that name, or nil if it has not been used.
func (all *sessions) find(name string) *session {
	if name == "" {
		return all.root
	}
	all.mu.RLock()
	defer all.mu.RUnlock()
	return all.byName[name]
}

// open returns the session of that name, and starts it if need be.
func (all *sessions) open(name string, now time.Time) (*session, error) {
	if s := all.find(name); s != nil {
		s.lastUsed.Store(now.UnixNano())
		return s, nil
	}
	if s := all.add(name); s != nil {
		return s, nil
	}
	all.removeIdle(now)
	if s := all.add(name); s != nil {
		return s, nil
	}
	return nil, core.Errorf(http.StatusServiceUnavailable, "too_many_sessions",
		"%d sessions were used in the last %v: reuse a name, or DELETE /_mock/sessions/NAME", maxSessions, idleAfter)
}

func (all *sessions) add(name string) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byName[name] == nil && len(all.byName) < maxSessions {
		s := all.start(strings.Clone(name))
		all.byName[s.name] = s
	}
	return all.byName[name]
}

// list returns the named sessions and the root.
func (all *sessions) list() []*session {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.AppendSeq([]*session{all.root}, maps.Values(all.byName))
}

func (all *sessions) remove(name string) {
	all.mu.Lock()
	s := all.byName[name]
	delete(all.byName, name)
	all.mu.Unlock()
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all.scriptBytes.Add(-s.scriptBytes)
	s.scriptBytes, s.removed = 0, true
	s.journal.Close()
	s.current().core.End()
}

func (all *sessions) removeIdle(now time.Time) {
	for _, s := range all.list() {
		if s.lastUsed.Load() < now.Add(-idleAfter).UnixNano() {
			all.remove(s.name)
		}
	}
}

// chargeScript counts a session's new scripted answers in place of its old ones. The caller holds s.mu.
func (all *sessions) chargeScript(s *session, bytes int64) error {
	if s.removed {
		return core.Errorf(http.StatusConflict, "session_removed", "the session was removed during this request")
	}
	if more := bytes - s.scriptBytes; all.scriptBytes.Add(more) > maxScriptBytes && more > 0 {
		all.scriptBytes.Add(-more)
		return core.Errorf(http.StatusServiceUnavailable, "too_many_answers",
			"the scripted answers of all sessions would pass %d MiB: reset or delete some sessions", maxScriptBytes>>20)
	}
	s.scriptBytes = bytes
	return nil
}

// trimJournals keeps the journals within their limit, at the cost of the sessions that have been quiet longest.
func (all *sessions) trimJournals() {
	if all.journalBytes.Load() <= maxJournalBytes || !all.trimming.TryLock() {
		return
	}
	defer all.trimming.Unlock()
	type aged struct {
		*session
		at int64
	}
	var byAge []aged
	for _, s := range all.list() {
		byAge = append(byAge, aged{s, s.lastUsed.Load()})
	}
	slices.SortFunc(byAge, func(a, b aged) int { return cmp.Compare(a.at, b.at) })
	for _, s := range byAge {
		if all.journalBytes.Load() <= maxJournalBytes*3/4 {
			return
		}
		s.journal.Drop()
	}
}
