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
		must("tools-missing", "", "GET /tools is 404.", tools, reply(noSuchRoute)),
		must("tools-bare-list", "", "GET /tools is a bare array.", tools, unwrap("tools")),
		must("tools-null", "", "`tools` is null.", tools, set("tools", nil)),
		must("tools-no-name", "", "The last tool has no `name`.", tools, remove("tools/last/name")),
		must("tools-duplicate-name", "", "A tool is listed twice.", tools, edit(at("tools", repeatFirst))),
		must("tools-null-description", "", "A tool's `description` is null.", tools, set("tools/last/description", nil)),
		should("tools-no-description", "", "Tools have no `description`.", tools, remove("tools/*/description")),
		must("tool-404", "", "A listed tool is 404.", call, reply(noSuchRoute)),
		must("tool-500", "", "A valid tool call gets 500.", call, crash),
		must("tool-plain-text", "", "A tool answers in plain text.", call, onSuccess(withBody("text/plain", "The answer is 4"))),
		must("calculator-wrong", "", "The calculator's `result` is always 22.", call, set("result", 22)),
		must("calculator-string", "", "The calculator's `result` is the string \"4\".", call, set("result", "4")),
		must("calculator-other-field", "", "The calculator answers with `value` in place of `result`.", call, edit(renameMember("result", "value"))),
		should("tool-bad-input-500", "", "Bad input to a tool gets 500.", allOf(call, not(malformedJSON)), onMistake(withStatus(http.StatusInternalServerError))),
		should("tool-bad-input-accepted", "", "Bad input to a tool gets 200 and a null `result`.",
			allOf(call, not(malformedJSON)), onMistake(withJSON(http.StatusOK, object{"result": nil}))),
		legal("calculator-float", "The calculator writes 4 as 4.0.", call, edit(at("result", func(result any) any {
			if result == json.Number("4") {
				return json.Number("4.0")
			}
			return result
		}))),
		legal("tools-none", "There are no tools.", on("tools."), either(tools, set("tools", []any{}), reply(noSuchRoute))),
		legal("tools-no-calculator", "No tool is called `calculator`.", on("tools."), disguise("my-", "", "tools/*/name")),

		must("resources-500", "", "GET /resources gets 500.", resources, crash),
		must("resources-bare-list", "", "GET /resources is a bare array.", resources, unwrap("resources")),
		must("resources-url-field", "", "Resources have `url` in place of `uri`.", resources, edit(at("resources/*", renameMember("uri", "url")))),
		must("resources-duplicate-uri", "", "A resource is listed twice.", resources, edit(at("resources", repeatFirst))),
		should("resources-no-description", "", "Resources have no `description`.", resources, remove("resources/*/description")),
		must("resource-last-404", "", "The last listed resource is 404.", read, onlyIf(lastResource, reply(noSuchRoute))),
		must("resource-500", "", "A listed resource gets 500.", read, crash),
		must("resource-markdown", "", "A resource is Markdown.", read, onSuccess(withBody("text/markdown", "# Sunny\n"))),
		legal("resource-list", "A resource is an array.", read, edit(to([]any{1, 2}))),
		legal("resource-string", "A resource is a JSON string.", read, edit(to("sunny"))),
		legal("resource-null", "A resource is null.", read, edit(to(nil))),
		legal("resource-with-error-margin", "A resource has a field called `error` that is no envelope.", read, set("error", 0.5)),
		legal("resources-none", "There are no resources.", on("resources."), either(resources, set("resources", []any{}), reply(noSuchRoute))),
	}
}
