package rest

import (
	"net/http"
	"time"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func throttlingFaults() []Fault {
	retryAfter := func(value string) Rewriting { return WithHeader("Retry-After", value) }
	retryAt := func(layout string) Rewriting {
		return func(a *Answer, _ *Call) {
			a.Header.Set("Retry-After", time.Now().Add(2*time.Second).UTC().Format(layout))
		}
	}
	throttle := func(rewritings ...Rewriting) Action {
		return everyNth(20, Reply(tooManyRequests, Together(rewritings...)))
	}
	return []Fault{
		Legal("throttle-seconds", "Every 20th request gets 429 with Retry-After: 1, as in most of this theme.", Always, throttle(retryAfter("1"))),
		Legal("throttle-zero", "Retry-After is 0.", Always, throttle(retryAfter("0"))),
		Legal("throttle-date", "Retry-After is an HTTP date.", Always, throttle(retryAt(http.TimeFormat))),
		Legal("throttle-old-date", "Retry-After is an HTTP date in the obsolete asctime form.", Always, throttle(retryAt(time.ANSIC))),
		Legal("throttle-posts", "Every other POST gets 429.", Method(http.MethodPost), everyNth(2, Reply(tooManyRequests, retryAfter("0")))),
		Legal("throttle-first-request", "The very first request gets 429.", Always, Once("throttled", Reply(tooManyRequests, retryAfter("1")))),
		Legal("throttle-concurrency", "Each answer takes 20 ms, and a request that comes meanwhile gets 429.",
			Always, oneAtATime(Reply(tooManyRequests, retryAfter("1")))),
		Legal("busy-503", "Each inference takes 20 ms, and one that comes meanwhile gets 503.",
			inference, oneAtATime(refuse(http.StatusServiceUnavailable, "The model is busy."))),
		Must("throttle-fraction", "ratelimit.retry-after-format", "Retry-After is 1.5.", Always, throttle(retryAfter("1.5"))),
		Must("throttle-negative", "ratelimit.retry-after-format", "Retry-After is -1.", Always, throttle(retryAfter("-1"))),
		Must("throttle-with-unit", "ratelimit.retry-after-format", "Retry-After is `1s`.", Always, throttle(retryAfter("1s"))),
		Must("throttle-iso-date", "ratelimit.retry-after-format", "Retry-After is an ISO 8601 time.", Always, throttle(retryAt(time.RFC3339))),
		Must("throttle-plain-text", "ratelimit.envelope", "A 429 is plain text.", Always, throttle(retryAfter("1"), WithBody("text/plain", "Too many requests"))),
		Should("throttle-no-retry-after", "ratelimit.retry-after", "A 429 has no Retry-After.", Always, throttle()),
	}
}

var tooManyRequests = withError(http.StatusTooManyRequests, "There are too many requests; try again soon.")

func oneAtATime(busy Action) Action {
	return func(w http.ResponseWriter, c *Call) {
		if c.Counter("busy").Swap(1) == 1 {
			busy(w, c)
			return
		}
		defer c.Counter("busy").Store(0)
		c.Wait(20 * time.Millisecond)
		c.Forward(w)
	}
}

func everyNth(period int64, then Action) Action {
	return Counted("throttle", func(n int64) bool { return n%period == 0 }, then)
}
