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

// Limiter is one session's allowance: a full period's requests at once, refilled evenly. The zero value allows all.
type Limiter struct {
	requests int
	period   time.Duration
	bucket   *rate.Limiter
}

// NewLimiter returns a full allowance for a limit such as "100/1m" or "10/s". The empty string is no limit.
func NewLimiter(limit string) (Limiter, error) {
	count, per, _ := strings.Cut(limit, "/")
	if per == "s" || per == "m" || per == "h" {
		per = "1" + per
	}
	requests, _ := strconv.Atoi(count)
	period, _ := time.ParseDuration(per)
	if limit != "" && (requests < 1 || period <= 0) {
		return Limiter{}, fmt.Errorf("the rate limit %q must be REQUESTS/PERIOD, such as 100/1m", limit)
	}
	return Limiter{requests, period, rate.NewLimiter(rate.Limit(float64(requests)/period.Seconds()), requests)}, nil
}

// Take spends one request of the allowance, or returns the refusal. It sets the headers of either.
func (l Limiter) Take(w http.ResponseWriter) error {
	if l.requests == 0 {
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
