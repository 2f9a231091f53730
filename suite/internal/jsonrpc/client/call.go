package client

import (
	"fmt"
	"net/http"
	"slices"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

// The values of resultType that the protocol defines.
const ResultComplete, ResultInputRequired = "complete", "input_required"

// Call is one exchange of a conversation.
type Call struct {
	*engine.Exchange
	Ask          Request
	Conversation *Conversation
	// Outgoing is the last message of the request as it was recorded, so a replay sees the same ids.
	Outgoing Message
	// resumed is set when the answer went on in a later call.
	resumed bool
	// invalidated is set when the answer cannot be judged, and the server is not to blame.
	invalidated bool
	// inTask is set when the response that counts is the one that a finished task holds.
	inTask bool
}

// Revision implements engine.Revised.
func (c *Call) Revision() string { return c.Conversation.Revision() }

// Messages is everything that the server sent. Do not keep it.
func (c *Call) Messages() []Message {
	return c.Decoded(func() (messages []Message, size int) {
		switch body := c.Body(); {
		case c.Conversation.Stdio():
			messages = Parse(body)
		case c.MediaType() == EventStream:
			messages = decodeAll(eventData(body))
		case len(body) > 0:
			messages = decodeAll(slices.Values([][]byte{body}))
		}
		for _, m := range messages {
			size += m.overhead
		}
		return messages, size
	})
}

// Responses are the messages that are responses, to whichever request.
func (c *Call) Responses() []Message {
	return slices.DeleteFunc(slices.Clone(c.Messages()), func(m Message) bool { return !m.IsResponse() })
}

// Notifications are those of one method that arrived during the call.
func (c *Call) Notifications(method string) []Message {
	return slices.DeleteFunc(slices.Clone(c.Messages()), func(m Message) bool { return m.Method() != method })
}

// Answer is the response with the request's id, or failing that the last. It has no value when there is none.
func (c *Call) Answer() Message {
	var last Message
	for _, m := range c.Messages() {
		if m.IsResponse() {
			if last = m; m.ID() == c.Outgoing.ID() {
				break
			}
		}
	}
	if c.inTask {
		return Message{Value: last.Result()}
	}
	return last
}

// AnswerTo is the response to one of several requests. It has no value when there is none.
func (c *Call) AnswerTo(sent Message) Message {
	for _, m := range c.Responses() {
		if m.ID() == sent.ID() {
			return m
		}
	}
	return Message{}
}

// Document is the response, whatever frames it. Pointers in findings lead into it.
func (c *Call) Document() (any, error) { return c.Answer().Value, nil }

// Result is the response's result, or nil when it has none. A long list has only its first item there: see Message.Entries.
func (c *Call) Result() object { return c.Answer().Result() }

// Answered reports whether a response came.
func (c *Call) Answered() bool { return c.Answer().Value != nil }

// Failed reports whether the response is an error.
func (c *Call) Failed() bool { return c.Answer().Failed() }

// Code is the error's code, or 0.
func (c *Call) Code() int { return c.Answer().Code() }

// MethodMissing reports whether the server says that it has no such method.
func (c *Call) MethodMissing() bool { return c.Code() == CodeMethodNotFound }

// Interim reports whether the result is of a type that stands in for the method's own.
func (c *Call) Interim() bool {
	resultType := engine.Text(c.Result(), "resultType")
	return c.Conversation.Stateless() && (resultType == ResultInputRequired ||
		resultType != "" && resultType != ResultComplete && c.Conversation.HasExtensions())
}

// Declined reports whether a call got an error or an interim result, and so has no final result to judge.
func (c *Call) Declined() bool { return c.Failed() || c.Interim() }

// Succeeded reports whether the call got a final result that reports no error.
func (c *Call) Succeeded() bool {
	return !c.invalidated && c.Result() != nil && !c.Interim() && c.Result()["isError"] != true
}

// Ordinary reports whether the call was a well-formed message in a revision that the server offers.
func (c *Call) Ordinary() bool {
	return c.Conversation.Judged && !c.Ask.Malformed && !c.Ask.Unusual && !c.invalidated && !c.Refused()
}

// AwaitsResponse reports whether the call was an ordinary request that should end in its response.
func (c *Call) AwaitsResponse() bool {
	return c.Ordinary() && c.Outgoing.IsRequest() && !c.resumed && c.Ask.Method != MethodListen
}

// Supported lists the versions in a DiscoverResult or an UnsupportedProtocolVersionError.
func (c *Call) Supported() (revisions []wire.Revision) {
	listed := ListAt(c.Answer().Value, "result", "supportedVersions")
	if c.Code() == CodeUnsupportedVersion {
		listed = ListAt(c.Answer().Value, "error", "data", "supported")
	}
	for _, version := range listed {
		if name, ok := version.(string); ok {
			revisions = append(revisions, wire.Revision(name))
		}
	}
	return revisions
}

// Outcome describes what came back.
func (c *Call) Outcome() string {
	switch {
	case c.Answered():
		return c.Answer().Outcome()
	case c.Trouble != nil:
		return "no response: " + c.Trouble.Message
	case c.Conversation.Shared() && c.Status() < http.StatusMultipleChoices:
		return "no response"
	}
	return fmt.Sprintf("status %d with %s", c.Status(), match.Show(c.Body()))
}
