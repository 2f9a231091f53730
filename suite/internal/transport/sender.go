package transport

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	// How long a Lasting request may go on after an interrupt, and past its time limit.
	interruptGrace = 5 * time.Second
	lateGrace      = 10 * time.Second
	// minCleanupTimeout keeps a short --timeout from abandoning the clean-up, and is all that a hung server gets.
	minCleanupTimeout = 10 * time.Second
	startPause        = 50 * time.Millisecond
	settlePause       = 250 * time.Millisecond
	settleAttempts    = 20
	interrupted       = "the run was interrupted"
)

// Sender is the engine's transport for one run.
type Sender struct {
	Connection
	options  Options
	ctx      context.Context // A sender lives for exactly one run.
	progress progress
	hangs    hangs
	slots    *semaphore.Weighted
	pace     *pace
	// oneAtATime is set once the server has shown that it dislikes concurrent requests.
	oneAtATime atomic.Bool
	// hangsAlone is set once a request timed out with no other in flight, so our concurrency is not the cause.
	hangsAlone atomic.Bool
	inFlight   atomic.Int64
	begun      atomic.Int64
	served     atomic.Int64
	answered   atomic.Bool
	// downCheck is held while the server is asked whether it is up, and guards down.
	downCheck chan struct{}
	down      error
}

// NewSender returns a sender that stops sending, but for the clean-up, when ctx ends.
func NewSender(ctx context.Context, connection Connection, options Options) *Sender {
	return &Sender{
		Connection: connection, options: options, ctx: ctx, downCheck: make(chan struct{}, 1),
		progress: progress{tell: options.Progress}, hangs: hangs{working: map[string]bool{}},
		slots: semaphore.NewWeighted(int64(options.Concurrency)),
		pace:  &pace{limiter: rate.NewLimiter(cmp.Or(rate.Limit(options.Rate), rate.Inf), 1), budget: options.RetryBudget},
	}
}

// Pause implements engine.Transport.
func (l *Sender) Pause(d time.Duration) {
	defer l.progress.waitFor("the pause that the server asked for", d)()
	sleep(l.ctx, d)
}

// tries counts the earlier attempts at one request.
type tries struct {
	all int
	// throttled counts its 429s since the server last let any request through, which was the served-th.
	throttled int
	served    int64
	// hangs is how many time-outs the run had met before the first.
	hangs int
}

// Send implements engine.Transport.
func (l *Sender) Send(s *engine.Session, req *engine.Request) *engine.Exchange {
	for tried := (tries{hangs: l.hangs.count()}); ; tried.all++ {
		x, again := l.attempt(s, req, &tried)
		if !again {
			expired := x.Status() == http.StatusUnauthorized && x.Refused() && l.options.Credentials
			if x.Whole() && (expired || IsGatewayError(x.Status()) && !req.Unhealthy) {
				l.attribute(l.contextFor(req), s, x)
			}
			return x
		}
		x.Superseded = true
	}
}

func (l *Sender) contextFor(req *engine.Request) context.Context {
	if req.Cleanup {
		return context.WithoutCancel(l.ctx)
	}
	return l.ctx
}

// takeTurn waits until the request may be in flight.
func (l *Sender) takeTurn(ctx context.Context, req *engine.Request) (release func()) {
	for {
		alone, weight := l.oneAtATime.Load(), int64(1)
		if alone || req.Alone {
			weight = int64(l.options.Concurrency)
		}
		if req.Nested || l.slots.Acquire(ctx, weight) != nil {
			return func() {}
		}
		if alone == l.oneAtATime.Load() {
			return func() { l.slots.Release(weight) }
		}
		l.slots.Release(weight)
	}
}

// attempt sends the request once, and reports whether to repeat it. It keeps
// its turn until it has drawn its conclusions, so that the next request goes by them.
func (l *Sender) attempt(s *engine.Session, req *engine.Request, tried *tries) (x *engine.Exchange, again bool) {
	ctx := l.contextFor(req)
	defer l.takeTurn(ctx, req)()
	if unsent := l.withhold(ctx, s, req, tried); unsent != nil {
		return unsent, false
	}
	if req.Lasting {
		outlasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, cancel) })()
		ctx = outlasting
	}

	x = s.NewExchange(req)
	s.Record(x)
	l.progress.sending(x.Label())
	if req.Until != nil {
		// A stream that is only listened to crowds no other request, and its end says nothing of the server.
		l.exchange(ctx, s, req, x)
		return x, false
	}
	crowded := l.inFlight.Add(1) > 1
	place, hangsBefore := l.begun.Add(1), l.hangs.count()
	l.exchange(ctx, s, req, x)
	l.inFlight.Add(-1)
	crowded = crowded || l.begun.Load() != place
	// Noted as it came, since the server being down does not make the wait any shorter.
	timedOut := x.TimedOut()
	if x.Trouble != nil && x.Trouble.Kind != reports.Unjudgeable {
		l.attribute(ctx, s, x)
	}
	again = l.again(s, req, x, tried, crowded)
	// Until something has answered, the first probe decides whether a server is there.
	if reason := l.hangs.note(req, x, timedOut, !again, hangsBefore); reason != "" && l.served.Load() > 0 {
		s.Stop(reason)
	}
	return x, again
}

// exchange carries one request. Waiting for a starting server is part of the
// first one, so that a probe and not a poll is the first thing that it serves.
func (l *Sender) exchange(ctx context.Context, s *engine.Session, req *engine.Request, x *engine.Exchange) {
	limit, grace := l.timeout(req), time.Duration(0)
	if req.Lasting && !req.Cleanup && req.Effect != engine.Read {
		grace = lateGrace
	}
	awaited, longest := "the answer to "+x.Label(), limit+grace
	if left := l.options.Wait - s.Elapsed(); left > 0 && !l.answered.Load() {
		awaited, longest = "the server to start", left
	}
	defer l.progress.waitFor(awaited, longest)()
	for {
		x.Response, x.Trouble, x.StartMS = nil, nil, engine.Milliseconds(s.Elapsed())
		began := time.Now()
		l.Exchange(ctx, req, limit+grace, &x.Exchange)
		x.DurationMS = engine.Milliseconds(time.Since(began))
		if grace > 0 && x.Trouble == nil && time.Since(began) > limit {
			x.Trouble = &reports.Trouble{Kind: reports.TimedOut, Message: fmt.Sprintf("no answer within %s, and one later", limit)}
		}
		starting := x.Response == nil || IsGatewayError(x.Status())
		if !starting || l.answered.Load() || s.Elapsed() >= l.options.Wait || !sleep(ctx, startPause) {
			break
		}
	}
	if x.Response != nil {
		l.answered.Store(true)
	}
	if x.Response != nil && x.Status() != http.StatusTooManyRequests {
		l.served.Add(1)
	}
}

// IsGatewayError reports whether a status is what a proxy gives for a server that is not there.
func IsGatewayError(status int) bool {
	return status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

// withhold waits as the pace demands, and returns the request unsent if it must not go after all.
func (l *Sender) withhold(ctx context.Context, s *engine.Session, req *engine.Request, tried *tries) *engine.Exchange {
	if req.Cleanup || s.Stopped() == "" {
		l.pace.wait(ctx, &l.progress)
	}
	if l.ctx.Err() != nil {
		s.Stop(interrupted)
	}
	if reason := s.Stopped(); reason != "" && !req.Cleanup {
		return s.NewExchange(req).Invalidate(reason)
	}
	if cause := l.hangs.obstacle(req, tried.hangs); cause != nil {
		return s.NewExchange(req).InvalidateBy(cause)
	}
	return nil
}

func (l *Sender) timeout(req *engine.Request) time.Duration {
	switch {
	case req.Cleanup && l.hangs.silent.Load():
		return minCleanupTimeout
	case req.Cleanup:
		return max(l.options.Timeout, minCleanupTimeout)
	case req.Effect != engine.Read:
		return l.options.SlowTimeout
	}
	return l.options.Timeout
}

// attribute clears an endpoint of trouble that was the whole server's, or ours.
func (l *Sender) attribute(ctx context.Context, s *engine.Session, x *engine.Exchange) {
	switch err := l.serverDown(ctx); {
	case ctx.Err() != nil:
		s.Stop(interrupted)
	case err == nil:
		return
	case x.Denied():
		s.Stop(fmt.Sprintf("the server stopped accepting the credentials at %s: %v", x.Label(), err))
	default:
		s.Stop(fmt.Sprintf("the server stopped answering during %s: %v", x.Label(), err))
	}
	taken := x.Trouble != nil && !strings.Contains(x.Trouble.Message, "refused")
	if req := x.Asked(); req.Alone && (taken || !req.Unwitnessed) && ctx.Err() == nil && !x.Denied() {
		x.Trouble = &reports.Trouble{Kind: reports.Broken, Message: s.Stopped()}
	} else {
		x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: s.Stopped()}
	}
}

func (l *Sender) serverDown(ctx context.Context) error {
	l.downCheck <- struct{}{}
	defer func() { <-l.downCheck }()
	// Until something has answered, the first probe decides whether a server is there.
	if l.down == nil && l.answered.Load() {
		defer l.progress.waitFor("a sign that the server is still up", l.options.Timeout)()
		if l.down = l.Down(ctx, l.options.Timeout); l.down != nil && ctx.Err() == nil {
			l.hangs.silent.Store(true)
		}
	}
	return l.down
}

// again decides whether an attempt is to be repeated, and arranges the wait.
func (l *Sender) again(s *engine.Session, req *engine.Request, x *engine.Exchange, tried *tries, crowded bool) bool {
	if x.Status() == http.StatusTooManyRequests {
		l.oneAtATime.Store(true)
		if served := l.served.Load(); served != tried.served {
			// Other requests took the allowance, so this one has not had its turn.
			tried.served, tried.throttled = served, 0
		}
		err := l.pace.backOff(x.Header("Retry-After"), tried.throttled, req.Cleanup)
		tried.throttled++
		if err != nil {
			s.Stop(fmt.Sprintf("the server's rate limit was exhausted at %s: %v", x.Label(), err))
		}
		return err == nil
	}
	if l.overloaded(req, x, crowded) {
		l.oneAtATime.Store(true)
		return true
	}
	if x.Status() == http.StatusServiceUnavailable && !req.Unhealthy && x.Header("Retry-After") != "" {
		return l.pace.awaitRecovery(x.Header("Retry-After"), tried.all, req.Cleanup)
	}
	return req.Settled != nil && x.Whole() && tried.all < settleAttempts && !req.Settled(x) && sleep(l.ctx, settlePause)
}

// overloaded reports whether our own concurrency may be to blame: a server that
// does one thing at a time queues the rest or calls itself busy, and both are legal.
func (l *Sender) overloaded(req *engine.Request, x *engine.Exchange, crowded bool) bool {
	if x.Trouble != nil && x.Response == nil {
		if x.TimedOut() && !crowded {
			l.hangsAlone.Store(true)
		}
		return crowded && x.Trouble.Kind != reports.Unjudgeable && l.answered.Load() && !l.hangsAlone.Load()
	}
	switch x.Status() {
	case http.StatusConflict, http.StatusLocked:
		return crowded && !req.Invalid
	case http.StatusServiceUnavailable:
		return crowded && !req.Unhealthy
	}
	return false
}

// sleep waits for d, and reports whether ctx let it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
