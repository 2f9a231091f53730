package faults

import (
	"net/http"
	"time"
)

func throttlingFaults() []Fault {
	retryAfter := func(value string) rewriting { return withHeader("Retry-After", value) }
	retryAt := func(layout string) rewriting {
		return func(a *Answer, _ *Call) {
			a.Header.Set("Retry-After", time.Now().Add(2*time.Second).UTC().Format(layout))
		}
	}
	throttle := func(rewritings ...rewriting) action {
		return onlyIf(everyNth(20), reply(tooManyRequests, together(rewritings...)))
	}
	return []Fault{
		legal("throttle-seconds", "Every 20th request gets 429 with Retry-After: 1, as in most of this theme.", always, throttle(retryAfter("1"))),
		legal("throttle-zero", "Retry-After is 0.", always, throttle(retryAfter("0"))),
		legal("throttle-date", "Retry-After is an HTTP date.", always, throttle(retryAt(http.TimeFormat))),
		legal("throttle-old-date", "Retry-After is an HTTP date in the obsolete asctime form.", always, throttle(retryAt(time.ANSIC))),
		legal("throttle-posts", "Every other POST gets 429.", method(http.MethodPost), onlyIf(everyNth(2), reply(tooManyRequests, retryAfter("0")))),
		legal("throttle-first-request", "The very first request gets 429.", always, onlyIf(once("throttled"), reply(tooManyRequests, retryAfter("1")))),
		legal("throttle-concurrency", "Each answer takes 20 ms, and a request that comes meanwhile gets 429.",
			always, oneAtATime(reply(tooManyRequests, retryAfter("1")))),
		legal("busy-503", "Each inference takes 20 ms, and one that comes meanwhile gets 503.",
			inference, oneAtATime(refuse(http.StatusServiceUnavailable, "The model is busy."))),
		must("throttle-fraction", "ratelimit.retry-after-format", "Retry-After is 1.5.", always, throttle(retryAfter("1.5"))),
		must("throttle-negative", "ratelimit.retry-after-format", "Retry-After is -1.", always, throttle(retryAfter("-1"))),
		must("throttle-with-unit", "ratelimit.retry-after-format", "Retry-After is `1s`.", always, throttle(retryAfter("1s"))),
		must("throttle-iso-date", "ratelimit.retry-after-format", "Retry-After is an ISO 8601 time.", always, throttle(retryAt(time.RFC3339))),
		must("throttle-plain-text", "ratelimit.envelope", "A 429 is plain text.", always, throttle(retryAfter("1"), withBody("text/plain", "Too many requests"))),
		should("throttle-no-retry-after", "ratelimit.retry-after", "A 429 has no Retry-After.", always, throttle()),
	}
}

func tooManyRequests(a *Answer, c *Call) {
	withError(http.StatusTooManyRequests, "There are too many requests; try again soon.")(a, c)
}

func oneAtATime(busy action) action {
	return func(w http.ResponseWriter, c *Call) {
		if c.Memory.Swap("busy", true) != nil {
			busy(w, c)
			return
		}
		defer c.Memory.Swap("busy", nil)
		c.wait(20 * time.Millisecond)
		c.Forward(w)
	}
}

func everyNth(n int) condition {
	return func(c *Call) bool { return c.Memory.Count("throttle")%n == 0 }
}
