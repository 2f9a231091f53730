package guard

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

// RateLimit allows a number of requests in each period. The zero value allows all.
type RateLimit struct {
	requests int
	period   time.Duration
}

// ParseRateLimit reads a limit such as "100/1m" or "10/s". The empty string is no limit.
func ParseRateLimit(text string) (RateLimit, error) {
	if text == "" {
		return RateLimit{}, nil
	}
	count, per, _ := strings.Cut(text, "/")
	if per == "s" || per == "m" || per == "h" {
		per = "1" + per
	}
	requests, _ := strconv.Atoi(count)
	period, _ := time.ParseDuration(per)
	if requests < 1 || period <= 0 {
		return RateLimit{}, fmt.Errorf("the rate limit %q must be REQUESTS/PERIOD, such as 100/1m", text)
	}
	return RateLimit{requests, period}, nil
}

// Limiter is one session's allowance: a full period's requests at once, refilled evenly.
// A nil one allows all.
type Limiter struct {
	RateLimit
	bucket *rate.Limiter
}

// NewLimiter returns a full allowance.
func (l RateLimit) NewLimiter() *Limiter {
	if l.requests == 0 {
		return nil
	}
	return &Limiter{l, rate.NewLimiter(rate.Limit(float64(l.requests)/l.period.Seconds()), l.requests)}
}

// Take spends one request of the allowance, or returns the refusal. It sets the headers of either.
func (l *Limiter) Take(w http.ResponseWriter) error {
	if l == nil {
		return nil
	}
	allowed := l.bucket.Allow()
	left := l.bucket.Tokens()
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(l.requests))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(int(left)))
	if allowed {
		return nil
	}
	wait := max(1, int(math.Ceil((1-left)/float64(l.bucket.Limit()))))
	w.Header().Set("Retry-After", strconv.Itoa(wait))
	return core.Errorf(http.StatusTooManyRequests, "rate_limited", "the limit is %d requests in %v: try again in %d s", l.requests, l.period, wait)
}
