package engine

import (
	"fmt"
	"slices"
	"time"
)

const (
	// noticeAfter is how long a wait lasts before the user is told of it.
	noticeAfter = 2 * time.Second
	noticeTick  = time.Second
)

// wait is something that the run is waiting for.
type wait struct {
	notice string
	began  time.Time
}

// waitFor has Progress told what is awaited, should the wait last. The caller ends it.
func (s *Session) waitFor(what string, limit time.Duration) (end func()) {
	if s.options.Progress == nil {
		return func() {}
	}
	if limit > noticeAfter {
		limit = limit.Round(time.Second)
	}
	w := &wait{fmt.Sprintf("waiting up to %s for %s", limit, what), time.Now()}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waits = append(s.waits, w); len(s.waits) == 1 {
		s.ticker = time.AfterFunc(noticeAfter, s.announce)
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.waits = slices.DeleteFunc(s.waits, func(other *wait) bool { return other == w }); len(s.waits) == 0 {
			s.ticker.Stop()
		}
	}
}

// announce tells of the longest wait, unless that is the last thing said.
func (s *Session) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waits) == 0 {
		return
	}
	if w := s.waits[0]; time.Since(w.began) >= noticeAfter && w.notice != s.announced {
		s.announced = w.notice
		s.options.Progress(len(s.exchanges), w.notice)
	}
	s.ticker.Reset(noticeTick)
}
