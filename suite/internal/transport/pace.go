package transport

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxThrottledAttempts ends the retries of a request that is refused however long we wait.
	maxThrottledAttempts = 5
	// maxRecoveries is how often a run waits for a server that calls itself unavailable.
	maxRecoveries = 5
	// firstBackOff doubles with each attempt when the server names no delay.
	firstBackOff = time.Second
	minBackOff   = 50 * time.Millisecond
	// cleanupBudget is extra waiting that only the clean-up may spend.
	cleanupBudget = 30 * time.Second
)

// pace holds requests back, for --rate and for Retry-After.
type pace struct {
	limiter *rate.Limiter
	budget  time.Duration

	mu         sync.Mutex
	resume     time.Time
	spent      time.Duration
	recoveries int
}

// wait returns when the next request may go, or when ctx ends.
func (p *pace) wait(ctx context.Context, progress *progress) {
	hold := func(what string, pause time.Duration) {
		if pause > 0 {
			defer progress.waitFor(what, pause)()
			sleep(ctx, pause)
		}
	}
	p.mu.Lock()
	pause := time.Until(p.resume)
	p.mu.Unlock()
	hold("the server to take requests again, after a 429 or 503", pause)
	hold("the next turn that --rate allows", p.limiter.Reserve().Delay())
}

// backOff pauses the whole run as a 429 asks, or says why it will not.
func (p *pace) backOff(retryAfter string, attempt int, cleanup bool) error {
	if attempt+1 >= maxThrottledAttempts {
		return fmt.Errorf("still 429 after %d attempts; slow the run with --rate, or raise the limit", maxThrottledAttempts)
	}
	// A server that keeps saying "now" still gets a growing pause.
	delay := max(retryDelay(retryAfter, firstBackOff<<attempt), minBackOff<<(2*attempt))
	budget := p.budget
	if cleanup {
		budget += cleanupBudget
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	// Requests that are refused together share one pause.
	extra := max(0, delay-max(0, time.Until(p.resume)))
	if p.spent+extra > budget {
		return fmt.Errorf("waiting %s more would pass the --retry-budget of %s", delay.Round(time.Second), p.budget)
	}
	if extra > 0 {
		p.spent += extra
		p.resume = time.Now().Add(delay)
	}
	return nil
}

// awaitRecovery is backOff for a 503. That is a fault when it lasts, so patience is short.
func (p *pace) awaitRecovery(retryAfter string, attempt int, cleanup bool) bool {
	p.mu.Lock()
	if time.Until(p.resume) <= 0 {
		p.recoveries++
	}
	patient := attempt < 2 && (cleanup || p.recoveries <= maxRecoveries)
	p.mu.Unlock()
	return patient && p.backOff(retryAfter, attempt, cleanup) == nil
}

// retryDelay reads a Retry-After. A fraction is illegal but clear, so it is honoured too.
func retryDelay(header string, otherwise time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), longest)
	}
	return otherwise
}
