package engine

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mcpconform/mcpconform/reports"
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

// sender is the live half of a session: pacing, retries and the watch on the server's life.
type sender struct {
	session *Session
	ctx     context.Context // A sender lives for exactly one run.
	slots   *semaphore.Weighted
	pace    *pace
	// oneAtATime is set once the server has shown that it dislikes concurrent requests.
	oneAtATime atomic.Bool
	// hangsAlone is set once a request timed out with no company: crowding is then no excuse.
	hangsAlone atomic.Bool
	inFlight   atomic.Int64
	begun      atomic.Int64
	served     atomic.Int64
	answered   atomic.Bool
	// downCheck is held while the server is asked whether it is up, and guards down.
	downCheck chan struct{}
	down      error
}

func newSender(ctx context.Context, s *Session) *sender {
	return &sender{
		session: s, ctx: ctx, downCheck: make(chan struct{}, 1),
		slots: semaphore.NewWeighted(int64(s.options.Concurrency)),
		pace:  newPace(s.options.Rate, s.options.RetryBudget),
	}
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

func (l *sender) send(req *Request) *Exchange {
	for tried := (tries{hangs: l.session.hangs.count()}); ; tried.all++ {
		x, again := l.attempt(req, &tried)
		if !again {
			expired := x.Status() == http.StatusUnauthorized && x.Refused() && l.session.Plan.Credentials
			if x.Whole() && (expired || IsGatewayError(x.Status()) && !req.Unhealthy) {
				l.attribute(l.contextFor(req), x)
			}
			return x
		}
		x.Superseded = true
	}
}

func (l *sender) contextFor(req *Request) context.Context {
	if req.Cleanup {
		return context.WithoutCancel(l.ctx)
	}
	return l.ctx
}

// takeTurn waits until the request may be in flight.
func (l *sender) takeTurn(ctx context.Context, req *Request) (release func()) {
	for {
		alone, weight := l.oneAtATime.Load(), int64(1)
		if alone {
			weight = int64(l.session.options.Concurrency)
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
func (l *sender) attempt(req *Request, tried *tries) (x *Exchange, again bool) {
	s, ctx := l.session, l.contextFor(req)
	defer l.takeTurn(ctx, req)()
	if why := l.hindrance(ctx, req, tried); why != nil {
		return s.unsent(req, why), false
	}
	if req.Lasting {
		var release func()
		ctx, release = withGrace(ctx, interruptGrace)
		defer release()
	}

	x = s.newExchange(req)
	s.options.Transport.Describe(req, &x.Exchange)
	if req.Follows != nil && req.Follows.Sent() {
		x.Curl = req.Follows.Curl + " && " + x.Curl
	}
	s.record(x)
	crowded := l.inFlight.Add(1) > 1
	place, hangsBefore := l.begun.Add(1), s.hangs.count()
	l.exchange(ctx, req, x)
	l.inFlight.Add(-1)
	crowded = crowded || l.begun.Load() != place
	// Noted as it came, since the server being down does not make the wait any shorter.
	timedOut := x.TimedOut()
	if x.Trouble != nil && x.Trouble.Kind != reports.Unjudgeable {
		l.attribute(ctx, x)
	}
	again = l.again(req, x, tried, crowded)
	// Until something has answered, Drive decides whether a server is there.
	if reason := s.hangs.note(req, x, timedOut, !again, hangsBefore); reason != "" && l.served.Load() > 0 {
		s.Stop(reason)
	}
	return x, again
}

// exchange carries one request. Waiting for a starting server is part of the
// first one, so that a probe and not a poll is the first thing that it serves.
func (l *sender) exchange(ctx context.Context, req *Request, x *Exchange) {
	s, limit, grace := l.session, l.timeout(req), time.Duration(0)
	if req.Lasting && !req.Cleanup {
		grace = lateGrace
	}
	awaited, longest := "the answer to "+x.Label(), limit+grace
	if left := s.options.Wait - time.Since(s.started); left > 0 && !l.answered.Load() {
		awaited, longest = "the server to start", left
	}
	defer s.waitFor(awaited, longest)()
	for {
		x.Response, x.Trouble, x.StartMS = nil, nil, s.sinceStart()
		began := time.Now()
		s.options.Transport.Exchange(ctx, req, limit+grace, &x.Exchange)
		x.DurationMS = Milliseconds(time.Since(began))
		if grace > 0 && x.Trouble == nil && time.Since(began) > limit {
			x.Trouble = &reports.Trouble{Kind: reports.TimedOut, Message: fmt.Sprintf("no answer within %s, and one later", limit)}
		}
		starting := x.Response == nil || IsGatewayError(x.Status())
		if !starting || l.answered.Load() || time.Since(s.started) >= s.options.Wait || !sleep(ctx, startPause) {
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

// hindrance waits for the request's turn, and says why it must not be sent after all.
func (l *sender) hindrance(ctx context.Context, req *Request, tried *tries) *gap {
	s := l.session
	if req.Cleanup || s.Stopped() == "" {
		l.pace.wait(ctx, s)
	}
	if l.ctx.Err() != nil {
		s.Stop(interrupted)
	}
	if reason := s.Stopped(); reason != "" && !req.Cleanup {
		return &gap{reason: reason}
	}
	return s.hangs.obstacle(req, tried.hangs)
}

func (l *sender) timeout(req *Request) time.Duration {
	options := &l.session.options
	switch {
	case req.Cleanup && l.session.hangs.isSilent():
		return minCleanupTimeout
	case req.Cleanup:
		return max(options.Timeout, minCleanupTimeout)
	case req.Inference, req.Probe.Effect != Read:
		// Activation may load a model, and a tool may do anything.
		return options.SlowTimeout
	}
	return options.Timeout
}

// attribute clears an endpoint of trouble that was the whole server's, or ours.
func (l *sender) attribute(ctx context.Context, x *Exchange) {
	reason := ""
	if err := l.serverDown(ctx); ctx.Err() != nil {
		reason = interrupted
	} else if err != nil {
		reason = fmt.Sprintf("the server stopped answering during %s: %v", x.Label(), err)
		if x.Denied() {
			reason = fmt.Sprintf("the server stopped accepting the credentials at %s: %v", x.Label(), err)
		}
	}
	if reason != "" {
		l.session.Stop(reason)
		x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: l.session.Stopped()}
	}
}

func (l *sender) serverDown(ctx context.Context) error {
	l.downCheck <- struct{}{}
	defer func() { <-l.downCheck }()
	// Until something has answered, Drive decides whether a server is there.
	if l.down == nil && l.answered.Load() {
		s := l.session
		defer s.waitFor("a sign that the server is still up", s.options.Timeout)()
		if l.down = s.options.Transport.Down(ctx, s.options.Timeout); l.down != nil && ctx.Err() == nil {
			s.hangs.fallSilent()
		}
	}
	return l.down
}

// again decides whether an attempt is to be repeated, and arranges the wait.
func (l *sender) again(req *Request, x *Exchange, tried *tries, crowded bool) bool {
	if x.Status() == http.StatusTooManyRequests {
		l.oneAtATime.Store(true)
		if served := l.served.Load(); served != tried.served {
			// Other requests took the allowance, so this one has not had its turn.
			tried.served, tried.throttled = served, 0
		}
		err := l.pace.backOff(x.Header("Retry-After"), tried.throttled, req.Cleanup)
		tried.throttled++
		if err != nil {
			l.session.Stop(fmt.Sprintf("the server's rate limit was exhausted at %s: %v", x.Label(), err))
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
func (l *sender) overloaded(req *Request, x *Exchange, crowded bool) bool {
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

// withGrace returns a context that ends some time after its parent.
func withGrace(parent context.Context, grace time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() { stop(); cancel() }
}
