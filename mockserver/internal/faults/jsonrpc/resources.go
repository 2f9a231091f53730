package jsonrpc

import (
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func resourceFaults() []Fault {
	list, templates, read := to("resources/list"), to("resources/templates/list"), to("resources/read")
	notFound := func(rewrite Rewriting) Action { return onError(rewrite, wire.ResourceNotFound, wire.InvalidParams) }
	extra := func(uri string) Action {
		readsIt := func(c *Call) bool { return read(c) && param(c, "uri") == uri }
		return Either(readsIt, notFound(withResult(`{"contents":[{"text":"Buy milk.","uri":"`+uri+`"}]}`)),
			OnlyIf(list, add("resources", `{"name":"notes","uri":"`+uri+`"}`)))
	}
	return []Fault{
		Must("nameless-resources", "resources.list", "Listed resources have no `name`.", list, edit(Remove("resources/*/name"))),
		Must("bad-uri-template", "resources.templates", "A resource template has an unclosed brace.",
			templates, add("resourceTemplates", `{"name":"user","uriTemplate":"users://{id/profile"}`)),
		Legal("no-templates", "`resources/templates/list` is an unknown method.", templates, respond(noSuchMethod)),
		Must("path-as-uri", "resources.uris", "A resource's `uri` is a file path with a space in it.", Always, extra("notes/to do.txt")),
		Legal("unusual-uri", "A resource's `uri` has no authority, and has an escape, a query and a fragment.", Always, extra("urn:example:caf%C3%A9?v=1#top")),
		Must("contents-without-uri", "resources.read", "A resource's contents lack `uri`.", read, edit(Remove("contents/*/uri"))),
		Must("blob-not-base64", "resources.read", "A resource has a `blob` that is not base64.",
			read, add("contents", `{"uri":"urn:example:logo","blob":"<raw bytes>"}`)),
		Legal("several-contents", "A read gives a second part, under another URI and with no `mimeType`.",
			read, add("contents", `{"uri":"urn:example:logo","blob":"R0lGODlhAQABAAAAACw="}`)),
		Should("unreadable-resource", "resources.readable", "A listed resource cannot be read.", list, add("resources", `{"name":"gone","uri":"urn:example:gone"}`)),
		Legal("web-resource", "A listed `https` resource is left for the client to fetch.",
			list, add("resources", `{"name":"guide","uri":"https://docs.example.invalid/guide"}`)),
		Must("missing-resource-empty", "resources.not-found", "A stateless read of an unknown resource gives empty `contents`.",
			AllOf(read, stateless, Not(mistypedURI)), notFound(withResult(`{"contents":[]}`))),
		Must("missing-resource-old-code", "resources.not-found", "A stateless read of an unknown resource gets the retired -32002.",
			AllOf(read, stateless), notFound(withCode(wire.ResourceNotFound))),
		Should("missing-resource-internal-error", "resources.not-found-code", "After a handshake, an unknown resource gets -32603.",
			AllOf(read, handshake), notFound(withCode(wire.InternalError))),
		Legal("missing-resource-invalid-params", "After a handshake, an unknown resource gets the stateless revision's -32602.",
			read, notFound(withCode(wire.InvalidParams))),
		Should("no-subscribe", "resources.subscribe", "`subscribe` is declared, but `resources/subscribe` is an unknown method.",
			to("resources/subscribe", "resources/unsubscribe"), respond(noSuchMethod)),
	}
}

func promptFaults() []Fault {
	list, get, complete := to("prompts/list"), to("prompts/get"), to("completion/complete")
	return []Fault{
		Must("null-prompts", "prompts.list", "`prompts` is null, as an empty slice becomes in Go.", list, edit(Set("prompts", nil))),
		Legal("no-prompts", "Prompts are declared, and there are none.", list, edit(Set("prompts", []any{}))),
		Must("system-role", "prompts.get", "A prompt's messages have the role `system`.", get, edit(Set("messages/*/role", "system"))),
		Legal("prompt-embeds-argument", "A prompt takes its arguments for the URIs of resources that it embeds.", get, onResult(func(a *Answer, c *Call) {
			for _, uri := range As[Object](param(c, "arguments")) {
				with(At("result/messages", Append(Object{"role": "user", "content": Object{"type": "resource", "resource": Object{"uri": uri, "text": ""}}})))(a, c)
			}
		})),
		Should("unavailable-prompt", "prompts.available", "A listed prompt cannot be got.", list, add("prompts", `{"name":"retired"}`)),
		Should("unknown-prompt-internal-error", "prompts.unknown", "An unknown prompt gets -32603.", get, onErrorSaying("no prompt", withCode(wire.InternalError))),
		Should("missing-argument-ignored", "prompts.missing-argument", "A prompt is served without a required argument.",
			get, onErrorSaying("argument", withResult(`{"messages":[{"role":"user","content":{"type":"text","text":"Tell me about undefined."}}]}`))),
		Should("no-completion", "completion.served", "`completions` is declared, but `completion/complete` is an unknown method.", complete, respond(noSuchMethod)),
		Must("undeclared-completions", "completion.declared", "Arguments are completed, but the capability is not declared.",
			calls, Either(complete, edit(Set("completion/values", []string{"go"})), OnlyIf(to("initialize", "server/discover"), edit(Remove("capabilities/completions"))))),
		Legal("no-completions", "Completions are not declared, and there are none.",
			calls, Either(complete, edit(Set("completion/values", []string{})), OnlyIf(to("initialize", "server/discover"), edit(Remove("capabilities/completions"))))),
		Must("too-many-completions", "completion.result", "A completion has 101 values.", complete, edit(Set("completion", Object{"values": make([]string, 101)}))),
	}
}
