package jsonrpc

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	stepUnknownMethod = "unknown method"
	stepNotification  = "unknown notification"
	stepBatch         = "batch"
	stepNotJSON       = "malformed JSON"

	batchSize = 2
	// batchPatience is how long a batch may trail the request that was sent behind it.
	batchPatience = time.Second
)

func (c *conversation) probeMessages() {
	harmless := c.harmlessMethod()
	asks := []ask{
		{step: "string id", method: harmless, id: "mcpconform-1"},
		{step: "id zero", method: harmless, id: 0},
	}
	if !c.stateless() {
		asks = append(asks, ask{step: stepPing, method: methodPing})
	}
	// A client may not write anything but messages to stdin.
	if !c.run.stdio() && c.newest {
		asks = append(asks, ask{step: stepNotJSON, method: harmless, body: []byte(`{"jsonrpc":"2.0","id":`), malformed: true})
	}
	sendEach(c.run, asks, func(a ask) {
		a.probe = probeMessages
		c.send(a)
	})
}

func (c *conversation) probeUnknown() {
	c.run.together(func() {
		c.send(ask{probe: probeUnknown, step: stepUnknownMethod, method: "mcpconform/unknown"})
	}, func() {
		// The stateless revision does not say what headers a posted notification has.
		if c.run.stdio() || !c.stateless() {
			c.send(ask{probe: probeNotification, step: stepNotification, method: "notifications/mcpconform/unknown", notification: true})
		}
	})
}

// probeBatch comes last in its conversation, since a server that cannot read a batch may give up.
func (c *conversation) probeBatch() {
	if c.revision != wire.V20250326 {
		return
	}
	ping := func(id string) []byte { return c.compose(ask{method: methodPing, id: id}) }
	batch := ask{probe: probeBatches, step: stepBatch, method: methodPing, malformed: true}
	batch.body = slices.Concat([]byte("["), ping("mcpconform-batch-1"), []byte(","), ping("mcpconform-batch-2"), []byte("]"))
	if c.run.stdio() {
		batch.body, batch.patience = slices.Concat(batch.body, []byte("\n"), ping("mcpconform-after-batch")), batchPatience
	}
	c.send(batch)
}

func messageChecks() []engine.Check {
	messages := cite(wire.V20260728, "basic#messages")
	return []engine.Check{{
		ID: "context.messages.envelope", Level: must,
		Requirement: `Each message has "jsonrpc": "2.0", and a response has either an object as its result or an error with an integer code and a message.`,
		Reason:      "All messages MUST follow JSON-RPC 2.0, with the narrower types that the protocol gives.",
		Source:      messages, Probes: probes(probeMessages),
		Judge: wherever(wire.V20241105, judgeEnvelopes),
	}, {
		ID: "context.messages.answered", Level: must, Gate: true,
		Requirement: "Each well-formed request gets exactly one response.",
		Reason: "JSON-RPC 2.0 says that the server MUST reply to every request. " +
			"An HTTP error page is no reply, nor is a stream that ends with no event id from which to resume it.",
		Source: messages, Probes: probes(probeMessages),
		Judge: judgeAnswered,
	}, {
		ID: "context.messages.id", Level: must,
		Requirement: "A response has the id of its request, be that a string, a number or 0.",
		Reason:      "A client matches responses to requests by id, and MUST get the same one back.",
		Source:      messages, Probes: probes(probeMessages),
		Judge: judgeIDs,
	}, {
		ID: "context.messages.unknown-method", Level: must, Gate: true,
		Requirement: "A request for an unknown method gets a JSON-RPC error.",
		Reason:      "It is a well-formed request, so it MUST get a response, and there is no result to give.",
		Source:      messages, Probes: probes(probeUnknown),
		Judge: onStep(stepUnknownMethod, func(t trial) { t.expectError() }),
	}, {
		ID: "context.messages.unknown-method-code", Level: should,
		Requirement: "The error for an unknown method has the code -32601.",
		Reason:      "JSON-RPC 2.0 gives the code this meaning, without a MUST. Clients use it to detect optional methods.",
		Source:      cite(wire.V20260728, "basic#error-codes"), Probes: probes(probeUnknown),
		Absent: "context.http.unknown-method covers it",
		Judge: onStepWhere(stepUnknownMethod, func(c *call) bool { return !inStatelessHTTP(c) },
			func(t trial) { t.expectError(codeMethodNotFound) }),
	}, {
		ID: "context.messages.notification", Level: must,
		Requirement: "A notification, known or not, gets no response.",
		Reason:      "The receiver of a notification MUST NOT send a response. Over HTTP it may refuse one with an error status.",
		Source:      cite(wire.V20260728, "basic#notifications"), Probes: probes(probeNotification),
		Absent: "a stateless client posts no notifications",
		Judge:  wherever(wire.V20241105, judgeNotification),
	}, {
		ID: "context.messages.batch", Level: must,
		Requirement: "A server whose newest handshake is 2025-03-26 answers each request of a batch.",
		Reason:      "In that revision an implementation MUST support receiving batches.",
		Source:      cite(wire.V20250326, "basic#batching"), Probes: probes(probeBatches),
		Absent: "2025-03-26, the one revision with batches, is not the server's newest with a handshake",
		Judge:  judgeBatch(true),
	}, {
		ID: "context.messages.batch-superseded", Level: should,
		Requirement: "A server that agrees to 2025-03-26 beside later handshakes answers each request of a batch in that revision.",
		Reason: "That revision says MUST, but the next one withdrew batches. " +
			"A server that has moved on is warned, and not failed, for what the specification itself dropped.",
		Source: cite(wire.V20250326, "basic#batching"), Probes: probes(probeBatches),
		Absent: "the server does not offer 2025-03-26 beside a later handshake",
		Judge:  judgeBatch(false),
	}, {
		ID: "context.messages.parse-error", Level: should,
		Requirement: "A body that is not JSON gets a 4xx status or the error -32700.",
		Reason:      "JSON-RPC 2.0 has a code for it, and the fault is the client's. The transport does not name a status.",
		Source:      cite(wire.V20260728, "basic#error-codes"), Probes: probes(probeMessages),
		Absent: "over stdio a client must not send anything but messages",
		Judge: onRefusal(stepNotJSON, func(t trial) {
			if t.judged(); t.Status()/100 != 4 && t.response().code() != codeParseError {
				t.fault("response", "a 4xx status or the error -32700", t.outcome())
			}
		}),
	}}
}

func judgeEnvelopes(t trial) {
	for _, m := range t.messages() {
		// Other things on stdout, and the bodies of HTTP errors, are not meant as messages.
		meant := t.OK() && t.sent.isRequest() || m.has("jsonrpc") || t.conv.run.stdio() && (m.isResponse() || m.has("method"))
		switch {
		case m.notJSON != nil || !meant:
		case m.batched && t.conv.revision != wire.V20250326:
			t.fault("body", "one message", "a batch")
		default:
			t.conforms("", m.value, "message")
		}
	}
}

func judgeAnswered(j *engine.Judge) {
	for _, c := range seen(j).calls {
		if !c.awaitsResponse() || c.ask.step == stepUnknownMethod || !j.Usable(c.Exchange) {
			continue
		}
		t := trial{c, j}
		t.judged()
		responses := c.responses()
		if len(responses) == 0 {
			t.fault("response", "a JSON-RPC response", c.outcome())
		}
		// One without an id answers a notification, which is that check's finding.
		if responses = slices.DeleteFunc(responses, func(m message) bool { return m.id() == "" }); len(responses) > 1 {
			t.fault("response", "one response", strconv.Itoa(len(responses))+", with the ids "+describeID(responses[0])+" and "+describeID(responses[1]))
		}
	}
}

// judgeIDs takes in calls that timed out, since over stdio a wrong id can be the cause.
func judgeIDs(j *engine.Judge) {
	for _, c := range seen(j).calls {
		if response := c.response(); c.awaitsResponse() && c.usable() && response.value != nil {
			t := trial{c, j}
			if t.judged(); response.id() != c.sent.id() {
				t.fault("/id", c.sent.id(), describeID(response))
			}
		}
	}
}

func judgeNotification(t trial) {
	if t.ask.notification {
		t.judged()
	}
	responses := t.responses()
	for _, m := range responses {
		// Over stdio the response to a notification can turn up during any later call.
		stray := t.conv.run.stdio() && m.id() == "" && (len(responses) > 1 || !t.sent.isRequest())
		if stray || t.ask.notification && t.OK() {
			t.fault("response", "no response to a notification", m.outcome())
			return
		}
	}
}

func judgeBatch(newest bool) func(*engine.Judge) {
	return onStepWhere(stepBatch, func(c *call) bool { return (c.conv.run.latestHandshake() == wire.V20250326) == newest }, func(t trial) {
		t.judged()
		for _, request := range decodeAll(lines(t.Request.Body)) {
			if request.batched && !slices.ContainsFunc(t.responses(), func(m message) bool { return m.id() == request.id() }) {
				actual := "none"
				if t.Status() >= http.StatusBadRequest {
					actual = t.outcome()
				}
				t.fault("response", "a result for the batched request "+request.id(), actual)
				return
			}
		}
	})
}

func describeID(m message) string {
	if !m.has("id") {
		return string(engine.Nothing)
	}
	return engine.Show(m.field("id"))
}
