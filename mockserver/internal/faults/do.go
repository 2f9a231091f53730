package faults

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/schemas"
)

// longestStall frees the connection of a client that never gives up.
const longestStall = 10 * time.Minute

// A rewriting changes a whole answer before it is sent.
type rewriting = func(*Answer, *Call)

// rewrite changes each answer that is not an event stream. Streams flow through untouched.
func rewrite(apply rewriting) action {
	return func(w http.ResponseWriter, c *Call) {
		var held *Answer
		c.tap(w, func(status int, header http.Header) func([]byte) {
			if isStream(header) {
				return begin(w, status, header)
			}
			held = &Answer{Status: status, Header: header}
			return func(p []byte) { held.Body = append(held.Body, p...) }
		})
		if held != nil {
			apply(held, c)
			held.Send(w)
		}
	}
}

func onStatus(low, high int, apply rewriting) action {
	return rewrite(func(a *Answer, c *Call) {
		if low <= a.Status && a.Status <= high {
			apply(a, c)
		}
	})
}

func onSuccess(apply rewriting) action { return onStatus(200, 299, apply) }

func onError(apply rewriting) action { return onStatus(400, 599, apply) }

func onNotFound(apply rewriting) action {
	return onStatus(http.StatusNotFound, http.StatusNotFound, apply)
}

// onMistake rewrites the refusal of a request that is wrong in itself.
func onMistake(apply rewriting) action {
	return onError(func(a *Answer, c *Call) {
		if slices.Contains([]int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}, a.Status) {
			apply(a, c)
		}
	})
}

func withStatus(status int) rewriting {
	return func(a *Answer, _ *Call) { a.Status = status }
}

func withBody(contentType, body string) rewriting {
	return func(a *Answer, _ *Call) {
		a.Header.Set("Content-Type", contentType)
		a.Body = []byte(body)
	}
}

func withText(apply func(string) string) rewriting {
	return func(a *Answer, _ *Call) { a.Body = []byte(apply(string(a.Body))) }
}

func withJSON(status int, value any) rewriting {
	return func(a *Answer, _ *Call) {
		a.Status, a.Body = status, encode(value)
		a.Header.Set("Content-Type", "application/json")
	}
}

func withError(status int, message string) rewriting {
	return withJSON(status, envelope(status, message))
}

func withNoContent(a *Answer, _ *Call) {
	a.Status, a.Body = http.StatusNoContent, nil
	a.Header.Del("Content-Type")
}

// withHeader sets a header; an empty value leaves it out, and stops net/http from guessing one.
func withHeader(name, value string) rewriting {
	return func(a *Answer, _ *Call) {
		a.Header.Set(name, value)
		if value == "" {
			a.Header[http.CanonicalHeaderKey(name)] = nil
		}
	}
}

// thenAsk leaves the answer alone, and sends its subject to another endpoint.
func thenAsk(endpointID string) rewriting {
	return func(_ *Answer, c *Call) { c.ask(endpointID, c.subject()) }
}

func together(rewritings ...rewriting) rewriting {
	return func(a *Answer, c *Call) {
		for _, apply := range rewritings {
			apply(a, c)
		}
	}
}

func envelope(status int, message string) object {
	code := strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_")
	return object{"error": object{"code": code, "message": message}}
}

// reply answers without asking the server.
func reply(rewritings ...rewriting) action {
	return func(w http.ResponseWriter, c *Call) {
		answer := &Answer{Status: http.StatusOK, Header: http.Header{}}
		together(rewritings...)(answer, c)
		answer.Send(w)
	}
}

func refuse(status int, message string) action { return reply(withError(status, message)) }

// failWith turns what would have succeeded into an error, and leaves the server's own refusals as they are.
func failWith(status int, message string) action {
	return func(w http.ResponseWriter, c *Call) {
		answer := c.Record()
		if answer.Status < http.StatusBadRequest {
			withError(status, message)(answer, c)
		}
		answer.Send(w)
	}
}

func crash(w http.ResponseWriter, c *Call) {
	failWith(http.StatusInternalServerError, "Something went wrong.")(w, c)
}

func forward(w http.ResponseWriter, c *Call) { c.Forward(w) }

func stall(_ http.ResponseWriter, c *Call) {
	c.Body() // net/http notices a client leaving only once its request has been read.
	c.wait(longestStall)
	panic(http.ErrAbortHandler)
}

func drop(http.ResponseWriter, *Call) { panic(http.ErrAbortHandler) }

// either decides between two actions by a condition that may ask the server.
func either(holds condition, then, otherwise action) action {
	return func(w http.ResponseWriter, c *Call) {
		if holds(c) {
			then(w, c)
		} else {
			otherwise(w, c)
		}
	}
}

func onlyIf(holds condition, then action) action { return either(holds, then, forward) }

// around puts outer in front of inner.
func around(outer, inner action) action {
	return func(w http.ResponseWriter, c *Call) {
		next := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { inner(w, &Call{r, c.Next, c.Memory}) })
		outer(w, &Call{c.Request, next, c.Memory})
	}
}

// first does something to the call or the server, and then lets the server answer.
func first(prepare func(*Call)) action {
	return func(w http.ResponseWriter, c *Call) {
		prepare(c)
		c.Forward(w)
	}
}

// sendInstead changes one field of the request before the server sees it.
func sendInstead(name string, value any) action {
	return first(func(c *Call) {
		if fields := c.fields(); fields != nil {
			c.SetBody(encode(at(name, to(value))(fields)))
		}
	})
}

// once is true for the first call of a session that asks with key.
func once(key string) condition {
	return func(c *Call) bool { return c.Memory.Count(key) == 1 }
}

// wait returns early when the client leaves.
func (c *Call) wait(duration time.Duration) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), duration)
	defer cancel()
	<-ctx.Done()
}

// reroute sends the call to another endpoint or subject.
func (c *Call) reroute(endpointID, subject string) {
	endpoint := schemas.EndpointByID(endpointID)
	before, after := aroundParameter(endpoint)
	c.Request = c.Request.Clone(c.Request.Context())
	c.Request.Method = endpoint.Method
	c.Request.URL.Path, c.Request.URL.RawPath = before+subject+after, before+url.PathEscape(subject)+after
}

// ask sends the server a request of the fault's own, with the caller's credentials.
// It returns the object of a successful answer, and otherwise nil.
func (c *Call) ask(endpointID, subject string) object {
	aside := *c
	aside.reroute(endpointID, subject)
	aside.SetBody(nil)
	aside.Request.Header.Del("Content-Type")
	answer := aside.Record()
	if answer.Status >= http.StatusMultipleChoices {
		return nil
	}
	return asObject(decode(answer.Body))
}

// cancellable returns a copy of the call whose work can be stopped while the client stays.
func (c *Call) cancellable() (*Call, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.Request.Context())
	return &Call{c.Request.WithContext(ctx), c.Next, c.Memory}, cancel
}
