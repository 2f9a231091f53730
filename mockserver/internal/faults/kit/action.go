package kit

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

type (
	// An Action answers a request.
	Action = func(http.ResponseWriter, *Call)
	// A Rewriting changes an answer before it is sent.
	Rewriting = func(*Answer, *Call)
	Answer    = wire.Answer
)

func Forward(w http.ResponseWriter, c *Call) { c.Forward(w) }

// Either decides between two actions by a condition that may ask the server.
func Either(holds Condition, then, otherwise Action) Action {
	return func(w http.ResponseWriter, c *Call) {
		if holds(c) {
			then(w, c)
		} else {
			otherwise(w, c)
		}
	}
}

func OnlyIf(holds Condition, then Action) Action { return Either(holds, then, Forward) }

// Counted numbers the requests of a session that come with that key, from 1, and does then for those that it picks.
func Counted(key string, picks func(n int64) bool, then Action) Action {
	return func(w http.ResponseWriter, c *Call) {
		n := c.Counter(key).Add(1)
		OnlyIf(func(*Call) bool { return picks(n) }, then)(w, c)
	}
}

func Once(key string, then Action) Action {
	return Counted(key, func(n int64) bool { return n == 1 }, then)
}

// Around puts outer in front of inner.
func Around(outer, inner Action) Action {
	return func(w http.ResponseWriter, c *Call) {
		next := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { inner(w, &Call{r, c.Next, c.Memory}) })
		outer(w, &Call{c.Request, next, c.Memory})
	}
}

// First does something to the call or the server, and then lets the server answer.
func First(prepare func(*Call)) Action {
	return func(w http.ResponseWriter, c *Call) {
		prepare(c)
		c.Forward(w)
	}
}

// EditRequest changes the request's JSON object before the server sees it.
func EditRequest(change Change) Action {
	return First(func(c *Call) {
		if fields := As[Object](c.Field()); fields != nil {
			c.SetBody(Encode(change(fields)))
		}
	})
}

func SendInstead(path string, value any) Action { return EditRequest(Set(path, value)) }

// AfterStream lets the server answer, and goes on with then if that was with an event stream.
func AfterStream(then Action) Action {
	return func(w http.ResponseWriter, c *Call) {
		if c.Forward(w); (&Answer{Header: w.Header()}).IsStream() {
			then(w, c)
		}
	}
}

// Reply answers without asking the server.
func Reply(rewritings ...Rewriting) Action {
	return func(w http.ResponseWriter, c *Call) {
		answer := &Answer{Status: http.StatusOK, Header: http.Header{}}
		Together(rewritings...)(answer, c)
		answer.Send(w)
	}
}

// RewriteIf changes each answer whose status and headers pass the test. A stream that does not keeps its pace.
func RewriteIf(test func(*Answer) bool, rewritings ...Rewriting) Action {
	return func(w http.ResponseWriter, c *Call) {
		answer := wire.Tap(c.Forward, func(a *Answer) wire.Sink {
			if a.IsStream() && !test(a) {
				return a.Begin(w)
			}
			return a.Append
		})
		if test(answer) {
			Together(rewritings...)(answer, c)
		} else if answer.IsStream() {
			return
		}
		answer.Send(w)
	}
}

// OnStatus changes each answer that has one of the statuses.
func OnStatus(rewrite Rewriting, statuses ...int) Action {
	return RewriteIf(func(a *Answer) bool { return slices.Contains(statuses, a.Status) }, rewrite)
}

func Together(rewritings ...Rewriting) Rewriting {
	return func(a *Answer, c *Call) {
		for _, rewrite := range rewritings {
			rewrite(a, c)
		}
	}
}

func WithStatus(status int) Rewriting { return func(a *Answer, _ *Call) { a.Status = status } }

// WithHeader sets a header; an empty value leaves it out, and stops net/http from guessing one.
func WithHeader(name, value string) Rewriting {
	return func(a *Answer, _ *Call) {
		a.Header.Set(name, value)
		if value == "" {
			a.Header[http.CanonicalHeaderKey(name)] = nil
		}
	}
}

func WithText(change func(string) string) Rewriting {
	return func(a *Answer, _ *Call) { a.Body = []byte(change(string(a.Body))) }
}

func WithBody(contentType, body string) Rewriting {
	return Together(WithHeader("Content-Type", contentType), WithText(func(string) string { return body }))
}

func WithJSON(status int, value any) Rewriting {
	return Together(WithStatus(status), WithBody("application/json", string(Encode(value))))
}
