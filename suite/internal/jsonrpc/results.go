package jsonrpc

import (
	"maps"
	"slices"
	"time"

	"github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	resultComplete      = "complete"
	resultInputRequired = "input_required"
	// lastReservedCode ends the range that the specification keeps for codes of its own.
	lastReservedCode = -32099

	// The pause before a retry grows by retryPause each time.
	maxRetries = 8
	retryPause = 50 * time.Millisecond
)

// interim reports whether the result is of a type that stands in for the method's own.
func (c *call) interim() bool {
	resultType := engine.Text(c.result(), "resultType")
	return c.conv.stateless() && (resultType == resultInputRequired ||
		resultType != "" && resultType != resultComplete && c.conv.hasExtensions())
}

func (c *conversation) hasExtensions() bool { return len(objectAt(c.capabilities, "extensions")) > 0 }

// declined reports whether a call got an error or an interim result, and so has no final result to judge.
func (c *call) declined() bool { return c.response().failed() || c.interim() }

func mayRequireInput(method string) bool {
	return method == methodCallTool || method == methodGetPrompt || method == methodReadResource
}

// retry repeats a request for as long as the server asks for nothing but its requestState back.
func (c *conversation) retry(last *call) *call {
	again := last.ask
	for round := range maxRetries {
		result := last.result()
		state, given := result["requestState"].(string)
		if !c.run.Sends(2) || !given || result["resultType"] != resultInputRequired || len(objectAt(result, "inputRequests")) > 0 ||
			again.malformed || !mayRequireInput(again.method) {
			break
		}
		c.run.Pause(time.Duration(round) * retryPause)
		again.requestState, last.retried = &state, true
		last = c.exchange(again)
	}
	return last
}

func resultChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.messages.result-type", Level: must,
		Requirement: "Each stateless result has a resultType that the protocol or a declared extension defines.",
		Reason:      "The result MUST include resultType, and a client treats one that it does not know as invalid.",
		Source:      cite(wire.V20260728, "basic#resulttype"), Probes: probes(probeMessages), Absent: notStateless,
		Judge: wherever(wire.V20260728, func(t trial) {
			result := t.result()
			if result == nil {
				return
			}
			resultType, present := result["resultType"]
			if !present {
				resultType = engine.Nothing
			}
			if _, named := resultType.(string); !named || !t.conv.hasExtensions() {
				t.expect("/result/resultType", resultType).
					To(gomega.BeElementOf(resultComplete, resultInputRequired), `"complete" or "input_required"`)
			}
			t.judged()
		}),
	}, {
		ID: "context.messages.input-required", Level: must,
		Requirement: "An input_required result answers only tools/call, prompts/get or resources/read, can be retried, and asks only for what the client declared.",
		Reason: "It MUST have inputRequests or requestState, and MUST NOT ask for a capability that the client lacks. " +
			"The suite declares none, so a server that needs one owes it the error -32021.",
		Source: cite(wire.V20260728, "basic/patterns/mrtr#server-requirements-basic-workflow"), Probes: probes(probeReads, probePromptGets),
		Absent: "no result asked for more input",
		Judge:  wherever(wire.V20260728, judgeInputRequired),
	}, {
		ID: "context.messages.error-codes", Level: must,
		Requirement: "No stateless error has a retired code, or an undefined one from -32020 to -32099.",
		Reason:      "The range is reserved for the specification, and -32002 and -32042 MUST NOT be sent any more.",
		Source:      cite(wire.V20260728, "basic#error-codes"), Probes: probes(probeMessages), Absent: notStateless,
		Judge: wherever(wire.V20260728, func(t trial) {
			// The code for a missing resource is context.resources.not-found's finding.
			if response := t.response(); response.failed() && t.ask.step != stepAbsentResource {
				code := response.code()
				if t.judged(); code == codeResourceNotFound || code < codeUnsupportedVersion && code >= lastReservedCode {
					t.fault("/error/code", "a code that revision 2026-07-28 allows", engine.Show(code))
				}
			}
		}),
	}}
}

func judgeInputRequired(t trial) {
	result := t.result()
	if result["resultType"] != resultInputRequired {
		return
	}
	requests := objectAt(result, "inputRequests")
	_, hasState := result["requestState"].(string)
	t.judged()
	switch {
	case !mayRequireInput(t.ask.method):
		t.fault("/result/resultType", `"complete"`, `"input_required"`)
	case len(requests) > 0:
		first := requests[slices.Min(slices.Collect(maps.Keys(requests)))]
		t.fault("/result/inputRequests", "no request to a client that declared no capabilities", engine.Show(engine.Text(first, "method")))
	case requests == nil && !hasState:
		t.fault("/result", "inputRequests or a requestState string", "neither")
	}
}

// judgeFinalResult holds a result to its shape. An error breaks no MUST, and is left to other checks.
func judgeFinalResult(definition string) func(trial) {
	return func(t trial) {
		if !t.declined() || t.methodMissing() && !t.judge.Corrected(2) {
			t.expectResult(definition)
		}
	}
}

// expectNoError lets a server say that it needs a capability, since the suite declares none.
func expectNoError(t trial) {
	if t.judged(); t.response().failed() && t.response().code() != codeMissingCapability {
		t.fault("response", "a result", t.outcome())
	}
}
