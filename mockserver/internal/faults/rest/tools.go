package rest

import (
	"encoding/json"
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func toolFaults() []Fault {
	tools, call, resources, read := on("tools.list"), on("tools.call"), on("resources.list"), on("resources.read")
	lastResource := func(c *Call) bool {
		listed := As[[]any](ask(c, "resources.list", "")["resources"])
		return len(listed) > 0 && As[Object](listed[len(listed)-1])["uri"] == subject(c)
	}
	return []Fault{
		Must("tools-missing", "tools.list.answers", "GET /tools is 404.", tools, missing),
		Must("tools-bare-list", "tools.list.shape", "GET /tools is a bare array.", tools, edit(member("tools"))),
		Must("tools-null", "tools.list.shape", "`tools` is null.", tools, set("tools", nil)),
		Must("tools-no-name", "tools.list.shape", "The last tool has no `name`.", tools, remove("tools/last/name")),
		Must("tools-duplicate-name", "tools.list.unique", "A tool is listed twice.", tools, edit(At("tools", RepeatFirst))),
		Should("tools-null-description", "tools.list.fields", "A tool's `description` is null.", tools, set("tools/last/description", nil)),
		Should("tools-no-description", "tools.list.fields", "Tools have no `description`.", tools, remove("tools/*/description")),
		Must("tool-404", "tools.call.answers", "A listed tool is 404.", call, missing),
		Must("tool-500", "tools.call.answers", "A valid tool call gets 500.", call, crash),
		Must("tool-plain-text", "json.body", "A tool answers in plain text.", call, onSuccess(WithBody("text/plain", "The answer is 4"))),
		Must("calculator-wrong", "tools.call.calculator", "The calculator's `result` is always 22.", call, set("result", 22)),
		Must("calculator-string", "tools.call.calculator", "The calculator's `result` is the string \"4\".", call, set("result", "4")),
		Must("calculator-other-field", "tools.call.calculator", "The calculator answers with `value` in place of `result`.", call, edit(rename("result", "value"))),
		Should("tool-bad-input-500", "tools.call.bad-input tools.call.mistyped-input tools.call.odd-input", "Bad input to a tool gets 500.", AllOf(call, Not(malformedJSON)), mistake500),
		Should("tool-bad-input-accepted", "tools.call.bad-input tools.call.mistyped-input", "Bad input to a tool gets 200 and a null `result`.",
			AllOf(call, Not(malformedJSON)), onMistake(WithJSON(http.StatusOK, Object{"result": nil}))),
		Legal("calculator-float", "The calculator writes 4 as 4.0.", call, edit(At("result", Swap(json.Number("4"), json.Number("4.0"))))),
		Legal("tools-none", "There are no tools.", on("tools."), Either(tools, set("tools", []any{}), missing)),
		Legal("tools-no-calculator", "No tool is called `calculator`.", on("tools."), disguise("my-", "", "tools/*/name")),

		Must("resources-500", "resources.list.answers", "GET /resources gets 500.", resources, crash),
		Must("resources-bare-list", "resources.list.shape", "GET /resources is a bare array.", resources, edit(member("resources"))),
		Must("resources-url-field", "resources.list.shape", "Resources have `url` in place of `uri`.", resources, edit(At("resources/*", rename("uri", "url")))),
		Must("resources-duplicate-uri", "resources.list.unique", "A resource is listed twice.", resources, edit(At("resources", RepeatFirst))),
		Should("resources-no-description", "resources.list.fields", "Resources have no `description`.", resources, remove("resources/*/description")),
		Must("resource-last-404", "resources.read.answers", "The last listed resource is 404.", read, OnlyIf(lastResource, missing)),
		Must("resource-500", "resources.read.answers", "A listed resource gets 500.", read, crash),
		Must("resource-markdown", "json.body", "A resource is Markdown.", read, onSuccess(WithBody("text/markdown", "# Sunny\n"))),
		Legal("resource-list", "A resource is an array.", read, edit(To([]any{1, 2}))),
		Legal("resource-string", "A resource is a JSON string.", read, edit(To("sunny"))),
		Legal("resource-null", "A resource is null.", read, edit(To(nil))),
		Legal("resource-with-error-margin", "A resource has a field called `error` that is no envelope.", read, set("error", 0.5)),
		Legal("resources-none", "There are no resources.", on("resources."), Either(resources, set("resources", []any{}), missing)),
	}
}
