package faults

import (
	"encoding/json"
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func rpcMessageFaults() []Fault {
	idZero := func(c *Call) bool { return string(c.rpcMessage().ID) == "0" }
	handshakeCalls, statelessCalls := allOf(rpcCalls, rpcHandshake), allOf(rpcCalls, rpcStateless)
	return []Fault{
		rpcFault(BreaksMust, "no-version-tag", "messages.envelope", "The response to `ping` lacks `\"jsonrpc\": \"2.0\"`.",
			rpcTo("ping"), rpcEdit(func(_ *Call, a *rpcAnswer) { delete(a.response, "jsonrpc") })),
		rpcFault(BreaksMust, "null-error", "messages.envelope", "The result of `ping` has `\"error\": null` beside it, as in JSON-RPC 1.0.",
			rpcTo("ping"), rpcEdit(func(_ *Call, a *rpcAnswer) {
				if a.code() == 0 {
					a.response["error"] = nil
				}
			})),
		rpcFault(BreaksMust, "null-result", "messages.envelope", "The result of `ping` is null, not an object.",
			rpcTo("ping"), rpcEdit(func(_ *Call, a *rpcAnswer) {
				if a.code() == 0 {
					a.response["result"] = nil
				}
			})),
		rpcLegal("null-id-errors", "An error whose request was not read has `\"id\": null`, as in JSON-RPC itself.",
			allOf(method(http.MethodPost), not(rpcTo(wire.Listen))), rpcEdit(func(_ *Call, a *rpcAnswer) {
				if _, found := a.response["id"]; !found {
					a.response["id"] = nil
				}
			})),
		rpcFault(BreaksMust, "error-without-message", "messages.envelope", "The error for an unknown method has no `message`.",
			rpcCalls, rpcOnError(func(_ *Call, a *rpcAnswer) { delete(rpcAt(a.response, "error"), "message") }, wire.MethodNotFound)),
		rpcFault(BreaksMust, "id-as-string", "messages.id", "The response to `ping` has a numeric id in quotes.",
			rpcTo("ping"), rpcEdit(func(_ *Call, a *rpcAnswer) {
				if id, numeric := a.response["id"].(json.Number); numeric {
					a.response["id"] = id.String()
				}
			})),
		rpcFault(BreaksMust, "id-zero-ignored", "messages.answered", "A request with id 0 is taken for a notification.",
			idZero, rpcPlain(http.StatusAccepted, "")),
		rpcFault(BreaksMust, "answers-twice", "messages.answered", "`ping` gets its response twice.",
			rpcTo("ping"), rpcEdit(func(_ *Call, a *rpcAnswer) { a.before = append(a.before, a.response) })),
		rpcFault(BreaksMust, "unknown-method-succeeds", "messages.unknown-method", "An unknown method gets an empty result.",
			handshakeCalls, rpcOnError(rpcSucceed(`{}`), wire.MethodNotFound)),
		rpcFault(BreaksShould, "unknown-method-internal-error", "messages.unknown-method-code", "An unknown method gets -32603.",
			handshakeCalls, rpcOnError(rpcRecode(wire.InternalError), wire.MethodNotFound)),
		rpcFault(BreaksMust, "answers-notifications", "messages.notification", "An unknown notification gets an error response.",
			rpcUnknownNotifications, rpcNoSuchMethod()),
		rpcFault(BreaksShould, "no-batches", "messages.batch-superseded", "Batches are refused, even at 2025-03-26.",
			rpcBatches, rpcRefuse(wire.InvalidRequest, "Batches are not supported")),
		rpcFault(BreaksMust, "2025-03-26-without-batches", "messages.batch", "Only 2025-03-26 is served, and its batches are refused.",
			always, either(rpcBatches, rpcRefuse(wire.InvalidRequest, "Batches are not supported"), rpcOnlyRevision(revisions.V20250326))),
		rpcFault(BreaksMust, "no-result-type", "messages.result-type", "Stateless results lack `resultType`.",
			statelessCalls, rpcEditResult(func(result object) { delete(result, "resultType") })),
		rpcFault(BreaksMust, "undeclared-input-request", "messages.input-required", "`prompts/get` asks for the roots of a client that declared none.",
			allOf(rpcTo("prompts/get"), rpcStateless), rpcEditResult(func(result object) {
				rpcAskAgain(result)
				result["inputRequests"] = object{"roots": object{"method": "roots/list"}}
			})),
		rpcLegal("asks-again", "A stateless read, prompt or tool call is `input_required` until it is sent again with its `requestState`.",
			allOf(rpcTo("resources/read", "prompts/get", "tools/call"), rpcStateless, func(c *Call) bool { return c.rpcParams()["requestState"] == nil }),
			rpcEditResult(rpcAskAgain)),
		rpcFault(BreaksMust, "reserved-error-code", "messages.error-codes", "An unknown tool gets -32050, which is reserved for the specification.",
			allOf(rpcTo("tools/call"), rpcStateless), rpcOnError(rpcRecode(-32050), wire.InvalidParams)),
		rpcLegal("extra-members", "Results have members that the specification does not name, and errors have `data`.",
			allOf(rpcCalls, not(rpcTo("ping", "logging/setLevel"))), rpcEdit(func(_ *Call, a *rpcAnswer) {
				rpcAt(a.response, "result")["servedBy"] = object{"region": "north", "load": 0.25}
				if failure := rpcAt(a.response, "error"); failure["data"] == nil {
					failure["data"] = []any{"anything", 1, nil}
				}
			})),
	}
}

// rpcAskAgain turns a result into one that wants the request sent again.
func rpcAskAgain(result object) {
	meta := result["_meta"]
	clear(result)
	result["_meta"], result["resultType"], result["requestState"] = meta, "input_required", "again"
}

func rpcMetadataFaults() []Fault {
	statelessCalls := allOf(rpcCalls, rpcStateless)
	lacks := func(key string) condition {
		return func(c *Call) bool { return rpcAt(c.rpcParams(), "_meta")[wire.MetaPrefix+key] == nil }
	}
	addMeta := func(key string) action {
		return rpcEditResult(func(result object) {
			meta := rpcAt(result, "_meta")
			meta[key], result["_meta"] = "7f3a", meta
		})
	}
	return []Fault{
		rpcFault(BreaksMust, "bad-meta-key", "meta.keys", "Results have a `_meta` key with a space in it.", rpcCalls, addMeta("trace id")),
		rpcLegal("vendor-meta", "Every result, even an empty one, has a vendor's key in `_meta`.", rpcCalls, addMeta("com.example-corp.api/trace_id.v2")),
		rpcFault(BreaksMust, "capabilities-assumed", "meta.required", "A stateless request without `clientCapabilities` is served.",
			allOf(statelessCalls, lacks("clientCapabilities")), func(w http.ResponseWriter, c *Call) {
				c.rpcEditParams(func(params object) { rpcAt(params, "_meta")[wire.MetaPrefix+"clientCapabilities"] = object{} })
				c.Forward(w)
			}),
		rpcFault(BreaksMust, "client-info-required", "meta.client-info-optional", "A stateless request without the optional `clientInfo` is refused.",
			allOf(statelessCalls, lacks("clientInfo")), rpcRefuse(wire.InvalidParams, "clientInfo is required")),
		rpcFault(BreaksShould, "anonymous-results", "meta.server-info", "Stateless results do not name the server.",
			statelessCalls, rpcEditResult(func(result object) { delete(result, "_meta") })),
		rpcFault(BreaksMust, "no-cache-hints", "caching.hints", "A stateless `tools/list` has neither `ttlMs` nor `cacheScope`.",
			allOf(rpcTo("tools/list"), rpcStateless), rpcEditResult(func(result object) {
				delete(result, "ttlMs")
				delete(result, "cacheScope")
			})),
		rpcFault(BreaksMust, "negative-ttl", "caching.hints", "A stateless `resources/read` has a `ttlMs` of -1.",
			allOf(rpcTo("resources/read"), rpcStateless), rpcEditResult(func(result object) { result["ttlMs"] = -1 })),
		rpcLegal("long-ttl", "Stateless results say that anyone may cache them for a day.",
			statelessCalls, rpcEditResult(func(result object) {
				if result["ttlMs"] != nil {
					result["ttlMs"], result["cacheScope"] = 86_400_000, "public"
				}
			})),
	}
}
