package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/schemas"
)

// route is an endpoint of the standard, and the code that serves it.
// Its path is prefix, then the parameter if it has one, then suffix.
type route struct {
	schemas.Endpoint
	prefix, suffix string
	serve          func(call) error
}

// router matches escaped paths. ServeMux would not do: it redirects
// /resources/weather://san-francisco, and a raw id may hold slashes.
type router struct {
	fixed map[string]*route
	// patterns has those with a suffix first.
	patterns []*route
}

var routes = sync.OnceValue(func() *router {
	handlers := map[string]func(call) error{
		"server.info":       call.serverInfo,
		"server.status":     call.serverStatus,
		"models.list":       call.listModels,
		"models.get":        call.getModel,
		"models.activate":   call.activateModel,
		"models.deactivate": call.deactivateModel,
		"models.active":     call.activeModel,
		"inference.active":  call.inferWithActive,
		"inference.named":   call.inferWithNamed,
		"tools.list":        call.listTools,
		"tools.call":        call.callTool,
		"resources.list":    call.listResources,
		"resources.read":    call.readResource,
		"modules.list":      call.listModules,
		"modules.get":       call.getModule,
		"modules.enable":    call.enableModule,
		"modules.disable":   call.disableModule,
		"health.check":      call.checkHealth,
		"metrics.read":      call.readMetrics,
	}
	table := &router{fixed: map[string]*route{}}
	for _, endpoint := range schemas.Endpoints() {
		prefix, rest, hasParameter := strings.Cut(endpoint.Path, "{")
		_, suffix, _ := strings.Cut(rest, "}")
		next := &route{endpoint, prefix, suffix, handlers[endpoint.ID]}
		if hasParameter {
			table.patterns = append(table.patterns, next)
		} else {
			table.fixed[prefix] = next
		}
	}
	slices.SortStableFunc(table.patterns, func(a, b *route) int { return cmp.Compare(len(b.suffix), len(a.suffix)) })
	return table
})

// match returns the most specific route for a path that also has the method, if any does,
// and its parameter, still escaped.
func (t *router) match(method, path string) (found *route, parameter string) {
	if found = t.fixed[path]; found != nil {
		return found, ""
	}
	for _, candidate := range t.patterns {
		rest, hasPrefix := strings.CutPrefix(path, candidate.prefix)
		rest, hasSuffix := strings.CutSuffix(rest, candidate.suffix)
		switch {
		case !hasPrefix || !hasSuffix || rest == "":
		case candidate.Method == method:
			return candidate, rest
		case found == nil:
			found, parameter = candidate, rest
		}
	}
	return found, parameter
}

// Resolve returns the id of the endpoint that serves a method and an escaped path, or "",
// and the model, tool, resource or module that the path names.
func Resolve(method, path string) (id, subject string) {
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if found, parameter := routes().match(method, path); found != nil && found.Method == method {
		subject, _ = url.PathUnescape(parameter)
		return found.ID, subject
	}
	return "", ""
}

// EndpointID is the id that Resolve returns.
func EndpointID(method, path string) string {
	id, _ := Resolve(method, path)
	return id
}

// CheckEndpointID refuses an id that is not empty and that no endpoint has.
func CheckEndpointID(id string) error {
	ids := lists.Map(schemas.Endpoints(), func(endpoint schemas.Endpoint) string { return endpoint.ID })
	if id == "" || slices.Contains(ids, id) {
		return nil
	}
	return fmt.Errorf("there is no endpoint %.60q; the ids are %s", id, strings.Join(ids, ", "))
}
