package checks

import (
	"maps"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// lastReservedCode ends the range that the specification keeps for codes of its own.
const lastReservedCode = -32099

func hasResult(c *call) bool { return c.Result() != nil }

func resultChecks() []engine.Check {
	interim := onTheNewerWire().Beside(allReads).Beside(allPromptGets).
		Where(func(c *call) bool { return c.Result()["resultType"] == client.ResultInputRequired }, "no result asked for more input")
	// The code for a missing resource is context.resources.not-found's finding.
	failures := onTheNewerWire().Where(func(c *call) bool { return c.Failed() && c.Ask.Subject != noSuchResource }, "the server sent no error")

	refusals := everyCall.Where(func(c *call) bool {
		return c.Conversation.Judged && c.Ask.Malformed && c.Outgoing.Method() != "" && c.Outgoing.IsRequest() && c.Failed() && c.Answer().ID() != ""
	}, "no such error had an id").Beside(byCapability(stateless))

	return engine.About{From: firstStateless}.Checks(
		onTheNewerWire().Where(hasResult, "").Must("context.messages.result-type",
			"Each stateless result has a resultType that the protocol or a declared extension defines.",
			"The result MUST include resultType, and a client treats one that it does not know as invalid.",
			func(g *engine.G, c *call) {
				defined := BeElementOf(client.ResultComplete, client.ResultInputRequired)
				// An extension that only the server has is not in use.
				if c.Conversation.HasExtensions() && (!g.Corrected(2) || c.Outgoing.Has("params", "_meta", client.MetaCapabilities, "extensions")) {
					defined = Described("a string", BeAssignableToTypeOf(""))
				}
				g.Expect(c).To(HaveJSON("/result/resultType", defined))
			}).With(page("basic#resulttype")),
		interim.Must("context.messages.input-required",
			"An input_required result answers only tools/call, prompts/get or resources/read, can be retried, and asks only for what the client declared.",
			"It MUST have inputRequests or requestState, and MUST NOT ask for a capability that the client lacks. "+
				"A server that needs one owes the client the error -32021.",
			expect(New(wrongInterimResult))).With(page("basic/patterns/mrtr#server-requirements-basic-workflow")),
		refusals.Must("context.messages.error-id", "The error for a wrong header or _meta has the id of its request, or none.",
			"An error MUST have the request's id, unless that could not be read.",
			func(g *engine.G, c *call) { g.Expect(c).To(HaveJSON("/id", beTheID(c.Outgoing.ID()))) }).With(page("basic#error-responses")),
		failures.Must("context.messages.error-codes", "No stateless error has a retired code, or an undefined one from -32020 to -32099.",
			"The range is reserved for the specification, and -32002 and -32042 MUST NOT be sent any more.",
			func(g *engine.G, c *call) {
				undefined := And(BeNumerically("<", client.CodeUnsupportedVersion), BeNumerically(">=", lastReservedCode))
				g.Expect(c).To(Have("/error/code", c.Code(),
					Described("a code that revision "+c.Revision()+" allows", Not(Or(Equal(client.CodeResourceNotFound), undefined)))))
			}).With(page("basic#error-codes")),
	)
}

func wrongInterimResult(c *call) []Mismatch {
	requests := client.ObjectAt(c.Result(), "inputRequests")
	_, hasState := c.Result()["requestState"].(string)
	undeclared := keep(slices.Sorted(maps.Keys(requests)), func(key string) bool {
		return c.Conversation.Handlers[engine.Text(requests[key], "method")].Answer == nil
	})
	switch {
	case !client.MayRequireInput(c.Ask.Method):
		return Differs("/result/resultType", Show(client.ResultComplete), client.ResultInputRequired)
	case len(undeclared) > 0:
		return Differs("/result/inputRequests", "no request for what the client did not declare", engine.Text(requests[undeclared[0]], "method"))
	case requests == nil && !hasState:
		return Differs("/result", "inputRequests or a requestState string", Words("neither"))
	}
	return nil
}
