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
		"models": each(view.Models, func(model *core.Model) wire.Object {
			return wire.Object{"id": model.ID, "name": model.Name, "kind": model.Kind, "description": model.Description}
		}),
		"tools":     each(view.Tools, describeTool),
		"resources": each(view.Resources, describeResource),
		"modules": each(view.Modules, func(module *core.Module) wire.Object {
			return wire.Object{"name": module.Name, "version": module.Version, "description": module.Description, "enabled": view.Enabled(module.Name)}
		}),
	}
}

// list encodes {name: [describe(item), …]}.
func list[T, Described any](name string, items []T, describe func(T) Described) []byte {
	return wire.Marshal(wire.Object{name: each(items, describe)})
}

func each[T, Described any](items []T, describe func(T) Described) []Described {
	described := make([]Described, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}
