package jsonrpc

import (
	"encoding/json"
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func messageFaults() []Fault {
	idZero := func(c *Call) bool { return string(message(c).ID) == "0" }
	batches := func(c *Call) bool { return As[[]any](c.Field()) != nil }
	noBatches := refuse("Batches are not supported")
	askAgain := func(result any) any {
		return Object{"_meta": Field(result, "_meta"), "resultType": "input_required", "requestState": "again"}
	}
	return []Fault{
		Must("no-version-tag", "messages.envelope", "The response to `ping` lacks `\"jsonrpc\": \"2.0\"`.", ping, onAny(with(Remove("jsonrpc")))),
		Must("null-error", "messages.envelope", "The result of `ping` has `\"error\": null` beside it, as in JSON-RPC 1.0.", ping, onResult(with(Set("error", nil)))),
		Must("null-result", "messages.envelope", "The result of `ping` is null, not an object.", ping, edit(To(nil))),
		Legal("null-id-errors", "An error whose request was not read has `\"id\": null`, as in JSON-RPC itself.",
			AllOf(Method(http.MethodPost), Not(to(wire.Listen))), onAny(with(At("id", Swap(Absent{}, nil))))),
		Must("error-without-message", "messages.envelope", "The error for an unknown method has no `message`.",
			calls, onError(with(Remove("error/message")), wire.MethodNotFound)),
		Must("id-as-string", "messages.id", "The response to `ping` has a numeric id in quotes.", ping, onAny(with(At("id", Only(json.Number.String))))),
		Must("id-zero-ignored", "messages.answered", "A request with id 0 is taken for a notification.", idZero, bare(http.StatusAccepted)),
		Must("answers-twice", "messages.answered", "`ping` gets its response twice.",
			ping, onAny(func(a *Answer, _ *Call) { setResponse(a, response(a), response(a)) })),
		Must("unknown-method-succeeds", "messages.unknown-method", "An unknown method gets an empty result.",
			handshakeCalls, onError(withResult(`{}`), wire.MethodNotFound)),
		Should("unknown-method-internal-error", "messages.unknown-method-code", "An unknown method gets -32603.",
			handshakeCalls, onError(withCode(wire.InternalError), wire.MethodNotFound)),
		Must("answers-notifications", "messages.notification", "An unknown notification gets an error response.", unknownNotifications, respond(noSuchMethod)),
		Should("no-batches", "messages.batch-superseded", "Batches are refused, even at 2025-03-26.", batches, noBatches),
		Must("2025-03-26-without-batches", "messages.batch", "Only 2025-03-26 is served, and its batches are refused.",
			Always, Either(batches, noBatches, onlyRevision(revisions.V20250326))),
		Must("no-result-type", "messages.result-type", "Stateless results lack `resultType`.", statelessCalls, edit(Remove("resultType"))),
		Must("undeclared-input-request", "messages.input-required", "`prompts/get` asks for the roots of a client that declared none.",
			AllOf(to("prompts/get"), stateless), edit(askAgain, Set("inputRequests", Object{"roots": Object{"method": "roots/list"}}))),
		Legal("asks-again", "A stateless read, prompt or tool call is `input_required` until it is sent again with its `requestState`.",
			AllOf(to("resources/read", "prompts/get", "tools/call"), stateless, lacks("requestState")), edit(askAgain)),
		Must("reserved-error-code", "messages.error-codes", "An unknown tool gets -32050, which is reserved for the specification.",
			AllOf(callTool, stateless), onError(withCode(-32050), wire.InvalidParams)),
		Must("foreign-error-id", "messages.error-id", "The error for a missing `clientCapabilities` has the id 0.",
			statelessCalls, onErrorSaying("clientCapabilities", with(Set("id", 0)))),
		Must("invented-result-type", "messages.result-type", "An extension is declared, and a completion has the `resultType` `banana`.", statelessCalls,
			Either(to("completion/complete"), edit(Set("resultType", "banana")), OnlyIf(to("server/discover"), declareExtension("com.example/undo")))),
		Legal("extra-members", "Results have members that the specification does not name, and errors have `data`.",
			AllOf(calls, Not(to("ping", "logging/setLevel"))),
			onAny(with(Set("result/servedBy", Object{"region": "north", "load": 0.25}), At("error/data", Swap(Absent{}, []any{"anything", 1, nil}))))),
	}
}

func metadataFaults() []Fault {
	lacksMeta := func(key string) Condition { return AllOf(statelessCalls, lacks("_meta", wire.MetaPrefix+key)) }
	addMeta := func(key string) Action { return edit(At("_meta", Merge(Object{key: "7f3a"}))) }
	return []Fault{
		Must("bad-meta-key", "meta.keys", "Results have a `_meta` key with a space in it.", calls, addMeta("trace id")),
		Legal("vendor-meta", "Every result, even an empty one, has a vendor's key in `_meta`.", calls, addMeta("com.example-corp.api/trace_id.v2")),
		Must("bad-tool-meta-key", "meta.item-keys", "Tools have a `_meta` key with a space in it.", listTools, edit(Set("tools/*/_meta", Object{"output template": 1}))),
		Legal("vendor-tool-meta", "Tools have a vendor's key in `_meta`.", listTools, edit(Set("tools/*/_meta", Object{"vendor/outputTemplate": 1}))),
		Must("unprefixed-extension", "capabilities.extension-names", "An extension is named without a prefix.", to("server/discover"), declareExtension("undo")),
		Legal("unknown-extension", "An extension that the suite does not know is declared.", to("server/discover"), declareExtension("com.example/undo")),
		Must("capabilities-assumed", "meta.required", "A stateless request without `clientCapabilities` is served.",
			lacksMeta("clientCapabilities"), sendMeta("clientCapabilities", Object{})),
		Must("client-info-required", "meta.client-info-optional", "A stateless request without the optional `clientInfo` is refused.",
			lacksMeta("clientInfo"), respond(refusal(wire.InvalidParams, "clientInfo is required"))),
		Should("anonymous-results", "meta.server-info", "Stateless results do not name the server.", statelessCalls, edit(Remove("_meta"))),
		Must("no-cache-hints", "caching.hints", "A stateless `tools/list` has neither `ttlMs` nor `cacheScope`.",
			AllOf(listTools, stateless), edit(Remove("ttlMs"), Remove("cacheScope"))),
		Must("negative-ttl", "caching.hints", "A stateless `resources/read` has a `ttlMs` of -1.", AllOf(to("resources/read"), stateless), edit(Set("ttlMs", -1))),
		Legal("long-ttl", "Stateless results say that anyone may cache them for a day.",
			statelessCalls, edit(At("ttlMs", Swap(json.Number("0"), 86_400_000)), At("cacheScope", Swap("private", "public")))),
	}
}

func declareExtension(name string) Action {
	return edit(Set("capabilities/extensions", Object{name: Object{}}))
}
