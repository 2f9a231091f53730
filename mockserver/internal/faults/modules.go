package faults

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

func moduleFaults() []Fault { return slices.Concat(moduleShapeFaults(), moduleStateFaults()) }

func moduleShapeFaults() []Fault {
	list, one := on("modules.list"), on("modules.get")
	return []Fault{
		must("modules-missing", "modules.list.answers", "GET /modules is 404.", list, reply(noSuchRoute)),
		must("modules-bare-list", "modules.list.shape", "GET /modules is a bare array.", list, unwrap("modules")),
		must("modules-as-map", "modules.list.shape", "`modules` is an object.", list, set("modules", object{"weather": object{"name": "weather"}})),
		must("modules-no-name", "modules.list.shape", "The last module has no `name`.", list, remove("modules/last/name")),
		must("modules-boolean-status", "modules.list.shape", "A listed `status` is a boolean.", list, set("modules/*/status", true)),
		should("modules-no-version", "modules.list.fields", "Listed modules have no `version`.", list, remove("modules/*/version")),
		should("modules-no-status", "modules.list.fields", "Listed modules have no `status`.", list, remove("modules/*/status")),
		should("modules-state-hidden", "modules.list.fields", "Neither the list nor a module's description has `status`.",
			on("modules.list", "modules.get"), either(list, remove("modules/*/status"), remove("status"))),
		must("module-404", "modules.get.answers", "A listed module is 404.", one, reply(noSuchRoute)),
		must("module-no-name", "modules.get.shape", "A module's description has no `name`.", one, remove("name")),
		must("module-mixed-up", "modules.get.right-module", "A second module is described as the first.", on("modules."), withTwin(one)),
		must("module-endpoints-string", "modules.get.shape", "`endpoints` is a string.", one, set("endpoints", "/weather/forecast")),
		should("module-no-description", "modules.get.fields", "A module's description has no `description`.", one, remove("description")),
		should("module-no-endpoints", "modules.get.fields", "A module's description has no `endpoints`.", one, remove("endpoints")),
		should("module-endpoints-objects", "modules.get.fields", "`endpoints` holds objects.", one, set("endpoints", []any{object{"path": "/weather/forecast"}})),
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
		return onlyIf(not(unchanged), onSuccess(thenAsk(endpointID)))
	}
	keepTwin := func(status int) action {
		disablesTwin := func(c *Call) bool { return disable(c) && strings.HasSuffix(c.subject(), twinSuffix) }
		return either(disablesTwin, refuse(status, "This module cannot be disabled."), withTwin(not(always)))
	}
	return []Fault{
		must("disable-ignored", "modules.switch.list-follows", "Disabling answers well and changes nothing.", disable, revert("modules.enable")),
		must("enable-ignored", "modules.switch.list-follows", "Enabling answers well and changes nothing.", enable, revert("modules.disable")),
		must("disable-500", "modules.disable.answers", "Disabling gets 500 and changes nothing.", disable, around(crash, revert("modules.enable"))),
		must("disable-missing", "modules.disable.answers", "POST /modules/{moduleId}/disable is 404.", disable, reply(noSuchRoute)),
		must("enable-500-but-works", "modules.enable.answers", "Enabling works, and gets 500.", enable, crash),
		must("enable-204", "json.body", "Enabling is 204.", enable, onSuccess(withNoContent)),
		must("enable-no-name", "modules.enable.shape", "Enabling's answer has no `name`.", enable, remove("name")),
		must("disable-no-status", "modules.disable.shape", "Disabling's answer has no `status`.", disable, remove("status")),
		must("switches-same-status", "modules.switch.statuses-differ", "Enabling and disabling both answer `ok`.", switches, set("status", "ok")),
		must("switches-swapped-status", "modules.switch.statuses-differ", "Enabling answers `disabled`, and disabling `enabled`.",
			switches, edit(at("status", respell("enabled", "disabled", "disabled", "enabled")))),
		must("switches-mixed-up", "modules.switch.right-module", "Switching a second module answers for the first.", on("modules."), withTwin(switches)),
		must("switches-toggle", "modules.switch.list-follows", "Either switch flips the module, whatever it answers.",
			switches, onlyIf(unchanged, either(enable, onSuccess(thenAsk("modules.disable")), onSuccess(thenAsk("modules.enable"))))),
		must("modules-always-active", "modules.switch.list-follows", "The list shows every module as active.", list, set("modules/*/status", "active")),
		should("enable-twice-409", "modules.switch.repeat", "Enabling an enabled module gets 409.", enable, onlyIf(unchanged, refuse(http.StatusConflict, "It is already enabled."))),
		should("disable-twice-409", "modules.switch.repeat", "Disabling a disabled module gets 409.", disable, onlyIf(unchanged, refuse(http.StatusConflict, "It is already disabled."))),
		should("core-module-400", "modules.switch.declines", "A second module cannot be disabled, and gets 400.", on("modules."), keepTwin(http.StatusBadRequest)),
		legal("core-module-403", "A second module cannot be disabled, and gets 403.", on("modules."), keepTwin(http.StatusForbidden)),
		legal("modules-say-enabled", "The list says `enabled` and `disabled`.", list, statuses("enabled", "disabled")),
		legal("modules-say-inactive", "The list says `active` and `inactive`.", list, statuses("active", "inactive")),
		legal("modules-say-on-off", "Module statuses are `on` and `off` throughout.", on("modules."), statuses("on", "off")),
		legal("modules-say-running", "The list says `Running` and `Stopped`; the switches keep their words.", list, statuses("Running", "Stopped")),
		legal("modules-hide-disabled", "The list leaves out disabled modules.", list, edit(at("modules", func(modules any) any {
			return slices.DeleteFunc(asList(modules), func(module any) bool { return asObject(module)["status"] == "disabled" })
		}))),
		legal("modules-disabled-at-start", "Every module is disabled at the start.",
			always, atStart("modules-disabled", func(c *Call) {
				for _, module := range asList(c.ask("modules.list", "")["modules"]) {
					c.ask("modules.disable", asText(asObject(module)["name"]))
				}
			})),
	}
}

const twinSuffix = "-twin"

// withTwin lists each module a second time, under another name. The twin keeps
// that name in every answer but those that mixedUp picks.
func withTwin(mixedUp condition) action {
	addTwins := edit(at("modules", func(modules any) any {
		all := asList(modules)
		for _, module := range all {
			all = append(all, at("name", retext(func(name string) string { return name + twinSuffix }))(maps.Clone(asObject(module))))
		}
		return all
	}))
	return either(on("modules.list"), addTwins, func(w http.ResponseWriter, c *Call) {
		asked := c.subject()
		c.reroute(c.endpoint(), strings.TrimSuffix(asked, twinSuffix))
		onlyIf(not(mixedUp), set("name", asked))(w, c)
	})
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
