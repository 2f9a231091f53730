package rest

import (
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// Describe returns all that a session offers, as one JSON value.
func Describe(view *core.State) wire.Object {
	return wire.Object{
		"activeModel": idOf(view.Active),
		"models": lists.Map(view.Models, func(model *config.Model) wire.Object {
			return wire.Object{"id": model.ID, "name": model.Name, "kind": model.Kind, "description": model.Description}
		}),
		"tools":     lists.Map(view.Tools, describeTool),
		"resources": lists.Map(view.Resources, describeResource),
		"modules": lists.Map(view.Modules, func(module *config.Module) wire.Object {
			return wire.Object{"name": module.Name, "version": module.Version, "description": module.Description, "enabled": !view.Disabled[module.Name]}
		}),
	}
}
