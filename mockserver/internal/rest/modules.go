package rest

import (
	"net/http"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

func (c call) describeModule(module *config.Module) wire.Object {
	status, paths := "active", lists.Map(module.Endpoints, func(endpoint config.Endpoint) string { return endpoint.Path })
	if c.Disabled[module.Name] {
		status = "disabled"
	}
	return wire.Object{"name": module.Name, "version": module.Version, "status": status, "description": module.Description, "endpoints": paths}
}

func (c call) getModule(module *config.Module) error { return c.answer(c.describeModule(module)) }

func switchModule(status string) func(call, *config.Module) error {
	return func(c call, module *config.Module) error {
		c.Session.SwitchModule(module.Name, status == "enabled")
		return c.answer(wire.Object{"name": module.Name, "status": status})
	}
}

// serveModuleEndpoint answers any path that the standard does not have.
func (c call) serveModuleEndpoint() error {
	endpoint, err := c.Endpoint(c.r.URL.Path)
	if err != nil {
		return err
	}
	c.input = core.Input{}
	switch wire.Method(c.r.Method) {
	case http.MethodGet:
		for name, values := range c.r.URL.Query() {
			c.input[name] = values[0]
		}
	case http.MethodPost:
		if c.input, err = c.readInput(schemas.Named("tool-input")); err != nil {
			return err
		}
	default:
		return wire.OtherMethod(c.w, c.r, http.MethodGet, http.MethodPost)
	}
	if endpoint.Tool == "" {
		return c.send(endpoint.Response)
	}
	tool, err := c.Tool(endpoint.Tool)
	if err != nil {
		return err
	}
	return c.runTool(tool)
}
