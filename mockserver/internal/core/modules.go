package core

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

type moduleEndpoint struct {
	config.Endpoint
	module string
}

func buildModule(module Module, _ string) (*Module, error) {
	module.Version = cmp.Or(module.Version, "1.0.0")
	module.Description = cmp.Or(module.Description, "The "+module.Name+" module")
	return &module, nil
}

// checkOwner refuses an item that names a module that is not there.
func (c *Catalog) checkOwner(module, at string) error {
	if module != "" && c.modules.get(module) == nil {
		return config.Mistakef(at+"/module", "there is no module %q", module)
	}
	return nil
}

// reserved reports whether the server itself answers at path or may do so.
func reserved(path string) bool {
	first, _, _ := strings.Cut(path[1:], "/")
	return slices.Contains([]string{"", "status", "model", "models", "tools", "resources", "modules", "health", "metrics", "mcp", "openapi.json", "_mock"}, first)
}

func (c *Catalog) routeEndpoints(configured []Module) error {
	c.endpoints = map[string]moduleEndpoint{}
	for _, module := range c.Modules {
		for _, endpoint := range module.Endpoints {
			if _, taken := c.endpoints[endpoint.Path]; !taken {
				c.endpoints[endpoint.Path] = moduleEndpoint{endpoint, module.Name}
			}
		}
	}
	seen := map[string]bool{}
	for i, module := range configured {
		for j, endpoint := range module.Endpoints {
			at := fmt.Sprintf("/modules/%d/endpoints/%d", i, j)
			switch {
			case reserved(endpoint.Path):
				return config.Mistakef(at+"/path", "%q is among the server's own paths: put it under /%s", endpoint.Path, module.Name)
			case seen[endpoint.Path] || c.endpoints[endpoint.Path].module != module.Name:
				return config.Mistakef(at+"/path", "%q is already served by the module %q", endpoint.Path, c.endpoints[endpoint.Path].module)
			case endpoint.Tool != "" && c.tools.get(endpoint.Tool) == nil:
				return config.Mistakef(at+"/tool", "there is no tool %q", endpoint.Tool)
			}
			seen[endpoint.Path] = true
		}
	}
	return nil
}

// Endpoint finds what an enabled module serves at path.
func (v *View) Endpoint(path string) (config.Endpoint, error) {
	endpoint, found := v.endpoints[path]
	if !found {
		return config.Endpoint{}, Errorf(http.StatusNotFound, "not_found", "there is no endpoint at %.200q", path)
	}
	return endpoint.Endpoint, v.offered("endpoint", path, endpoint.module)
}
