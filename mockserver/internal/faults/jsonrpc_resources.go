package faults

import (
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

func rpcResourceFaults() []Fault {
	list, templates, read := rpcTo("resources/list"), rpcTo("resources/templates/list"), rpcTo("resources/read")
	notFound := func(edit func(*Call, *rpcAnswer)) action {
		return rpcOnError(edit, wire.ResourceNotFound, wire.InvalidParams)
	}
	return []Fault{
		rpcFault(BreaksMust, "nameless-resources", "resources.list", "Listed resources have no `name`.",
			list, rpcEditItems("resources", func(resource object) { delete(resource, "name") })),
		rpcFault(BreaksMust, "bad-uri-template", "resources.templates", "A resource template has an unclosed brace.",
			templates, rpcAddItem("resourceTemplates", `{"name":"user","uriTemplate":"users://{id/profile"}`)),
		rpcLegal("no-templates", "`resources/templates/list` is an unknown method.", templates, rpcNoSuchMethod()),
		rpcFault(BreaksMust, "path-as-uri", "resources.uris", "A resource's `uri` is a file path with a space in it.", always, rpcExtraResource("notes/to do.txt")),
		rpcLegal("unusual-uri", "A resource's `uri` has no authority, and has an escape, a query and a fragment.",
			always, rpcExtraResource("urn:example:caf%C3%A9?v=1#top")),
		rpcFault(BreaksMust, "contents-without-uri", "resources.read", "A resource's contents lack `uri`.",
			read, rpcEditItems("contents", func(contents object) { delete(contents, "uri") })),
		rpcFault(BreaksMust, "blob-not-base64", "resources.read", "A resource has a `blob` that is not base64.",
			read, rpcAddItem("contents", `{"uri":"urn:example:logo","blob":"<raw bytes>"}`)),
		rpcLegal("several-contents", "A read gives a second part, under another URI and with no `mimeType`.",
			read, rpcAddItem("contents", `{"uri":"urn:example:logo","blob":"R0lGODlhAQABAAAAACw="}`)),
		rpcFault(BreaksShould, "unreadable-resource", "resources.readable", "A listed resource cannot be read.",
			list, rpcAddItem("resources", `{"name":"gone","uri":"urn:example:gone"}`)),
		rpcLegal("web-resource", "A listed `https` resource is left for the client to fetch.",
			list, rpcAddItem("resources", `{"name":"guide","uri":"https://docs.example.invalid/guide"}`)),
		rpcFault(BreaksMust, "missing-resource-empty", "resources.not-found", "A stateless read of an unknown resource gives empty `contents`.",
			allOf(read, rpcStateless), notFound(rpcSucceed(`{"contents":[]}`))),
		rpcFault(BreaksMust, "missing-resource-old-code", "resources.not-found", "A stateless read of an unknown resource gets the retired -32002.",
			allOf(read, rpcStateless), notFound(rpcRecode(wire.ResourceNotFound))),
		rpcFault(BreaksShould, "missing-resource-internal-error", "resources.not-found-code", "After a handshake, an unknown resource gets -32603.",
			allOf(read, rpcHandshake), notFound(rpcRecode(wire.InternalError))),
		rpcLegal("missing-resource-invalid-params", "After a handshake, an unknown resource gets the stateless revision's -32602.",
			read, notFound(rpcRecode(wire.InvalidParams))),
		rpcFault(BreaksShould, "no-subscribe", "resources.subscribe", "`subscribe` is declared, but `resources/subscribe` is an unknown method.",
			rpcTo("resources/subscribe", "resources/unsubscribe"), rpcNoSuchMethod()),
	}
}

// rpcExtraResource lists and serves one more resource.
func rpcExtraResource(uri string) action {
	quoted := string(encode(uri))
	readsIt := func(c *Call) bool { return rpcTo("resources/read")(c) && c.rpcParams()["uri"] == uri }
	return either(readsIt, rpcOnError(rpcSucceed(`{"contents":[{"text":"Buy milk.","uri":`+quoted+`}]}`), wire.ResourceNotFound, wire.InvalidParams),
		onlyIf(rpcTo("resources/list"), rpcAddItem("resources", `{"name":"notes","uri":`+quoted+`}`)))
}

func rpcPromptFaults() []Fault {
	list, get, complete := rpcTo("prompts/list"), rpcTo("prompts/get"), rpcTo("completion/complete")
	return []Fault{
		rpcFault(BreaksMust, "null-prompts", "prompts.list", "`prompts` is null, as an empty slice becomes in Go.",
			list, rpcEditResult(func(result object) { result["prompts"] = nil })),
		rpcLegal("no-prompts", "Prompts are declared, and there are none.", list, rpcEditResult(func(result object) { result["prompts"] = []any{} })),
		rpcFault(BreaksMust, "system-role", "prompts.get", "A prompt's messages have the role `system`.",
			get, rpcEditItems("messages", func(message object) { message["role"] = "system" })),
		rpcFault(BreaksShould, "unavailable-prompt", "prompts.available", "A listed prompt cannot be got.", list, rpcAddItem("prompts", `{"name":"retired"}`)),
		rpcFault(BreaksShould, "unknown-prompt-internal-error", "prompts.unknown", "An unknown prompt gets -32603.",
			get, rpcOnErrorSaying("no prompt", rpcRecode(wire.InternalError))),
		rpcFault(BreaksShould, "missing-argument-ignored", "prompts.missing-argument", "A prompt is served without a required argument.",
			get, rpcOnErrorSaying("argument", rpcSucceed(`{"messages":[{"role":"user","content":{"type":"text","text":"Tell me about undefined."}}]}`))),
		rpcFault(BreaksShould, "no-completion", "completion.served", "`completions` is declared, but `completion/complete` is an unknown method.",
			complete, rpcNoSuchMethod()),
		rpcFault(BreaksMust, "too-many-completions", "completion.result", "A completion has 101 values.",
			complete, rpcEditResult(func(result object) { result["completion"] = object{"values": make([]string, 101)} })),
	}
}
