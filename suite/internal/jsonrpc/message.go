package jsonrpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

const (
	codeParseError         = -32700
	codeMethodNotFound     = -32601
	codeInvalidParams      = -32602
	codeResourceNotFound   = -32002
	codeHeaderMismatch     = -32020
	codeMissingCapability  = -32021
	codeUnsupportedVersion = -32022
)

// The decoder bounds one message, and these bound the others in the same answer.
const maxMessages, maxOtherBytes = 20_000, 4 << 20

// smallAnswer is the size up to which a message is simply decoded whole.
const smallAnswer = 64 << 10

type object = map[string]any

// message is one line of stdout, one event of a stream, one HTTP body, or one member of a batch.
type message struct {
	value any
	// notJSON says why there is no value, and text is then the start of what was sent.
	notJSON error
	text    string
	batched bool
	tail    listTail
	// overhead is the memory that decoding took. The first member of a batch bears it all.
	overhead int
}

func (m message) field(keys ...string) any {
	value, _ := engine.Field(m.value, keys...)
	return value
}

func (m message) has(keys ...string) bool {
	_, present := engine.Field(m.value, keys...)
	return present
}

func (m message) method() string { return engine.Text(m.value, "method") }

func (m message) isRequest() bool { return m.has("method") && m.has("id") }

// isResponse is lenient, so that a malformed response is judged as one and not as a missing one.
func (m message) isResponse() bool {
	return !m.has("method") && (m.has("result") || m.has("error") || m.has("jsonrpc") && m.has("id"))
}

func (m message) beyondLimits() bool { return errors.Is(m.notJSON, schemas.ErrLimit) }

func (m message) id() string { return idKey(m.field("id")) }

// idKey is the same for ids that are the same JSON value, and empty for null.
func idKey(id any) string {
	switch id := id.(type) {
	case nil:
		return ""
	case string:
		return strconv.Quote(id)
	case json.Number:
		if number, err := id.Float64(); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return string(encode(id))
}

func (m message) failed() bool { return m.field("error") != nil }

func (m message) result() object {
	if m.failed() {
		return nil
	}
	return objectAt(m.value, "result")
}

// code is the error's code, or 0.
func (m message) code() int {
	number, _ := m.field("error", "code").(json.Number)
	code, _ := number.Float64()
	return int(code)
}

// outcome describes a response in a finding.
func (m message) outcome() string {
	if m.failed() {
		return "the error " + engine.Show(m.field("error", "code")) + " " + engine.Show(m.field("error", "message"))
	}
	return "the result " + engine.Show(m.field("result"))
}

// decode reads one framed text, which holds several messages when it is a batch.
func decode(text []byte) []message {
	head, tail := cutList(text)
	document, err := schemas.Decode(head)
	if err != nil && tail.items != nil {
		_, err = schemas.Decode(text) // It gives the true offset.
	}
	if err != nil {
		return []message{{notJSON: err, text: engine.Show(text)}}
	}
	batch, _ := document.Value.([]any)
	if len(batch) == 0 {
		return []message{{value: document.Value, tail: tail, overhead: overheadOf(head)}}
	}
	messages := make([]message, min(len(batch), maxMessages+1))
	for i := range messages {
		messages[i] = message{value: batch[i], batched: true}
	}
	messages[0].overhead = overheadOf(text)
	return messages
}

// skim is decode for a transport, which needs only the envelope: large members come back empty.
func skim(text []byte) []message {
	var members map[string]json.RawMessage
	if len(text) <= smallAnswer || json.Unmarshal(text, &members) != nil {
		return decode(text)
	}
	for name, member := range members {
		if len(member) > smallAnswer {
			members[name] = json.RawMessage("{}")
		}
	}
	return decode(encode(members))
}

func decodeAll(texts iter.Seq[[]byte]) []message {
	var messages []message
	size, largest := 0, 0
	for text := range texts {
		size, largest = size+len(text), max(largest, len(text))
		if messages = append(messages, decode(text)...); len(messages) > maxMessages || size-largest > maxOtherBytes {
			tooMany := fmt.Errorf("more than %d messages, or %d MiB beside the largest: %w", maxMessages, maxOtherBytes>>20, schemas.ErrLimit)
			return append(messages, message{notJSON: tooMany})
		}
	}
	return messages
}

// lines frames stdio. A blank line carries nothing, and is not taken for a message.
func lines(body []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(body) {
			if line = bytes.Trim(line, " \t\r\n"); len(line) > 0 && !yield(line) {
				return
			}
		}
	}
}

// eventData frames an event stream as clients do: other event types, and the empty
// events that prime a client to reconnect, carry no message.
func eventData(body []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for event := range sse.Events(body) {
			if carriesMessage(event) && !yield([]byte(event.Data)) {
				return
			}
		}
	}
}

func carriesMessage(event sse.Event) bool {
	return !event.Unfinished && (event.Name == "" || event.Name == "message") && strings.TrimSpace(event.Data) != ""
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // Requests are made of literals and decoded JSON.
	return encoded
}

// reply is the answer to a request from the server. The suite declares no capability, so it knows only ping.
func reply(request message) []byte {
	answer := object{"jsonrpc": "2.0", "id": request.field("id")}
	if request.method() == "ping" {
		answer["result"] = object{}
	} else {
		answer["error"] = object{"code": codeMethodNotFound, "message": "Method not found"}
	}
	return encode(answer)
}

func listAt(value any, keys ...string) []any {
	member, _ := engine.Field(value, keys...)
	list, _ := member.([]any)
	return list
}

func objectAt(value any, keys ...string) object {
	member, _ := engine.Field(value, keys...)
	members, _ := member.(object)
	return members
}
