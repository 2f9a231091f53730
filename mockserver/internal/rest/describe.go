package rest

import (
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// Describe returns all that a session offers, as one JSON value.
func Describe(session *core.Session) wire.Object {
	view := session.View()
	active, _ := session.Active()
	return wire.Object{
		"activeModel": idOf(active),
		"models": core.Each(view.Models, func(model *core.Model) wire.Object {
			return wire.Object{"id": model.ID, "name": model.Name, "kind": model.Kind, "description": model.Description}
		}),
		"tools":     core.Each(view.Tools, describeTool),
		"resources": core.Each(view.Resources, describeResource),
		"modules": core.Each(view.Modules, func(module *core.Module) wire.Object {
			return wire.Object{"name": module.Name, "version": module.Version, "description": module.Description, "enabled": view.Enabled(module.Name)}
		}),
	}
}

// list encodes {name: [describe(item), …]}.
func list[T, Described any](name string, items []T, describe func(T) Described) []byte {
	return wire.Marshal(wire.Object{name: core.Each(items, describe)})
}
