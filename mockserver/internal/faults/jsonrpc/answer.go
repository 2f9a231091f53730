package jsonrpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// messages returns those of an answer, whatever its framing. The response is the last.
func messages(a *Answer) (all []string) {
	for line := range bytes.Lines(a.Body) {
		if data := wire.EventData(line); len(data) > 0 && a.IsStream() {
			all = append(all, string(data))
		}
	}
	if all == nil {
		return []string{string(a.Body)}
	}
	return all
}

func lastMessage(a *Answer) string { return messages(a)[len(messages(a))-1] }

// response returns the value at a path in an answer's response, or nil.
func response(a *Answer, path ...string) any { return Field(Decode([]byte(lastMessage(a))), path...) }

// setResponse puts one message or more in the place of the response.
func setResponse(a *Answer, replacements ...any) {
	all := messages(a)
	all = all[:len(all)-1]
	for _, message := range replacements {
		all = append(all, string(Encode(message)))
	}
	a.Body = []byte(all[len(all)-1])
	if a.IsStream() || len(all) > 1 && a.Status == http.StatusOK {
		a.Header.Set("Content-Type", wire.EventStream)
		a.Body = frame("event: message\ndata: %s\n\n", all)
	}
}

// frame writes each message by a format with one %s.
func frame(format string, messages []string) (body []byte) {
	for _, message := range messages {
		body = fmt.Appendf(body, format, message)
	}
	return body
}

// onResponse changes each answer that holds a response and passes the test.
func onResponse(test func(*Answer, *Call) bool, rewritings ...Rewriting) Action {
	return RewriteIf(func(*Answer) bool { return true }, func(a *Answer, c *Call) {
		if As[Object](response(a)) != nil && response(a, "method") == nil && test(a, c) {
			Together(rewritings...)(a, c)
		}
	})
}

func onAny(rewritings ...Rewriting) Action {
	return onResponse(func(*Answer, *Call) bool { return true }, rewritings...)
}

// onResult leaves errors alone, so that a request which is wrong in some other way is still refused for that.
func onResult(rewritings ...Rewriting) Action {
	return onResponse(func(a *Answer, _ *Call) bool { return response(a, "result") != nil }, rewritings...)
}

func onError(rewrite Rewriting, codes ...int) Action {
	return onResponse(func(a *Answer, _ *Call) bool {
		code, _ := As[json.Number](response(a, "error", "code")).Int64()
		return slices.Contains(codes, int(code))
	}, rewrite)
}

func onErrorSaying(words string, rewrite Rewriting) Action {
	return onResponse(func(a *Answer, _ *Call) bool {
		return strings.Contains(As[string](response(a, "error", "message")), words)
	}, rewrite)
}

// with changes the response.
func with(changes ...Change) Rewriting {
	return func(a *Answer, _ *Call) { setResponse(a, Apply(response(a), changes...)) }
}

// edit changes each result.
func edit(changes ...Change) Action {
	return onResult(with(At("result", func(result any) any { return Apply(result, changes...) })))
}

// add appends an item, given as JSON, to one of the result's arrays.
func add(name, item string) Action { return edit(At(name, Append(json.RawMessage(item)))) }

func withCode(code int) Rewriting { return with(Set("error/code", code)) }

func withError(status, code int, message string) Rewriting {
	return Together(WithStatus(status), with(Remove("result"), Set("error", Object{"code": code, "message": message})))
}

// refusal is an error with the status that the request's revision gives its code.
func refusal(code int, message string) Rewriting {
	return func(a *Answer, c *Call) { withError(wire.StatusOf(code, stateless(c)), code, message)(a, c) }
}

var noSuchMethod = refusal(wire.MethodNotFound, "Method not found")

// withResult puts in a result, given as JSON, with all else that the request's revision asks of one.
func withResult(text string) Rewriting {
	return func(a *Answer, c *Call) {
		result := As[Object](Decode([]byte(text)))
		if stateless(c) {
			result["resultType"], result["ttlMs"], result["cacheScope"] = "complete", 0, "private"
			result["_meta"] = Object{wire.MetaPrefix + "serverInfo": Object{"name": "mcpconform", "version": "0"}}
		}
		Together(WithStatus(http.StatusOK), with(Remove("error"), Set("result", result)))(a, c)
	}
}

// withNotification sends a notification ahead of the response.
func withNotification(method string, params Object) Rewriting {
	return func(a *Answer, _ *Call) {
		setResponse(a, Object{"jsonrpc": "2.0", "method": method, "params": params}, response(a))
	}
}

// again answers with what the server says to the request once resend has changed it.
func again(resend Action) Rewriting {
	return func(a *Answer, c *Call) {
		c.SetBody(c.Body())
		*a = *wire.Tap(func(w http.ResponseWriter) { resend(w, c) }, func(a *Answer) wire.Sink { return a.Append })
	}
}

// respond answers without asking the server.
func respond(rewritings ...Rewriting) Action {
	return Reply(func(a *Answer, c *Call) {
		WithJSON(http.StatusOK, Set("id", Swap(nil, Absent{})(c.Field("id")))(Object{"jsonrpc": "2.0"}))(a, c)
	}, Together(rewritings...))
}

func refuse(message string) Action {
	return respond(withError(http.StatusBadRequest, wire.InvalidRequest, message))
}

func bare(status int) Action { return Reply(WithStatus(status)) }

func plain(status int, text string) Action {
	return func(w http.ResponseWriter, _ *Call) { http.Error(w, text, status) }
}
