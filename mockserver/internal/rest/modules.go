package rest

import (
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

type moduleInfo struct {
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Status      string   `json:"status"`
	Description string   `json:"description"`
	Endpoints   []string `json:"endpoints"`
}

func (c call) describeModule(module *core.Module) moduleInfo {
	info := moduleInfo{module.Name, module.Version, "active", module.Description, make([]string, len(module.Endpoints))}
	if !c.view.Enabled(module.Name) {
		info.Status = "disabled"
	}
	for i, endpoint := range module.Endpoints {
		info.Endpoints[i] = endpoint.Path
	}
	return info
}

type moduleList []byte

func (c call) listModules() error {
	return c.send(core.Derive(c.view, func(view *core.View) moduleList { return list("modules", view.Modules, c.describeModule) }))
}

func (c call) getModule() error {
	module, err := lookUp(c, c.view.Module)
	if err != nil {
		return c.missing(err)
	}
	return c.answer(c.describeModule(module))
}

func (c call) enableModule() error  { return c.switchModule(true, "enabled") }
func (c call) disableModule() error { return c.switchModule(false, "disabled") }

func (c call) switchModule(enabled bool, status string) error {
	module, err := lookUp(c, c.view.Module)
	if err != nil {
		return err
	}
	if _, err := c.readInput(c.route.Request); err != nil {
		return err
	}
	if err := c.Session.SwitchModule(module.Name, enabled); err != nil {
		return err
	}
	return c.answer(wire.Object{"name": module.Name, "status": status})
}

// serveModuleEndpoint answers any path that the standard does not have.
func (c call) serveModuleEndpoint() error {
	endpoint, err := c.view.Endpoint(c.r.URL.Path)
	if err != nil {
		return err
	}
	in := core.Input{}
	switch wire.Method(c.r) {
	case http.MethodGet:
		for name, values := range c.r.URL.Query() {
			in[name] = values[0]
		}
	case http.MethodPost:
		if in, err = c.readInput(schemas.Named("tool-input")); err != nil {
			return err
		}
	default:
		return wire.OtherMethod(c.w, c.r, http.MethodGet, http.MethodPost)
	}
	if endpoint.Tool == "" {
		return c.send(endpoint.Response)
	}
	tool, err := c.view.Tool(endpoint.Tool)
	if err != nil {
		return err
	}
	return c.runTool(tool, in)
}
