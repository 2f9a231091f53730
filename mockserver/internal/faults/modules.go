package faults

import (
	"net/http"
	"slices"
)

func moduleFaults() []Fault { return slices.Concat(moduleShapeFaults(), moduleStateFaults()) }

func moduleShapeFaults() []Fault {
	list, one := on("modules.list"), on("modules.get")
	return []Fault{
		must("modules-missing", "", "GET /modules is 404.", list, reply(noSuchRoute)),
		must("modules-bare-list", "", "GET /modules is a bare array.", list, unwrap("modules")),
		must("modules-as-map", "", "`modules` is an object.", list, set("modules", object{"weather": object{"name": "weather"}})),
		must("modules-no-name", "", "The last module has no `name`.", list, remove("modules/last/name")),
		must("modules-boolean-status", "", "A listed `status` is a boolean.", list, set("modules/*/status", true)),
		should("modules-no-version", "", "Listed modules have no `version`.", list, remove("modules/*/version")),
		should("modules-no-status", "", "Listed modules have no `status`.", list, remove("modules/*/status")),
		must("module-404", "", "A listed module is 404.", one, reply(noSuchRoute)),
		must("module-no-name", "", "A module's description has no `name`.", one, remove("name")),
		must("module-endpoints-string", "", "`endpoints` is a string.", one, set("endpoints", "/weather/forecast")),
		should("module-no-description", "", "A module's description has no `description`.", one, remove("description")),
		should("module-no-endpoints", "", "A module's description has no `endpoints`.", one, remove("endpoints")),
		should("module-endpoints-objects", "", "`endpoints` holds objects.", one, set("endpoints", []any{object{"path": "/weather/forecast"}})),
		legal("module-empty-endpoints", "`endpoints` is empty.", one, set("endpoints", []any{})),
		legal("modules-none", "There are no modules.", on("modules."), either(list, set("modules", []any{}), reply(noSuchRoute))),
	}
}

func moduleStateFaults() []Fault {
	list, enable, disable, switches := on("modules.list"), on("modules.enable"), on("modules.disable"), on("modules.enable", "modules.disable")
	statuses := func(on, off string) action {
		words := respell("active", on, "enabled", on, "disabled", off, "inactive", off)
		return edit(at("status", words), at("modules/*/status", words))
	}
	unchanged := func(c *Call) bool {
		status := c.moduleStatus()
		return status != "" && (status == "disabled") == disable(c)
	}
	revert := func(endpointID string) action {
		return onlyIf(not(unchanged), onSuccess(func(_ *Answer, c *Call) { c.ask(endpointID, c.subject()) }))
	}
	return []Fault{
		must("disable-ignored", "", "Disabling answers well and changes nothing.", disable, revert("modules.enable")),
		must("enable-ignored", "", "Enabling answers well and changes nothing.", enable, revert("modules.disable")),
		must("disable-500", "", "Disabling gets 500 and changes nothing.", disable, around(crash, revert("modules.enable"))),
		must("disable-missing", "", "POST /modules/{moduleId}/disable is 404.", disable, reply(noSuchRoute)),
		must("enable-500-but-works", "", "Enabling works, and gets 500.", enable, crash),
		must("enable-204", "", "Enabling is 204.", enable, onSuccess(withNoContent)),
		must("enable-no-name", "", "Enabling's answer has no `name`.", enable, remove("name")),
		must("disable-no-status", "", "Disabling's answer has no `status`.", disable, remove("status")),
		must("switches-same-status", "", "Enabling and disabling both answer `ok`.", switches, set("status", "ok")),
		must("modules-always-active", "", "The list shows every module as active.", list, set("modules/*/status", "active")),
		should("enable-twice-409", "", "Enabling an enabled module gets 409.", enable, onlyIf(unchanged, refuse(http.StatusConflict, "It is already enabled."))),
		should("disable-twice-409", "", "Disabling a disabled module gets 409.", disable, onlyIf(unchanged, refuse(http.StatusConflict, "It is already disabled."))),
		legal("modules-say-enabled", "The list says `enabled` and `disabled`.", list, statuses("enabled", "disabled")),
		legal("modules-say-inactive", "The list says `active` and `inactive`.", list, statuses("active", "inactive")),
		legal("modules-say-on-off", "Module statuses are `on` and `off` throughout.", on("modules."), statuses("on", "off")),
		legal("modules-say-running", "The list says `Running` and `Stopped`; the switches keep their words.", list, statuses("Running", "Stopped")),
		legal("modules-disabled-at-start", "Every module is disabled at the start.",
			always, atStart("modules-disabled", func(c *Call) {
				for _, module := range asList(c.ask("modules.list", "")["modules"]) {
					c.ask("modules.disable", asText(asObject(module)["name"]))
				}
			})),
	}
}

// moduleStatus is the listed status of the module that the path names, or "" for an unknown one.
func (c *Call) moduleStatus() string {
	for _, module := range asList(c.ask("modules.list", "")["modules"]) {
		if asObject(module)["name"] == c.subject() {
			return asText(asObject(module)["status"])
		}
	}
	return ""
}
