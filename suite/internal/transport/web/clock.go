package web

import (
	"context"
	"errors"
	"sync"
	"time"
)

var errTimedOut = errors.New("timed out")

// clock is an exchange's time limit. Time that the suite itself costs is not counted.
type clock struct {
	began   time.Time
	timeout time.Duration
	cancel  context.CancelCauseFunc

	mu       sync.Mutex
	deadline time.Time
	timer    *time.Timer
}

func startClock(parent context.Context, timeout time.Duration) (context.Context, *clock) {
	ctx, cancel := context.WithCancelCause(parent)
	c := &clock{began: time.Now(), timeout: timeout, cancel: cancel}
	c.deadline, c.timer = c.began.Add(timeout), time.AfterFunc(timeout, func() { cancel(errTimedOut) })
	return ctx, c
}

func (c *clock) set(left time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = time.Now().Add(left)
	c.timer.Reset(left)
}

func (c *clock) pausedDuring(wait func()) {
	c.mu.Lock()
	left := time.Until(c.deadline)
	c.timer.Stop()
	c.mu.Unlock()
	wait()
	c.set(left)
}

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}

// queue holds the clocks of the requests whose answers have not begun. A server that does
// one thing at a time is legal, so their time starts again whenever it finishes another.
type queue struct{ waiting sync.Map }

func (q *queue) join(c *clock) (leave func()) {
	q.waiting.Store(c, nil)
	return func() { q.waiting.Delete(c) }
}

func (q *queue) advance() {
	for key := range q.waiting.Range {
		c := key.(*clock)
		c.set(c.timeout)
	}
}
