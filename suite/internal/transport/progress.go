package transport

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// noticeAfter is how long a wait lasts before the user is told of it.
const noticeAfter = 2 * time.Second

// progress tells the user what the run is doing.
type progress struct {
	tell func(sent int, doing string)

	mu   sync.Mutex
	sent int
	// shown is the wait that was told of last, unless a request has been since.
	shown context.Context
}

func (p *progress) sending(what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sent, p.shown = p.sent+1, nil; p.tell != nil {
		p.tell(p.sent, what)
	}
}

// waitFor tells what is awaited, should the wait last while no other is shown. The caller ends it.
func (p *progress) waitFor(what string, limit time.Duration) (end func()) {
	if limit > noticeAfter {
		limit = limit.Round(time.Second)
	}
	wait, cancel := context.WithCancel(context.Background())
	go func() {
		for p.tell != nil && sleep(wait, noticeAfter) {
			p.show(wait, fmt.Sprintf("waiting up to %s for %s", limit, what))
		}
	}()
	return func() {
		p.mu.Lock() // Nothing is told of a wait that has ended.
		defer p.mu.Unlock()
		cancel()
	}
}

func (p *progress) show(wait context.Context, notice string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if wait.Err() == nil && (p.shown == nil || p.shown.Err() != nil) {
		p.shown = wait
		p.tell(p.sent, notice)
	}
}
