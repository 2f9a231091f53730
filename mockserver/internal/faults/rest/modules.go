package rest

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func moduleShapeFaults() []Fault {
	list, one := on("modules.list"), on("modules.get")
	return []Fault{
		Must("modules-missing", "modules.list.answers", "GET /modules is 404.", list, missing),
		Must("modules-bare-list", "modules.list.shape", "GET /modules is a bare array.", list, edit(member("modules"))),
		Must("modules-as-map", "modules.list.shape", "`modules` is an object.", list, set("modules", Object{"weather": Object{"name": "weather"}})),
		Must("modules-no-name", "modules.list.shape", "The last module has no `name`.", list, remove("modules/last/name")),
		Must("modules-boolean-status", "modules.list.shape", "A listed `status` is a boolean.", list, set("modules/*/status", true)),
		Should("modules-no-version", "modules.list.fields", "Listed modules have no `version`.", list, remove("modules/*/version")),
		Should("modules-no-status", "modules.list.fields", "Listed modules have no `status`.", list, remove("modules/*/status")),
		Should("modules-state-hidden", "modules.list.fields", "Neither the list nor a module's description has `status`.",
			on("modules.list", "modules.get"), Either(list, remove("modules/*/status"), remove("status"))),
		Must("module-404", "modules.get.answers", "A listed module is 404.", one, missing),
		Must("module-no-name", "modules.get.shape", "A module's description has no `name`.", one, remove("name")),
		Must("module-mixed-up", "modules.get.right-module", "A second module is described as the first.", on("modules."), withTwin(one)),
		Must("module-endpoints-string", "modules.get.shape", "`endpoints` is a string.", one, set("endpoints", "/weather/forecast")),
		Should("module-no-description", "modules.get.fields", "A module's description has no `description`.", one, remove("description")),
		Should("module-no-endpoints", "modules.get.fields", "A module's description has no `endpoints`.", one, remove("endpoints")),
		Should("module-endpoints-objects", "modules.get.fields", "`endpoints` holds objects.", one, set("endpoints", []any{Object{"path": "/weather/forecast"}})),
		Legal("module-empty-endpoints", "`endpoints` is empty.", one, set("endpoints", []any{})),
		Legal("modules-none", "There are no modules.", on("modules."), Either(list, set("modules", []any{}), missing)),
	}
}

func moduleStateFaults() []Fault {
	list, enable, disable, switches := on("modules.list"), on("modules.enable"), on("modules.disable"), on("modules.enable", "modules.disable")
	statuses := func(on, off string) Action {
		words := Swap("active", on, "enabled", on, "disabled", off, "inactive", off)
		return edit(At("status", words), At("modules/*/status", words))
	}
	unchanged := func(c *Call) bool {
		status := ask(c, "modules.get", subject(c))["status"]
		return status != nil && (status == "disabled") == disable(c)
	}
	revert := func(endpointID string) Action {
		return OnlyIf(Not(unchanged), onSuccess(thenAsk(endpointID)))
	}
	keepTwin := func(status int) Action {
		disablesTwin := func(c *Call) bool { return disable(c) && strings.HasSuffix(subject(c), twinSuffix) }
		return Either(disablesTwin, refuse(status, "This module cannot be disabled."), withTwin(Not(Always)))
	}
	return []Fault{
		Must("disable-ignored", "modules.switch.list-follows", "Disabling answers well and changes nothing.", disable, revert("modules.enable")),
		Must("enable-ignored", "modules.switch.list-follows", "Enabling answers well and changes nothing.", enable, revert("modules.disable")),
		Must("disable-500", "modules.disable.answers", "Disabling gets 500 and changes nothing.", disable, Around(crash, revert("modules.enable"))),
		Must("disable-missing", "modules.disable.answers", "POST /modules/{moduleId}/disable is 404.", disable, missing),
		Must("enable-500-but-works", "modules.enable.answers", "Enabling works, and gets 500.", enable, crash),
		Must("enable-204", "json.body", "Enabling is 204.", enable, onSuccess(noContent)),
		Must("enable-no-name", "modules.enable.shape", "Enabling's answer has no `name`.", enable, remove("name")),
		Must("disable-no-status", "modules.disable.shape", "Disabling's answer has no `status`.", disable, remove("status")),
		Must("switches-same-status", "modules.switch.statuses-differ", "Enabling and disabling both answer `ok`.", switches, set("status", "ok")),
		Must("switches-swapped-status", "modules.switch.statuses-differ", "Enabling answers `disabled`, and disabling `enabled`.",
			switches, edit(At("status", Swap("enabled", "disabled", "disabled", "enabled")))),
		Must("switches-mixed-up", "modules.switch.right-module", "Switching a second module answers for the first.", on("modules."), withTwin(switches)),
		Must("switches-toggle", "modules.switch.list-follows", "Either switch flips the module, whatever it answers.",
			switches, OnlyIf(unchanged, Either(enable, onSuccess(thenAsk("modules.disable")), onSuccess(thenAsk("modules.enable"))))),
		Must("modules-always-active", "modules.switch.list-follows", "The list shows every module as active.", list, set("modules/*/status", "active")),
		Should("enable-twice-409", "modules.switch.repeat", "Enabling an enabled module gets 409.", enable, OnlyIf(unchanged, refuse(http.StatusConflict, "It is already enabled."))),
		Should("disable-twice-409", "modules.switch.repeat", "Disabling a disabled module gets 409.", disable, OnlyIf(unchanged, refuse(http.StatusConflict, "It is already disabled."))),
		Should("core-module-400", "modules.switch.declines", "A second module cannot be disabled, and gets 400.", on("modules."), keepTwin(http.StatusBadRequest)),
		Legal("core-module-403", "A second module cannot be disabled, and gets 403.", on("modules."), keepTwin(http.StatusForbidden)),
		Legal("modules-say-enabled", "The list says `enabled` and `disabled`.", list, statuses("enabled", "disabled")),
		Legal("modules-say-inactive", "The list says `active` and `inactive`.", list, statuses("active", "inactive")),
		Legal("modules-say-on-off", "Module statuses are `on` and `off` throughout.", on("modules."), statuses("on", "off")),
		Legal("modules-say-running", "The list says `Running` and `Stopped`; the switches keep their words.", list, statuses("Running", "Stopped")),
		Legal("modules-hide-disabled", "The list leaves out disabled modules.", list, edit(At("modules", func(modules any) any {
			return slices.DeleteFunc(As[[]any](modules), func(module any) bool { return Field(module, "status") == "disabled" })
		}))),
		Legal("modules-disabled-at-start", "Every module is disabled at the start.",
			Always, Once("modules-disabled", First(func(c *Call) {
				for _, module := range As[[]any](ask(c, "modules.list", "")["modules"]) {
					ask(c, "modules.disable", As[string](Field(module, "name")))
				}
			}))),
	}
}

const twinSuffix = "-twin"

// withTwin lists each module a second time, under another name. The twin keeps
// that name in every answer but those that mixedUp picks.
func withTwin(mixedUp Condition) Action {
	addTwins := edit(At("modules", Only(func(all []any) []any {
		for _, module := range all {
			all = append(all, At("name", Only(func(name string) string { return name + twinSuffix }))(maps.Clone(As[Object](module))))
		}
		return all
	})))
	return Either(on("modules.list"), addTwins, func(w http.ResponseWriter, c *Call) {
		asked := subject(c)
		reroute(c, endpoint(c), strings.TrimSuffix(asked, twinSuffix))
		OnlyIf(Not(mixedUp), set("name", asked))(w, c)
	})
}
