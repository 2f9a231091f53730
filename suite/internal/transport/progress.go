package transport

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// noticeAfter is how long a wait lasts before the user is told of it.
	noticeAfter = 2 * time.Second
	noticeTick  = time.Second
)

// progress tells the user what the run is doing.
type progress struct {
	tell func(sent int, doing string)

	mu   sync.Mutex
	sent int
	// waits are those under way, oldest first, and announced is the one that was last told of.
	waits     []*wait
	announced string
	ticker    *time.Timer
}

func (p *progress) sending(what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sent, p.announced = p.sent+1, ""; p.tell != nil {
		p.tell(p.sent, what)
	}
}

// wait is something that the run is waiting for.
type wait struct {
	notice string
	began  time.Time
}

// waitFor tells what is awaited, should the wait last. The caller ends it.
func (p *progress) waitFor(what string, limit time.Duration) (end func()) {
	if p.tell == nil {
		return func() {}
	}
	if limit > noticeAfter {
		limit = limit.Round(time.Second)
	}
	w := &wait{fmt.Sprintf("waiting up to %s for %s", limit, what), time.Now()}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waits = append(p.waits, w); len(p.waits) == 1 {
		p.ticker = time.AfterFunc(noticeAfter, p.announce)
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.waits = slices.DeleteFunc(p.waits, func(other *wait) bool { return other == w }); len(p.waits) == 0 {
			p.ticker.Stop()
		}
	}
}

// announce tells of the longest wait, unless that is the last thing said.
func (p *progress) announce() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waits) == 0 {
		return
	}
	if w := p.waits[0]; time.Since(w.began) >= noticeAfter && w.notice != p.announced {
		p.announced = w.notice
		p.tell(p.sent, w.notice)
	}
	p.ticker.Reset(noticeTick)
}
