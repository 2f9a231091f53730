// Package apidoc describes the REST protocol for client code: as OpenAPI, and as TypeScript.
package apidoc

import (
	"cmp"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/schemas"
)

type object = map[string]any

// OpenAPI returns an OpenAPI 3.1 document for the 19 endpoints as the mock server serves them.
// What only the mock adds is optional, and marked "Mock only".
// The server's URL is absolute, or relative to the document; the default is the mock's.
func OpenAPI(serverURL string) []byte {
	paths := object{}
	for _, e := range schemas.Endpoints() {
		paths[e.Path] = object{strings.ToLower(e.Method): operation(e)}
	}
	return jsonvalue.Indented(object{
		"openapi": "3.1.0",
		"info": object{
			"title":       "Model Control Protocol",
			"description": "The standard's endpoints, as the mcpconform mock server serves them. Other servers may lack what is marked \"Mock only\".",
			"version":     "1.0.0",
		},
		"servers":  []any{object{"url": cmp.Or(serverURL, "http://127.0.0.1:3000")}},
		"paths":    paths,
		"security": []any{object{}, object{"bearer": []any{}}, object{"apiKey": []any{}}},
		"components": object{
			"schemas": clientTypes(),
			"securitySchemes": object{
				"bearer": object{"type": "http", "scheme": "bearer"},
				"apiKey": object{"type": "apiKey", "in": "header", "name": "X-API-Key"},
			},
		},
	})
}

func operation(e schemas.Endpoint) object {
	success := object{"description": "Success.", "content": object{"application/json": media(responseSchemas(e)...)}}
	responses := object{
		"200":     success,
		"default": object{"description": "An error.", "content": object{"application/json": media(schemas.Named("error"))}},
	}
	operation := object{"operationId": e.ID, "summary": e.Summary, "tags": []any{e.Section}, "responses": responses}

	if _, rest, ok := strings.Cut(e.Path, "{"); ok {
		name, _, _ := strings.Cut(rest, "}")
		operation["parameters"] = []any{object{
			"name": name, "in": "path", "required": true, "schema": object{"type": "string"},
			"description": "As the server lists it, percent-encoded as one path segment.",
		}}
	}
	switch {
	case e.Request != nil:
		operation["requestBody"] = object{"content": object{"application/json": media(e.Request)}}
	case e.Requests != nil:
		operation["requestBody"] = object{"required": true, "content": object{
			"application/json":    media(e.Requests[schemas.Text], e.Requests[schemas.Image]),
			"multipart/form-data": media(e.Requests[schemas.Speech]),
		}}
		for mediaType, description := range map[string]string{
			"text/event-stream": "With stream: true. The data of each event is a StreamEvent as JSON, and that of the last is [DONE].",
			"text/plain":        "A transcript with response_format text or srt.",
			"text/vtt":          "A transcript with response_format vtt.",
		} {
			jsonvalue.Object(success["content"])[mediaType] = object{"schema": object{"type": "string", "description": description}}
		}
	case e.ID == "health.check":
		responses["503"] = object{"description": "The server is unhealthy, or could not answer.", "content": object{
			"application/json": media(e.Response, schemas.Named("error")),
		}}
	}
	return operation
}

// responseSchemas lists the forms that a successful JSON answer takes.
func responseSchemas(e schemas.Endpoint) []*schemas.Schema {
	if e.Responses == nil {
		return []*schemas.Schema{e.Response}
	}
	return []*schemas.Schema{e.Responses[schemas.Text], e.Responses[schemas.Image], e.Responses[schemas.Speech]}
}

func media(forms ...*schemas.Schema) object { return object{"schema": anyOfTypes(forms)} }

func anyOfTypes(forms []*schemas.Schema) object {
	references := lists.Map(forms, func(schema *schemas.Schema) any { return typeReference(title(schema)) })
	if len(references) == 1 {
		return jsonvalue.Object(references[0])
	}
	return object{"anyOf": references}
}
