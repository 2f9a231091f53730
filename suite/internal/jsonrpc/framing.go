package jsonrpc

import (
	"net/http"

	"github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// framingChecks come first, since nothing else can be judged in an answer that cannot be read.
func framingChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.stdio.clean-stdout", Level: must,
		Requirement: "Every line that the server writes to stdout is one JSON-RPC message.",
		Reason:      "The server MUST NOT write anything else to stdout, and a message MUST NOT span lines. Logs belong on stderr.",
		Source:      cite(wire.V20260728, "basic/transports/stdio"),
		Absent:      "the server is not reached over stdio",
		Judge:       judgeStdout,
	}, {
		ID: "context.http.content-type", Level: must, Gate: true,
		Requirement: "A request is answered as application/json or text/event-stream.",
		Reason:      "The server MUST use one of the two; a client reads nothing else.",
		Source:      cite(wire.V20260728, "basic/transports/streamable-http#sending-messages"),
		Absent:      notHTTP,
		Judge: wherever(wire.V20241105, func(t trial) {
			// A request that gets 202 or an empty body has no response at all, which is another check's finding.
			if t.sent.isRequest() && t.OK() && t.Status() != http.StatusAccepted && len(t.Body()) > 0 {
				t.expect("Content-Type header", t.MediaType()).
					To(gomega.BeElementOf("application/json", eventStream), "application/json or "+eventStream)
			}
		}),
	}, {
		ID: "context.messages.json", Level: must, Gate: true,
		Requirement: "Each body, and each event of a stream, is one JSON value in UTF-8.",
		Reason:      "Messages are JSON-RPC and MUST be encoded in UTF-8.",
		Source:      cite(wire.V20260728, "basic/transports"),
		Absent:      notHTTP,
		Judge: wherever(wire.V20241105, func(t trial) {
			if !t.OK() || !t.sent.isRequest() && t.MediaType() != eventStream {
				return
			}
			t.judged()
			for _, m := range t.messages() {
				if m.notJSON != nil {
					t.fault("body", "JSON in UTF-8", m.notJSON.Error())
				}
			}
		}),
	}}
}

func judgeStdout(j *engine.Judge) {
	if !seen(j).stdio() {
		return
	}
	for _, c := range seen(j).calls {
		if !c.conv.judged || c.Response == nil {
			continue
		}
		t := trial{c, j}
		t.judged()
		for _, m := range c.messages() {
			switch {
			case m.beyondLimits():
			case m.notJSON != nil:
				t.fault("stdout", "a JSON-RPC message", m.text+" ("+m.notJSON.Error()+")")
			case !m.isResponse() && !m.has("method"):
				t.fault("stdout", "a JSON-RPC message", engine.Show(m.value))
			}
		}
	}
}
