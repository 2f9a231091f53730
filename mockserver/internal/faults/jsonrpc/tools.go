package jsonrpc

import (
	"encoding/json"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func toolFaults() []Fault {
	addTool := func(name, inputSchema string) Action {
		return add("tools", `{"name":"`+name+`","inputSchema":`+inputSchema+`}`)
	}
	structured := func(a *Answer, _ *Call) bool { return response(a, "result", "structuredContent") != nil }
	failed := func(a *Answer, _ *Call) bool { return response(a, "result", "isError") == true }
	calculator := func(c *Call) bool { return callTool(c) && param(c, "name") == "calculator" }
	mistyped := func(c *Call) bool { return jsonvalue.TypeOf(param(c, "arguments", "expression")) != "string" }
	return []Fault{
		Must("no-tools-list", "tools.list", "Tools are declared, but `tools/list` fails.", listTools, onResult(refusal(wire.InternalError, "The registry is down"))),
		Must("null-input-schema", "tools.list", "A tool's `inputSchema` is null.", listTools, addTool("reboot", `null`)),
		Must("invalid-input-schema", "tools.schemas", "A tool's schema has `\"required\": true` on a property, as in draft 3.",
			listTools, addTool("search", `{"type":"object","properties":{"query":{"type":"string","required":true}}}`)),
		Must("undeclared-dialect", "tools.schemas", "A tool's schema has a draft-07 tuple but no `$schema`, so it is read as 2020-12.",
			listTools, addTool("locate", `{"type":"object","properties":{"point":{"type":"array","items":[{"type":"number"},{"type":"number"}]}}}`)),
		Legal("draft-07-schema", "A tool's schema declares draft-07 and has a tuple, which 2020-12 spells otherwise.",
			listTools, addTool("locate", `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object",`+
				`"properties":{"point":{"type":"array","items":[{"type":"number"},{"type":"number"}]}}}`)),
		Legal("recursive-schema", "A tool's schema refers to itself, and has a pattern with a look-ahead and an unknown keyword.",
			listTools, addTool("admin.tree-WALK_2", `{"type":"object","x-order":1,"properties":{"children":{"type":"array","items":{"$ref":"#"}},`+
				`"label":{"type":"string","pattern":"^(?!tmp)[a-z]+$"}},"unevaluatedProperties":false}`)),
		Should("tool-name-with-space", "tools.names", "A tool's name has a space in it.", listTools, addTool("send mail", `{"type":"object"}`)),
		Should("duplicate-tool", "tools.unique", "The first tool is listed twice.", listTools, edit(At("tools", RepeatFirst))),
		Should("shuffled-tools", "tools.order", "Each stateless listing has the tools in another order.",
			AllOf(listTools, stateless), onResult(func(a *Answer, c *Call) {
				tools := As[[]any](response(a, "result", "tools"))
				turn := int(c.Counter("rpc-shuffled-tools").Add(1)) % max(len(tools), 1)
				with(Set("result/tools", append(tools[turn:], tools[:turn]...)))(a, c)
			})),
		Must("header-on-number", "tools.header-annotations", "A tool has `x-mcp-header` on a parameter of type `number`.",
			listTools, addTool("zoom", `{"type":"object","properties":{"factor":{"type":"number","x-mcp-header":"Factor"}}}`)),
		Must("header-inside-array", "tools.header-annotations", "A tool has `x-mcp-header` on the items of an array.",
			listTools, addTool("tag", `{"type":"object","properties":{"tags":{"type":"array","items":{"type":"string","x-mcp-header":"Tag"}}}}`)),
		Legal("nested-header", "A tool has `x-mcp-header` on a property of a property.",
			listTools, addTool("deploy", `{"type":"object","properties":{"to":{"type":"object","properties":{"zone":{"type":"integer","x-mcp-header":"Zone"}}}}}`)),
		Should("unknown-tool-as-result", "tools.unknown", "An unknown tool gets a result with `isError`, not a protocol error.",
			callTool, onError(withResult(`{"isError":true,"content":[{"type":"text","text":"Unknown tool"}]}`), wire.InvalidParams)),
		Must("content-as-string", "tools.call", "A tool's `content` is a string, not an array of blocks.", callTool, edit(Set("content", "done"))),
		Must("image-as-data-url", "tools.call", "A tool's image has a data URL where base64 belongs.",
			callTool, add("content", `{"type":"image","mimeType":"image/gif","data":"data:image/gif;base64,R0lGODlhAQABAAAAACw="}`)),
		Must("image-type-png", "content.media-types", "A tool's image has the `mimeType` `png`.",
			callTool, add("content", `{"type":"image","mimeType":"png","data":"R0lGODlhAQABAAAAACw="}`)),
		Legal("audio-type-with-codec", "A tool's audio has a `mimeType` with a parameter.",
			callTool, add("content", `{"type":"audio","mimeType":"audio/webm; codecs=opus","data":"AAAA"}`)),
		Must("link-to-path", "content.uris", "A tool's `resource_link` has a file path as its `uri`.",
			callTool, add("content", `{"type":"resource_link","name":"log","uri":"logs/to day.txt"}`)),
		Should("structured-error", "tools.structured-error", "A result with `isError` has `structuredContent` that the `outputSchema` does not allow.",
			calculator, onResponse(failed, with(Set("result/structuredContent", Object{"error": true})))),
		Must("block-of-later-revision", "tools.call", "Only 2025-03-26 is served, and a tool gives a `resource_link`, which came later.",
			Always, Around(OnlyIf(callTool, add("content", `{"type":"resource_link","name":"log","uri":"urn:example:log"}`)), onlyRevision(revisions.V20250326))),
		Legal("mixed-content", "A tool's result has an annotated block and an embedded resource ahead of its text.",
			callTool, edit(At("isError", Swap(Absent{}, false)),
				At("content", Prepend(json.RawMessage(`{"type":"resource","resource":{"uri":"urn:example:trace","blob":""}}`))),
				At("content", Prepend(json.RawMessage(`{"type":"text","text":"","annotations":{"audience":["assistant"],"priority":0}}`))))),
		Must("no-structured-content", "tools.structured", "A tool with an `outputSchema` gives only text.", callTool, edit(Remove("structuredContent"))),
		Must("output-schema-unmet", "tools.structured", "Each `outputSchema` requires a member that the results lack.",
			listTools, edit(Set("tools/*/outputSchema/required", []string{"confidence"}))),
		Should("structured-only", "tools.structured-text", "A structured result is not repeated as text.",
			callTool, onResponse(structured, with(Set("result/content", []any{})))),
		Legal("indented-structured-text", "A structured result is repeated as indented JSON.", callTool, onResponse(structured, func(a *Answer, c *Call) {
			text := Indent(string(Encode(response(a, "result", "structuredContent"))), "  ")
			with(Set("result/content", []any{Object{"type": "text", "text": text}}))(a, c)
		})),
		Must("input-unchecked", "tools.validates-input", "The calculator takes an expression of any type for 0.",
			calculator, OnlyIf(mistyped, SendInstead("params/arguments", Object{"expression": "0"}))),
		Legal("bad-input-as-error", "A tool that fails gives -32602, not a result with `isError`.",
			AllOf(callTool, handshake), onResponse(failed, refusal(wire.InvalidParams, "Invalid arguments"))),
	}
}
