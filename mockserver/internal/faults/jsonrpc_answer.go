package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// rpcAnswer is an answer taken apart into its messages, whatever its framing.
type rpcAnswer struct {
	*Answer
	// before holds the messages that come ahead of the response.
	before []object
	// response is nil when the answer holds none.
	response object
}

func (c *Call) rpcRecord() *rpcAnswer {
	answer := &rpcAnswer{Answer: c.Record()}
	if !answer.streamed() {
		answer.response = rpcDecode(answer.Body)
		return answer
	}
	for line := range bytes.Lines(answer.Body) {
		if message := rpcDecode(wire.EventData(line)); message["method"] != nil {
			answer.before = append(answer.before, message)
		} else if message != nil {
			answer.response = message
		}
	}
	return answer
}

// rpcFresh starts an answer that the server has no part in.
func (c *Call) rpcFresh() *rpcAnswer {
	answer := &rpcAnswer{
		Answer:   &Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}},
		response: object{"jsonrpc": "2.0"},
	}
	if id := c.rpcMessage().ID; id != nil {
		answer.response["id"] = id
	}
	return answer
}

func (a *rpcAnswer) streamed() bool { return a.Header.Get("Content-Type") == wire.EventStream }

// code is the response's error code, or 0.
func (a *rpcAnswer) code() int {
	code, _ := strconv.Atoi(fmt.Sprint(rpcAt(a.response, "error")["code"]))
	return code
}

func (a *rpcAnswer) fail(status, code int, message string) *rpcAnswer {
	delete(a.response, "result")
	a.Status, a.response["error"] = status, object{"code": code, "message": message}
	a.Header.Set("Content-Type", "application/json")
	return a
}

// succeed puts in a result, with all else that the request's revision asks of one.
func (a *rpcAnswer) succeed(c *Call, result object) *rpcAnswer {
	if rpcStateless(c) {
		result["resultType"], result["ttlMs"], result["cacheScope"] = "complete", 0, "private"
		result["_meta"] = object{wire.MetaPrefix + "serverInfo": object{"name": "mcpconform", "version": "0"}}
	}
	delete(a.response, "error")
	a.Status, a.response["result"] = http.StatusOK, result
	return a
}

func (a *rpcAnswer) notify(method string, params object) {
	a.before = append(a.before, object{"jsonrpc": "2.0", "method": method, "params": params})
}

// messages encodes what is to be sent, in order.
func (a *rpcAnswer) messages() [][]byte {
	var all [][]byte
	for _, message := range a.before {
		all = append(all, encode(message))
	}
	return append(all, encode(a.response))
}

// frame puts the messages back into the body.
func (a *rpcAnswer) frame() *Answer {
	switch {
	case a.response == nil:
	case a.streamed() || len(a.before) > 0 && a.Status == http.StatusOK:
		a.Header.Set("Content-Type", wire.EventStream)
		a.Body = nil
		for _, message := range a.messages() {
			a.Body = fmt.Appendf(a.Body, "event: message\ndata: %s\n\n", message)
		}
	default:
		a.Body = encode(a.response)
	}
	return a.Answer
}

// rpcEdit changes each answer that holds a response.
func rpcEdit(edit func(*Call, *rpcAnswer)) action {
	return func(w http.ResponseWriter, c *Call) {
		answer := c.rpcRecord()
		if answer.response != nil {
			edit(c, answer)
		}
		answer.frame().Send(w)
	}
}

// rpcEditResult changes each result.
func rpcEditResult(edit func(result object)) action {
	return rpcEdit(func(_ *Call, a *rpcAnswer) {
		if result, ok := a.response["result"].(object); ok {
			edit(result)
		}
	})
}

// rpcEditItems changes each object in the result's array of the given name.
func rpcEditItems(name string, edit func(item object)) action {
	return rpcEditResult(func(result object) {
		for _, item := range asList(result[name]) {
			if members := asObject(item); members != nil {
				edit(members)
			}
		}
	})
}

// rpcAddItem adds an item, given as JSON, to the result's array of the given name.
func rpcAddItem(name, item string) action {
	return rpcEditResult(func(result object) { result[name] = append(asList(result[name]), json.RawMessage(item)) })
}

// rpcOnError changes each answer that holds one of the error codes.
func rpcOnError(edit func(*Call, *rpcAnswer), codes ...int) action {
	return rpcEdit(func(c *Call, a *rpcAnswer) {
		for _, code := range codes {
			if a.code() == code {
				edit(c, a)
				return
			}
		}
	})
}

func rpcRecode(code int) func(*Call, *rpcAnswer) {
	return func(_ *Call, a *rpcAnswer) { rpcAt(a.response, "error")["code"] = code }
}

func rpcRestatus(status int) func(*Call, *rpcAnswer) {
	return func(_ *Call, a *rpcAnswer) { a.Status = status }
}

// rpcSucceed replaces the response with a result given as JSON.
func rpcSucceed(result string) func(*Call, *rpcAnswer) {
	return func(c *Call, a *rpcAnswer) { a.succeed(c, rpcDecode([]byte(result))) }
}

// rpcRefuse answers with an error, and with the status that the request's revision gives its code.
func rpcRefuse(code int, message string) action {
	return func(w http.ResponseWriter, c *Call) {
		status := http.StatusOK
		if code == wire.MethodNotFound && rpcStateless(c) {
			status = http.StatusNotFound
		} else if code == wire.InvalidRequest || code == wire.InvalidParams && rpcStateless(c) {
			status = http.StatusBadRequest
		}
		c.rpcFresh().fail(status, code, message).frame().Send(w)
	}
}

func rpcNoSuchMethod() action { return rpcRefuse(wire.MethodNotFound, "Method not found") }

// rpcPlain answers with a status and, unless it is empty, a line of plain text.
func rpcPlain(status int, text string) action {
	return func(w http.ResponseWriter, _ *Call) {
		if text == "" {
			w.WriteHeader(status)
			return
		}
		http.Error(w, text, status)
	}
}

// rpcReframe sends each successful answer with a type and a body of its own making.
func rpcReframe(contentType string, frame func(c *Call, messages [][]byte) []byte) action {
	return func(w http.ResponseWriter, c *Call) {
		answer := c.rpcRecord()
		if answer.response != nil && answer.Status == http.StatusOK {
			answer.Header.Set("Content-Type", contentType)
			answer.Body = frame(c, answer.messages())
		}
		answer.Send(w)
	}
}

func rpcResponseOnly(_ *Call, messages [][]byte) []byte { return messages[len(messages)-1] }

// rpcEvents frames each message by a format with one %s.
func rpcEvents(format string) func(*Call, [][]byte) []byte {
	return func(_ *Call, messages [][]byte) (body []byte) {
		for _, message := range messages {
			body = fmt.Appendf(body, format, message)
		}
		return body
	}
}

func rpcIndent(message []byte) []byte {
	var indented bytes.Buffer
	_ = json.Indent(&indented, message, "", "  ") // It was encoded a moment ago.
	return indented.Bytes()
}

// rpcOnSuccess answers with do wherever the server has a result, so that a
// request which is wrong in some other way is still refused for that.
func rpcOnSuccess(do action) action {
	return func(w http.ResponseWriter, c *Call) {
		if answer := c.rpcRecord(); answer.response["result"] == nil {
			answer.Send(w)
			return
		}
		c.SetBody(c.Body())
		do(w, c)
	}
}

// rpcOnErrorSaying changes each answer whose error has the words in its message.
func rpcOnErrorSaying(words string, edit func(*Call, *rpcAnswer)) action {
	return rpcEdit(func(c *Call, a *rpcAnswer) {
		if message, _ := rpcAt(a.response, "error")["message"].(string); strings.Contains(message, words) {
			edit(c, a)
		}
	})
}
