package jsonrpc

import (
	"encoding/json"
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const confirmation = `{"method":"elicitation/create","params":{"message":"Go on?","requestedSchema":{"type":"object","properties":{"sure":{"type":"boolean"}}}}}`

// inputFaults have the calculator ask a stateless client for something before it works.
func inputFaults() []Fault {
	unasked := func(c *Call) bool {
		return callTool(c) && stateless(c) && param(c, "name") == "calculator" && lacks("inputResponses")(c)
	}
	bare := lacks("_meta", wire.MetaPrefix+"clientCapabilities", "elicitation")
	needed := Object{"requiredCapabilities": Object{"elicitation": Object{}}}
	ask := func(request string, data any) Action {
		lacking := Together(withError(http.StatusBadRequest, missingCapability, "The tool asks first"), with(Set("error/data", data)),
			func(a *Answer, c *Call) { WithBody("application/json", lastMessage(a))(a, c) })
		return Either(bare, onResult(lacking), edit(func(result any) any {
			return Object{"_meta": Field(result, "_meta"), "resultType": "input_required", "inputRequests": Object{"first": json.RawMessage(request)}}
		}))
	}
	capable := func(c *Call) bool { return initialize(c) && param(c, "capabilities", "elicitation", "form") != nil }
	return []Fault{
		Legal("asks-to-confirm", "A stateless call of the calculator needs a client that can fill in a form.", unasked, ask(confirmation, needed)),
		Legal("asks-for-roots", "A stateless call of the calculator needs the client's roots.", unasked, ask(`{"method":"roots/list"}`, needed)),
		Must("nested-form", "messages.server-requests", "The calculator asks for a form with an object in it.", unasked,
			ask(`{"method":"elicitation/create","params":{"message":"Who?","requestedSchema":{"type":"object","properties":{"user":{"type":"object"}}}}}`, needed)),
		Must("undeclared-url-mode", "messages.server-requests", "The calculator asks a client that has only forms to open a URL.", unasked,
			ask(`{"method":"elicitation/create","params":{"mode":"url","message":"Sign in","url":"https://login.example.invalid"}}`, needed)),
		Must("capability-unnamed", "messages.missing-capability", "The error -32021 does not say which capability is missing.", unasked, ask(confirmation, Object{})),
		Must("form-capability-refused", "clients.capable", "`initialize` is refused when `elicitation` has the member `form`.",
			capable, respond(refusal(wire.InvalidParams, `Unrecognized field "form"`))),
		Should("asks-too-early", "lifecycle.no-early-requests", "The server sends a request of its own before it answers `initialize`.",
			initialize, onResult(func(a *Answer, _ *Call) {
				setResponse(a, Object{"jsonrpc": "2.0", "id": "early", "method": "example/hello"}, response(a))
			})),
	}
}
