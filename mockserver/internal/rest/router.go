package rest

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

// route is an endpoint of the standard, and the code that serves it.
// Its path is prefix, then the parameter if it has one, then suffix.
type route struct {
	schemas.Endpoint
	prefix, suffix string
	serve          func(call) error
}

var handlers = map[string]func(call) error{
	"server.info":       call.serverInfo,
	"server.status":     call.serverStatus,
	"models.list":       func(c call) error { return list(c, "models", c.Models, describeModel) },
	"models.get":        named((*core.View).Model, func(c call, model *config.Model) error { return c.answer(describeModel(model)) }),
	"models.activate":   named((*core.View).Model, call.activateModel),
	"models.deactivate": call.deactivateModel,
	"models.active":     call.activeModel,
	"inference.active":  call.inferWithActive,
	"inference.named":   named((*core.View).Model, call.infer),
	"tools.list":        func(c call) error { return list(c, "tools", c.Tools, describeTool) },
	"tools.call":        named((*core.View).Tool, call.runTool),
	"resources.list":    func(c call) error { return list(c, "resources", c.Resources, describeResource) },
	"resources.read":    named((*core.View).ReadResource, call.sendResource),
	"modules.list":      func(c call) error { return list(c, "modules", c.Modules, c.describeModule) },
	"modules.get":       named((*core.View).Module, call.getModule),
	"modules.enable":    named((*core.View).Module, switchModule("enabled")),
	"modules.disable":   named((*core.View).Module, switchModule("disabled")),
	"health.check":      call.checkHealth,
	"metrics.read":      call.readMetrics,
}

// routes has those with a suffix first.
var routes = sync.OnceValue(func() (all []*route) {
	for _, endpoint := range schemas.Endpoints() {
		prefix, rest, _ := strings.Cut(endpoint.Path, "{")
		_, suffix, _ := strings.Cut(rest, "}")
		all = append(all, &route{endpoint, prefix, suffix, handlers[endpoint.ID]})
	}
	slices.SortStableFunc(all, func(a, b *route) int { return cmp.Compare(len(b.suffix), len(a.suffix)) })
	return all
})

// match returns the most specific route for an escaped path that also has the method, if any does, and its parameter.
// ServeMux would not do: it redirects /resources/weather://san-francisco, and a raw id may hold slashes.
func match(method, path string) (found *route, parameter string) {
	if i := slices.IndexFunc(routes(), func(r *route) bool { return r.Path == path }); i >= 0 {
		return routes()[i], ""
	}
	for _, candidate := range routes() {
		rest, hasPrefix := strings.CutPrefix(path, candidate.prefix)
		rest, hasSuffix := strings.CutSuffix(rest, candidate.suffix)
		switch {
		case !hasPrefix || !hasSuffix || rest == "" || candidate.prefix == candidate.Path:
		case candidate.Method == method:
			return candidate, rest
		case found == nil:
			found, parameter = candidate, rest
		}
	}
	return found, parameter
}

// Target is the id of an endpoint, and the model, tool, resource or module that a path names.
type Target struct{ Endpoint, Subject string }

// Resolve returns what a method and an escaped path are for. It is empty if the standard does not describe them.
func Resolve(method, path string) Target {
	if found, parameter := match(wire.Method(method), path); found != nil && found.Method == wire.Method(method) {
		subject, _ := url.PathUnescape(parameter)
		return Target{found.ID, subject}
	}
	return Target{}
}

// CheckEndpointID refuses an id that is not empty and that no endpoint has.
func CheckEndpointID(id string) error {
	ids := lists.Map(schemas.Endpoints(), func(endpoint schemas.Endpoint) string { return endpoint.ID })
	if id == "" || slices.Contains(ids, id) {
		return nil
	}
	return fmt.Errorf("there is no endpoint %.60q; the ids are %s", id, strings.Join(ids, ", "))
}
