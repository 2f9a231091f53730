package rest

import (
	"net/http"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// onSuccess changes each successful answer that is not an event stream.
func onSuccess(rewrite Rewriting) Action {
	return RewriteIf(func(a *Answer) bool { return a.Status < http.StatusMultipleChoices && !a.IsStream() }, rewrite)
}

func onError(rewrite Rewriting) Action {
	return RewriteIf(func(a *Answer) bool { return a.Status >= http.StatusBadRequest }, rewrite)
}

func onNotFound(rewrite Rewriting) Action    { return OnStatus(rewrite, http.StatusNotFound) }
func onWrongMethod(rewrite Rewriting) Action { return OnStatus(rewrite, http.StatusMethodNotAllowed) }

// onMistake changes the refusal of a request that is wrong in itself.
func onMistake(rewrite Rewriting) Action {
	return OnStatus(rewrite, http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity)
}

// onHead changes the status and headers of any answer, and lets its body flow.
func onHead(rewrite Rewriting) Action {
	return func(w http.ResponseWriter, c *Call) {
		wire.Tap(c.Forward, func(a *Answer) wire.Sink {
			rewrite(a, c)
			return a.Begin(w)
		})
	}
}

func isJSON(a *Answer) bool {
	return strings.HasPrefix(a.Header.Get("Content-Type"), "application/json")
}

// with changes the body, if it is JSON.
func with(changes ...Change) Rewriting {
	return func(a *Answer, _ *Call) {
		if value := Decode(a.Body); value != nil && isJSON(a) {
			a.Body = Encode(Apply(value, changes...))
		}
	}
}

func edit(changes ...Change) Action              { return onSuccess(with(changes...)) }
func editError(changes ...Change) Action         { return onError(with(changes...)) }
func editText(change func(string) string) Action { return onSuccess(WithText(change)) }
func set(path string, value any) Action          { return edit(Set(path, value)) }
func remove(path string) Action                  { return edit(Remove(path)) }

// setFrom is set for a value that depends on the call.
func setFrom[T any](path string, value func(*Call) T) Action {
	return onSuccess(func(a *Answer, c *Call) { with(Set(path, value(c)))(a, c) })
}

// member puts one member of an object in its place, and wrap does the opposite.
func member(path ...string) Change { return func(value any) any { return Field(value, path...) } }
func wrap(name string) Change      { return func(value any) any { return Object{name: value} } }

func rename(from, to string) Change {
	return Only(func(members Object) Object {
		if value, found := members[from]; found {
			members[to] = value
			delete(members, from)
		}
		return members
	})
}

func withError(status int, message string) Rewriting {
	return WithJSON(status, envelope(status, message))
}

func envelope(status int, message string) Object {
	code := strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_")
	return Object{"error": Object{"code": code, "message": message}}
}

func refuse(status int, message string) Action { return Reply(withError(status, message)) }

// failWith turns what would have succeeded into an error, and leaves the server's own refusals as they are.
func failWith(status int, message string) Action {
	return RewriteIf(func(a *Answer) bool { return a.Status < http.StatusBadRequest }, withError(status, message))
}

var (
	noContent   = Together(WithStatus(http.StatusNoContent), WithBody("", ""))
	noSuchRoute = withError(http.StatusNotFound, "There is no such route.")
	missing     = Reply(noSuchRoute)
	// serverError does not let the server act, and crash does.
	serverError = refuse(http.StatusInternalServerError, "Something went wrong.")
	crash       = failWith(http.StatusInternalServerError, "Something went wrong.")
	mistake500  = onMistake(WithStatus(http.StatusInternalServerError))
)

func stall(w http.ResponseWriter, c *Call) {
	c.Body() // net/http notices a client leaving only once its request has been read.
	c.Wait(LongestStall)
	drop(w, c)
}

func drop(http.ResponseWriter, *Call) { panic(http.ErrAbortHandler) }
