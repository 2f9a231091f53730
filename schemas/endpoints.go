package schemas

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// Kind is a kind of model. It decides what the inference endpoints take and give.
type Kind string

// The kinds of model that the standard describes.
const (
	Text   Kind = "text"
	Image  Kind = "image"
	Speech Kind = "speech"
)

// Kinds lists the kinds of model in the standard's order.
func Kinds() []Kind { return []Kind{Text, Image, Speech} }

// Endpoint is one of the standard's routes.
type Endpoint struct {
	ID      string // such as "models.get"
	Method  string
	Path    string // with at most one parameter, such as "/model/{modelId}"
	Section string // the heading that the standard lists it under
	Summary string

	// Request is nil where there is no body, and for inference, where it depends on the kind of model.
	Request *Schema
	// Response describes a successful answer. For inference it holds for any kind; Responses is more exact.
	Response *Schema

	// Requests and Responses are set for the inference endpoints only.
	Requests, Responses map[Kind]*Schema
}

// String returns the method and path, such as "GET /model/{modelId}".
func (e Endpoint) String() string { return e.Method + " " + e.Path }

// Endpoints lists the standard's 19 endpoints in its own order.
func Endpoints() []Endpoint { return slices.Clone(endpoints()) }

// EndpointByID returns the endpoint with that id. It panics on an id that Endpoints does not list.
func EndpointByID(id string) Endpoint {
	for _, e := range endpoints() {
		if e.ID == id {
			return e
		}
	}
	panic(fmt.Sprintf("schemas: no endpoint has the id %q", id))
}

var endpoints = sync.OnceValue(func() []Endpoint {
	const (
		get, post = http.MethodGet, http.MethodPost

		server     = "Server Information"
		models     = "Model Management"
		inference  = "Inference"
		tools      = "Tools and Resources"
		modules    = "Module Management"
		monitoring = "Health and Monitoring"
	)
	rows := []struct{ id, method, path, section, summary, request, response string }{
		{"server.info", get, "/", server, "Basic server information", "", "server-info"},
		{"server.status", get, "/status", server, "Detailed server status", "", "server-status"},
		{"models.list", get, "/models", models, "List available models", "", "model-list"},
		{"models.get", get, "/model/{modelId}", models, "Get model information", "", "model"},
		{"models.activate", post, "/model/{modelId}/activate", models, "Activate a model", "activation-request", "activation"},
		{"models.deactivate", post, "/model/deactivate", models, "Deactivate the current model", "", "deactivation"},
		{"models.active", get, "/model/active", models, "Get active model information", "", "active-model"},
		{"inference.active", post, "/model/infer", inference, "Perform inference with the active model", "", "inference-response"},
		{"inference.named", post, "/model/{modelId}/infer", inference, "Perform inference with a specific model", "", "inference-response"},
		{"tools.list", get, "/tools", tools, "List available tools", "", "tool-list"},
		{"tools.call", post, "/tools/{toolName}", tools, "Execute a tool", "tool-input", "tool-result"},
		{"resources.list", get, "/resources", tools, "List available resources", "", "resource-list"},
		{"resources.read", get, "/resources/{resourceUri}", tools, "Access a resource", "", "resource"},
		{"modules.list", get, "/modules", modules, "List installed modules", "", "module-list"},
		{"modules.get", get, "/modules/{moduleId}", modules, "Get module information", "", "module"},
		{"modules.enable", post, "/modules/{moduleId}/enable", modules, "Enable a module", "", "module-state"},
		{"modules.disable", post, "/modules/{moduleId}/disable", modules, "Disable a module", "", "module-state"},
		{"health.check", get, "/health", monitoring, "Check the server's health", "", "health"},
		{"metrics.read", get, "/metrics", monitoring, "Read the server's metrics", "", "metrics"},
	}
	all := make([]Endpoint, len(rows))
	for i, row := range rows {
		e := Endpoint{ID: row.id, Method: row.method, Path: row.path, Section: row.section, Summary: row.summary, Response: Named(row.response)}
		if row.request != "" {
			e.Request = Named(row.request)
		}
		if row.section == inference {
			e.Requests, e.Responses = byKind("-request"), byKind("-response")
		}
		all[i] = e
	}
	return all
})

func byKind(suffix string) map[Kind]*Schema {
	schemas := map[Kind]*Schema{}
	for _, kind := range Kinds() {
		schemas[kind] = Named(string(kind) + suffix)
	}
	return schemas
}
