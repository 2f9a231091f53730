package faults

import (
	"encoding/json"
	"net/http"
)

func toolFaults() []Fault {
	tools, call, resources, read := on("tools.list"), on("tools.call"), on("resources.list"), on("resources.read")
	lastResource := func(c *Call) bool {
		listed := asList(c.ask("resources.list", "")["resources"])
		return len(listed) > 0 && asObject(listed[len(listed)-1])["uri"] == c.subject()
	}
	return []Fault{
		must("tools-missing", "tools.list.answers", "GET /tools is 404.", tools, reply(noSuchRoute)),
		must("tools-bare-list", "tools.list.shape", "GET /tools is a bare array.", tools, unwrap("tools")),
		must("tools-null", "tools.list.shape", "`tools` is null.", tools, set("tools", nil)),
		must("tools-no-name", "tools.list.shape", "The last tool has no `name`.", tools, remove("tools/last/name")),
		must("tools-duplicate-name", "tools.list.unique", "A tool is listed twice.", tools, edit(at("tools", repeatFirst))),
		should("tools-null-description", "tools.list.fields", "A tool's `description` is null.", tools, set("tools/last/description", nil)),
		should("tools-no-description", "tools.list.fields", "Tools have no `description`.", tools, remove("tools/*/description")),
		must("tool-404", "tools.call.answers", "A listed tool is 404.", call, reply(noSuchRoute)),
		must("tool-500", "tools.call.answers", "A valid tool call gets 500.", call, crash),
		must("tool-plain-text", "json.body", "A tool answers in plain text.", call, onSuccess(withBody("text/plain", "The answer is 4"))),
		must("calculator-wrong", "tools.call.calculator", "The calculator's `result` is always 22.", call, set("result", 22)),
		must("calculator-string", "tools.call.calculator", "The calculator's `result` is the string \"4\".", call, set("result", "4")),
		must("calculator-other-field", "tools.call.calculator", "The calculator answers with `value` in place of `result`.", call, edit(renameMember("result", "value"))),
		should("tool-bad-input-500", "tools.call.bad-input", "Bad input to a tool gets 500.", allOf(call, not(malformedJSON)), onMistake(withStatus(http.StatusInternalServerError))),
		should("tool-bad-input-accepted", "tools.call.bad-input", "Bad input to a tool gets 200 and a null `result`.",
			allOf(call, not(malformedJSON)), onMistake(withJSON(http.StatusOK, object{"result": nil}))),
		legal("calculator-float", "The calculator writes 4 as 4.0.", call, edit(at("result", func(result any) any {
			if result == json.Number("4") {
				return json.Number("4.0")
			}
			return result
		}))),
		legal("tools-none", "There are no tools.", on("tools."), either(tools, set("tools", []any{}), reply(noSuchRoute))),
		legal("tools-no-calculator", "No tool is called `calculator`.", on("tools."), disguise("my-", "", "tools/*/name")),

		must("resources-500", "resources.list.answers", "GET /resources gets 500.", resources, crash),
		must("resources-bare-list", "resources.list.shape", "GET /resources is a bare array.", resources, unwrap("resources")),
		must("resources-url-field", "resources.list.shape", "Resources have `url` in place of `uri`.", resources, edit(at("resources/*", renameMember("uri", "url")))),
		must("resources-duplicate-uri", "resources.list.unique", "A resource is listed twice.", resources, edit(at("resources", repeatFirst))),
		should("resources-no-description", "resources.list.fields", "Resources have no `description`.", resources, remove("resources/*/description")),
		must("resource-last-404", "resources.read.answers", "The last listed resource is 404.", read, onlyIf(lastResource, reply(noSuchRoute))),
		must("resource-500", "resources.read.answers", "A listed resource gets 500.", read, crash),
		must("resource-markdown", "json.body", "A resource is Markdown.", read, onSuccess(withBody("text/markdown", "# Sunny\n"))),
		legal("resource-list", "A resource is an array.", read, edit(to([]any{1, 2}))),
		legal("resource-string", "A resource is a JSON string.", read, edit(to("sunny"))),
		legal("resource-null", "A resource is null.", read, edit(to(nil))),
		legal("resource-with-error-margin", "A resource has a field called `error` that is no envelope.", read, set("error", 0.5)),
		legal("resources-none", "There are no resources.", on("resources."), either(resources, set("resources", []any{}), reply(noSuchRoute))),
	}
}
