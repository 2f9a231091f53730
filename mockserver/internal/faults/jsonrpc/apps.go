package jsonrpc

import (
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func appFaults() []Fault {
	const view, appType, extension = "ui://mock/view", "text/html;profile=mcp-app", wire.MetaPrefix + "ui"
	names := func(uri string) Action {
		return OnlyIf(listTools, edit(At("tools/*/_meta", Merge(Object{"ui": Object{"resourceUri": uri}}))))
	}
	serves := func(mimeType string) Action {
		contents := withResult(`{"contents":[{"uri":"` + view + `","mimeType":"` + mimeType + `","text":"<!DOCTYPE html><title>View</title>"}]}`)
		return OnlyIf(func(c *Call) bool { return to("resources/read")(c) && param(c, "uri") == view },
			onError(contents, wire.ResourceNotFound, wire.InvalidParams))
	}
	isHost := func(c *Call) bool {
		return param(c, "_meta", wire.MetaPrefix+"clientCapabilities", "extensions", extension) != nil
	}
	declares := OnlyIf(to("server/discover"), edit(At("capabilities/extensions", Merge(Object{extension: Object{}}))))

	return []Fault{
		Legal("app", "Each tool names a user interface, which can be read and is not listed.", Always, Around(names(view), serves(appType))),
		Legal("app-for-hosts", "A stateless read of a tool's user interface works only for a client that declares the extension.",
			stateless, Around(names(view), OnlyIf(isHost, serves(appType)))),
		Must("app-missing", "apps.resource", "The user interface that tools name does not exist.", Always, names(view)),
		Must("app-missing-for-hosts", "apps.resource", "Only for a client that declares the extension, tools name a user interface, which does not exist.",
			Always, Around(declares, OnlyIf(isHost, names(view)))),
		Must("app-on-the-web", "apps.resource", "Tools name an `https` address as their user interface.", Always, names("https://app.example.invalid/view")),
		Must("app-plain-html", "apps.type", "A tool's user interface has the type `text/html`.", Always, Around(names(view), serves("text/html"))),
	}
}
