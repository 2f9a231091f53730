// Package client speaks the JSON-RPC Model Context Protocol, over Streamable HTTP and stdio.
// It holds one conversation with the server for each revision that it offers, and judges nothing.
package client

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// The pause before a retry grows by retryPause each time.
const maxRetries, retryPause = 8, 50 * time.Millisecond

// Client sends the requests of one probe in one conversation.
type Client struct {
	*engine.Step
	*Conversation
}

// For is the client with which a probe speaks in the conversation.
func (c *Conversation) For(s *engine.Step) *Client { return &Client{s, c} }

// Send makes a request and returns the call that holds its response.
func (c *Client) Send(r Request) *Call {
	sent := c.exchange(r)
	switch {
	case c.Stateless():
		return c.retry(sent)
	case c.Shared():
		return sent
	}
	return c.resume(sent)
}

// Join opens a conversation as far as its first request can follow, and reports whether the server took it.
func (c *Client) Join(opening Request) bool {
	if c.Open(opening).Result() == nil {
		return false
	}
	c.finishHandshake(opening.OutsideSession)
	return true
}

// finishHandshake says that the client is initialized, in the revisions that have a handshake.
func (c *Client) finishHandshake(outsideSession bool) {
	if !c.Stateless() {
		c.Initialized = c.Send(Request{Step: "initialized", Method: MethodInitialized, Notification: true, OutsideSession: outsideSession})
	}
}

// SendAll makes requests at once, or in turn where they share one pipe.
func (c *Client) SendAll(requests ...Request) []*Call { return c.Map(requests, c.Send) }

func (c *Client) exchange(r Request) *Call {
	made := &Call{Ask: r, Conversation: c.Conversation}
	request := engine.Request{
		Step: c.name + " " + r.Step, Subject: strings.TrimSpace(r.Subject + " (" + c.Revision() + ")"), Endpoint: r.Method,
		Body: c.body(r), Credentials: c.Credentials, Invalid: r.Malformed, Cleanup: r.cleanup, Listen: r.Patience,
		Cuts: r.Cuts, Settled: r.Settled, Alone: r.Alone, Until: r.until, Nested: r.until != nil,
	}
	if c.Shared() {
		made.Exchange = c.sendOnPipe(r, request)
	} else {
		request.Method, request.Header = cmp.Or(r.Verb, http.MethodPost), c.header(r)
		// A session can be ended only once its id has arrived.
		request.Repeatable, request.Lasting = c.Effect() == engine.Read && r.repeatable(), r.Method == MethodInitialize
		request.Watch = (&streamWatch{Conversation: c.Conversation, ask: r}).watch
		made.Exchange = c.Step.Send(request)
	}
	sent := decode(made.Request.Body)
	if c.Shared() {
		sent = Parse(made.Request.Body)
	}
	if len(sent) > 0 {
		made.Outgoing = sent[len(sent)-1]
	}
	if made.Sent() {
		c.observe(made)
		c.Server.keep(made)
	}
	return made
}

func (c *Client) observe(made *Call) {
	if c.Shared() && made.Trouble != nil && !made.TimedOut() {
		c.broken = made.Exchange
		// As over HTTP, a death may have any cause. One on a batch is taken for the answer to it.
		if made.Trouble.Kind == reports.Broken && c.Judged && made.Ask.Batch == 0 {
			reason := "the server stopped answering during " + made.Label() + ": " + made.Trouble.Message
			if c.Stop(reason); !made.Ask.Alone {
				c.invalidate(made, reason)
			}
		}
	}
	if c.lostSession(made) {
		c.invalidate(made, "the server ended the session during "+made.Label()+", as it may at any time")
	}
	if i := slices.IndexFunc(made.Messages(), Message.BeyondLimits); i >= 0 {
		c.invalidate(made, "the answer to "+made.Label()+" cannot be judged: "+made.Messages()[i].NotJSON.Error())
	}
	c.noteSession(made)
}

// invalidate keeps a call from every check, and leaves those that needed it not run.
func (c *Client) invalidate(made *Call, reason string) {
	made.invalidated = true
	made.Invalidate(reason)
	c.NotRun(reason)
}

// retry repeats a request for as long as the server asks for input that the client can give.
func (c *Client) retry(last *Call) *Call {
	again := last.Ask
	for round := range maxRetries {
		if again.input = c.inputFor(last.Result()); len(again.input) == 0 || !c.Sends(2) || again.Malformed || !MayRequireInput(again.Method) {
			break
		}
		c.Pause(time.Duration(round) * retryPause)
		last = c.exchange(again)
	}
	return last
}

// inputFor is empty unless the result requires input, and the client has all of it.
func (c *Conversation) inputFor(result object) object {
	if result["resultType"] != ResultInputRequired {
		return nil
	}
	input, responses := object{}, object{}
	if state, given := result["requestState"].(string); given {
		input["requestState"] = state
	}
	for key, request := range ObjectAt(result, "inputRequests") {
		handler, handled := c.Handlers[engine.Text(request, "method")]
		if !handled {
			return nil
		}
		response := handler.Answer(ObjectAt(request, "params"))
		if response == nil {
			return nil
		}
		responses[key], input["inputResponses"] = response, responses
	}
	return input
}

// MayRequireInput reports whether a method may be answered with input_required.
func MayRequireInput(method string) bool {
	return method == MethodCallTool || method == MethodGetPrompt || method == MethodReadResource
}
