package faults

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func rpcToolFaults() []Fault {
	list, call := rpcTo("tools/list"), rpcTo("tools/call")
	addTool := func(name, inputSchema string) action {
		return rpcAddItem("tools", `{"name":"`+name+`","inputSchema":`+inputSchema+`}`)
	}
	editStructured := func(edit func(result object)) action {
		return rpcEditResult(func(result object) {
			if result["structuredContent"] != nil {
				edit(result)
			}
		})
	}
	return []Fault{
		rpcFault(BreaksMust, "no-tools-list", "tools.list", "Tools are declared, but `tools/list` fails.",
			list, rpcOnSuccess(rpcRefuse(wire.InternalError, "The registry is down"))),
		rpcFault(BreaksMust, "null-input-schema", "tools.list", "A tool's `inputSchema` is null.", list, addTool("reboot", `null`)),
		rpcFault(BreaksMust, "invalid-input-schema", "tools.schemas", "A tool's schema has `\"required\": true` on a property, as in draft 3.",
			list, addTool("search", `{"type":"object","properties":{"query":{"type":"string","required":true}}}`)),
		rpcFault(BreaksMust, "undeclared-dialect", "tools.schemas", "A tool's schema has a draft-07 tuple but no `$schema`, so it is read as 2020-12.",
			list, addTool("locate", `{"type":"object","properties":{"point":{"type":"array","items":[{"type":"number"},{"type":"number"}]}}}`)),
		rpcLegal("draft-07-schema", "A tool's schema declares draft-07 and has a tuple, which 2020-12 spells otherwise.",
			list, addTool("locate", `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object",`+
				`"properties":{"point":{"type":"array","items":[{"type":"number"},{"type":"number"}]}}}`)),
		rpcLegal("recursive-schema", "A tool's schema refers to itself, and has a pattern with a look-ahead and an unknown keyword.",
			list, addTool("admin.tree-WALK_2", `{"type":"object","x-order":1,"properties":{"children":{"type":"array","items":{"$ref":"#"}},`+
				`"label":{"type":"string","pattern":"^(?!tmp)[a-z]+$"}},"unevaluatedProperties":false}`)),
		rpcFault(BreaksShould, "tool-name-with-space", "tools.names", "A tool's name has a space in it.", list, addTool("send mail", `{"type":"object"}`)),
		rpcFault(BreaksShould, "duplicate-tool", "tools.unique", "The first tool is listed twice.",
			list, rpcEditResult(func(result object) {
				if tools := asList(result["tools"]); len(tools) > 0 {
					result["tools"] = append(tools, tools[0])
				}
			})),
		rpcFault(BreaksShould, "shuffled-tools", "tools.order", "Each stateless listing has the tools in another order.",
			allOf(list, rpcStateless), rpcEdit(func(c *Call, a *rpcAnswer) {
				result := rpcAt(a.response, "result")
				if tools := asList(result["tools"]); len(tools) > 0 {
					turn := c.Memory.Count("rpc-shuffled-tools") % len(tools)
					result["tools"] = slices.Concat(tools[turn:], tools[:turn])
				}
			})),
		rpcFault(BreaksMust, "header-on-number", "tools.header-annotations", "A tool has `x-mcp-header` on a parameter of type `number`.",
			list, addTool("zoom", `{"type":"object","properties":{"factor":{"type":"number","x-mcp-header":"Factor"}}}`)),
		rpcFault(BreaksMust, "header-inside-array", "tools.header-annotations", "A tool has `x-mcp-header` on the items of an array.",
			list, addTool("tag", `{"type":"object","properties":{"tags":{"type":"array","items":{"type":"string","x-mcp-header":"Tag"}}}}`)),
		rpcLegal("nested-header", "A tool has `x-mcp-header` on a property of a property.",
			list, addTool("deploy", `{"type":"object","properties":{"to":{"type":"object","properties":{"zone":{"type":"integer","x-mcp-header":"Zone"}}}}}`)),
		rpcFault(BreaksShould, "unknown-tool-as-result", "tools.unknown", "An unknown tool gets a result with `isError`, not a protocol error.",
			call, rpcOnError(rpcSucceed(`{"isError":true,"content":[{"type":"text","text":"Unknown tool"}]}`), wire.InvalidParams)),
		rpcFault(BreaksMust, "content-as-string", "tools.call", "A tool's `content` is a string, not an array of blocks.",
			call, rpcEditResult(func(result object) { result["content"] = "done" })),
		rpcFault(BreaksMust, "image-as-data-url", "tools.call", "A tool's image has a data URL where base64 belongs.",
			call, rpcAddItem("content", `{"type":"image","mimeType":"image/gif","data":"data:image/gif;base64,R0lGODlhAQABAAAAACw="}`)),
		rpcFault(BreaksMust, "block-of-later-revision", "tools.call", "Only 2025-03-26 is served, and a tool gives a `resource_link`, which came later.",
			always, around(onlyIf(call, rpcAddItem("content", `{"type":"resource_link","name":"log","uri":"urn:example:log"}`)), rpcOnlyRevision(revisions.V20250326))),
		rpcLegal("mixed-content", "A tool's result has an annotated block and an embedded resource ahead of its text.",
			call, rpcEditResult(func(result object) {
				result["isError"] = result["isError"] == true
				result["content"] = append([]any{
					json.RawMessage(`{"type":"text","text":"","annotations":{"audience":["assistant"],"priority":0}}`),
					json.RawMessage(`{"type":"resource","resource":{"uri":"urn:example:trace","blob":""}}`),
				}, asList(result["content"])...)
			})),
		rpcFault(BreaksMust, "no-structured-content", "tools.structured", "A tool with an `outputSchema` gives only text.",
			call, rpcEditResult(func(result object) { delete(result, "structuredContent") })),
		rpcFault(BreaksMust, "output-schema-unmet", "tools.structured", "Each `outputSchema` requires a member that the results lack.",
			list, rpcEditItems("tools", func(tool object) { rpcAt(tool, "outputSchema")["required"] = []string{"confidence"} })),
		rpcFault(BreaksShould, "structured-only", "tools.structured-text", "A structured result is not repeated as text.",
			call, editStructured(func(result object) { result["content"] = []any{} })),
		rpcLegal("indented-structured-text", "A structured result is repeated as indented JSON.",
			call, editStructured(func(result object) {
				result["content"] = []any{object{"type": "text", "text": string(rpcIndent(encode(result["structuredContent"])))}}
			})),
		rpcFault(BreaksMust, "input-unchecked", "tools.validates-input", "The calculator takes an expression of any type for 0.",
			allOf(call, func(c *Call) bool { return c.rpcParams()["name"] == "calculator" }), rpcCoerceExpression),
		rpcLegal("bad-input-as-error", "A tool that fails gives -32602, not a result with `isError`.",
			allOf(call, rpcHandshake), rpcEdit(func(_ *Call, a *rpcAnswer) {
				if rpcAt(a.response, "result")["isError"] == true {
					a.fail(a.Status, wire.InvalidParams, "Invalid arguments")
				}
			})),
	}
}

func rpcCoerceExpression(w http.ResponseWriter, c *Call) {
	c.rpcEditParams(func(params object) {
		if _, isText := rpcAt(params, "arguments")["expression"].(string); !isText {
			params["arguments"] = object{"expression": "0"}
		}
	})
	c.Forward(w)
}
