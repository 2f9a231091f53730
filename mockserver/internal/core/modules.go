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

func buildModule(module config.Module, _ string) *config.Module {
	module.Version = cmp.Or(module.Version, "1.0.0")
	module.Description = cmp.Or(module.Description, "The "+module.Name+" module")
	return &module
}

// reserved reports whether the server itself answers at path or may do so.
func reserved(path string) bool {
	first, _, _ := strings.Cut(path[1:], "/")
	return slices.Contains([]string{"", "status", "model", "models", "tools", "resources", "modules", "health", "metrics", "mcp", "openapi.json", "_mock"}, first)
}

// routeEndpoints starts from the built-in modules that are left, as no path of theirs can be a mistake.
func (b *builder) routeEndpoints(configured []config.Module) {
	b.endpoints = map[string]moduleEndpoint{}
	for _, module := range builtinModules {
		if b.modules.byKey[module.Name] == module {
			b.route(module, "")
		}
	}
	for i := range configured {
		b.route(&configured[i], fmt.Sprint("/modules/", i))
	}
}

func (b *builder) route(module *config.Module, at string) {
	for i, endpoint := range module.Endpoints {
		at := fmt.Sprint(at, "/endpoints/", i)
		if reserved(endpoint.Path) {
			b.mistake(at+"/path", "%q is among the server's own paths: put it under /%s", endpoint.Path, module.Name)
		} else if taken, found := b.endpoints[endpoint.Path]; found {
			b.mistake(at+"/path", "%q is already served by the module %q", endpoint.Path, taken.module)
		}
		b.refer(b.tools, endpoint.Tool, at+"/tool")
		b.endpoints[endpoint.Path] = moduleEndpoint{endpoint, module.Name}
	}
}

// Endpoint finds what an enabled module serves at path.
func (v *View) Endpoint(path string) (config.Endpoint, error) {
	endpoint, found := v.endpoints[path]
	if !found {
		return config.Endpoint{}, Errorf(http.StatusNotFound, "not_found", "there is no endpoint at %.200q", path)
	}
	return endpoint.Endpoint, v.offered("endpoint", path, endpoint.module)
}
