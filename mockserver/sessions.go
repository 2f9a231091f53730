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

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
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

// sessions holds a server's sessions within their limits.
type sessions struct {
	start func(name string, journal *journal.Journal) *session

	// mu also orders the control API's changes.
	mu          sync.RWMutex
	byName      map[string]*session
	scriptBytes int

	journalBytes atomic.Int64
	trimming     sync.Mutex
}

// find returns the session of that name, or nil if it has not been used.
func (all *sessions) find(name string) *session {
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
	all.mu.Lock()
	defer all.mu.Unlock()
	// The root is one more than the limit.
	if len(all.byName) > maxSessions {
		all.removeIdle()
	}
	if all.byName[name] == nil {
		if len(all.byName) > maxSessions {
			return nil, core.Errorf(http.StatusServiceUnavailable, "too_many_sessions",
				"%d sessions were used in the last %v: reuse a name, or DELETE /_mock/sessions/NAME", maxSessions, idleAfter)
		}
		name = strings.Clone(name)
		all.byName[name] = all.start(name, journal.New(&all.journalBytes))
	}
	return all.byName[name], nil
}

// list returns the named sessions and the root.
func (all *sessions) list() []*session {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.Collect(maps.Values(all.byName))
}

// names leaves out the root's, which is sorted first.
func (all *sessions) names() []string {
	return slices.Sorted(slices.Values(lists.Map(all.list(), func(s *session) string { return s.name })))[1:]
}

func (all *sessions) delete(name string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.remove(name)
}

// remove spares the root. The caller holds all.mu, as for removeIdle.
func (all *sessions) remove(name string) {
	if s := all.byName[name]; s != nil && name != "" {
		delete(all.byName, name)
		all.scriptBytes -= s.scriptBytes
		s.journal.Drop(true)
		s.End()
	}
}

func (all *sessions) removeIdle() {
	cutoff := time.Now().Add(-idleAfter).UnixNano()
	for name, s := range all.byName {
		if s.lastUsed.Load() < cutoff {
			all.remove(name)
		}
	}
}

// configure changes the settings of a session, as it is or started afresh, and returns them.
func (all *sessions) configure(name string, afresh bool, change config.Settings, script *core.Script) (wire.Object, error) {
	var size int
	if script != nil {
		size = len(jsonvalue.Marshal(change.Answers.Value)) + answerOverhead*len(change.Answers.Value)
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.scriptBytes+size > maxScriptBytes {
		all.removeIdle()
	}
	s := all.byName[name]
	switch {
	case s == nil:
		return nil, core.Errorf(http.StatusConflict, "session_removed", "the session was removed during this request")
	case all.scriptBytes-s.scriptBytes+size > maxScriptBytes:
		return nil, core.Errorf(http.StatusServiceUnavailable, "too_many_answers",
			"the scripted answers of all sessions would pass %d MiB: reset or delete some sessions", maxScriptBytes>>20)
	case afresh:
		s.End()
		s.journal.Clear()
		all.scriptBytes -= s.scriptBytes
		s = all.start(s.name, s.journal)
		all.byName[s.name] = s
	}
	if s.Configure(change, script); change.Answers.Given {
		all.scriptBytes += size - s.scriptBytes
		s.answers, s.scriptBytes = change.Answers.Value, size
	}
	if change.Faults.Given {
		s.faults.Set(change.Faults.Value)
	}
	now, err := s.Begin(nil)
	return wire.Object{
		"seed": now.Seed, "clock": now.Clock, "timing": now.OwnTiming,
		"faults": s.faults.Rules(), "answers": append([]config.Answer{}, s.answers...),
	}, err
}

// trimJournals keeps the journals within their limit, at the cost of the sessions that have been quiet longest.
func (all *sessions) trimJournals() {
	if all.journalBytes.Load() <= maxJournalBytes || !all.trimming.TryLock() {
		return
	}
	defer all.trimming.Unlock()
	byAge := all.list()
	slices.SortFunc(byAge, func(a, b *session) int { return cmp.Compare(a.lastUsed.Load(), b.lastUsed.Load()) })
	for i := 0; i < len(byAge) && all.journalBytes.Load() > maxJournalBytes*3/4; i++ {
		byAge[i].journal.Drop(false)
	}
}
