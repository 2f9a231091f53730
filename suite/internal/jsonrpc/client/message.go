package client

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
	"github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

// The error codes that the suite knows.
const (
	CodeParseError         = -32700
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeResourceNotFound   = -32002
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
	codeDeclined           = -1
)

// The decoder bounds one message, and these bound the others in the same answer.
const maxMessages, maxOtherBytes = 20_000, 4 << 20

// smallAnswer is the size up to which a message is simply decoded whole.
const smallAnswer = 64 << 10

type object = map[string]any

// Message is one line of stdout, one event of a stream, one HTTP body, or one member of a batch.
type Message struct {
	Value any
	// NotJSON says why there is no value, and Text is then the start of what was sent.
	NotJSON error
	Text    string
	Batched bool
	tail    listTail
	// overhead is the memory that decoding took. The first member of a batch bears it all.
	overhead int
}

func (m Message) Field(keys ...string) any {
	value, _ := engine.Field(m.Value, keys...)
	return value
}

func (m Message) Has(keys ...string) bool {
	_, present := engine.Field(m.Value, keys...)
	return present
}

func (m Message) Method() string { return engine.Text(m.Value, "method") }

func (m Message) IsRequest() bool { return m.Has("method") && m.Has("id") }

// IsResponse is lenient, so that a malformed response is judged as one and not as a missing one.
func (m Message) IsResponse() bool {
	return !m.Has("method") && (m.Has("result") || m.Has("error") || m.Has("jsonrpc") && m.Has("id"))
}

// IsMessage reports whether it is meant as one, however malformed.
func (m Message) IsMessage() bool { return m.IsResponse() || m.Has("method") }

// InSubscription reports whether a message on a shared channel belongs to a subscription.
func (m Message) InSubscription() bool {
	return m.IsResponse() || m.Method() == MethodAcknowledged || m.Has("params", "_meta", MetaSubscription)
}

func (m Message) BeyondLimits() bool { return errors.Is(m.NotJSON, schemas.ErrLimit) }

func (m Message) ID() string { return IDKey(m.Field("id")) }

// IDKey is the same for ids that are the same JSON value, and empty for null.
func IDKey(id any) string {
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
	return string(Encode(id))
}

func (m Message) Failed() bool { return m.Field("error") != nil }

func (m Message) Result() object {
	if m.Failed() {
		return nil
	}
	return ObjectAt(m.Value, "result")
}

// Code is the error's code, or 0.
func (m Message) Code() int {
	number, _ := m.Field("error", "code").(json.Number)
	code, _ := number.Float64()
	return int(code)
}

// Outcome describes a response in a finding.
func (m Message) Outcome() string {
	if m.Failed() {
		return "the error " + match.Show(m.Field("error", "code")) + " " + match.Show(m.Field("error", "message"))
	}
	return "the result " + match.Show(m.Field("result"))
}

// decode reads one framed text, which holds several messages when it is a batch.
func decode(text []byte) []Message {
	head, tail := cutList(text)
	document, err := schemas.Decode(head)
	if err != nil && tail.items != nil {
		_, err = schemas.Decode(text) // It gives the true offset.
	}
	if err != nil {
		return []Message{{NotJSON: err, Text: match.Show(text)}}
	}
	batch, _ := document.Value.([]any)
	if len(batch) == 0 {
		return []Message{{Value: document.Value, tail: tail, overhead: engine.DecodedSize(head)}}
	}
	messages := make([]Message, min(len(batch), maxMessages+1))
	for i := range messages {
		messages[i] = Message{Value: batch[i], Batched: true}
	}
	messages[0].overhead = engine.DecodedSize(text)
	return messages
}

// skim is decode for a transport, which needs only the envelope: large members come back empty.
func skim(text []byte) []Message {
	var members map[string]json.RawMessage
	if len(text) <= smallAnswer || json.Unmarshal(text, &members) != nil {
		return decode(text)
	}
	for name, member := range members {
		if len(member) > smallAnswer {
			members[name] = json.RawMessage("{}")
		}
	}
	return decode(Encode(members))
}

func decodeAll(texts iter.Seq[[]byte]) []Message {
	var messages []Message
	size, largest := 0, 0
	for text := range texts {
		size, largest = size+len(text), max(largest, len(text))
		if messages = append(messages, decode(text)...); len(messages) > maxMessages || size-largest > maxOtherBytes {
			tooMany := fmt.Errorf("more than %d messages, or %d MiB beside the largest: %w", maxMessages, maxOtherBytes>>20, schemas.ErrLimit)
			return append(messages, Message{NotJSON: tooMany})
		}
	}
	return messages
}

// Parse reads messages that are written one to a line.
func Parse(body []byte) []Message { return decodeAll(lines(body)) }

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

func Encode(value any) []byte {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // Requests are made of literals and decoded JSON.
	return encoded
}

func ListAt(value any, keys ...string) []any {
	member, _ := engine.Field(value, keys...)
	list, _ := member.([]any)
	return list
}

func ObjectAt(value any, keys ...string) object {
	member, _ := engine.Field(value, keys...)
	members, _ := member.(object)
	return members
}
