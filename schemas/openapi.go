package schemas

import (
	"cmp"
	"strings"
)

// OpenAPIOptions holds what an OpenAPI document says about one deployment.
type OpenAPIOptions struct {
	ServerURL string // absolute, or relative to the document; the default is the mock's, http://127.0.0.1:3000
}

type object = map[string]any

// OpenAPI returns an OpenAPI 3.1 document for the 19 endpoints as the mock server serves them.
// What only the mock adds is optional, and marked "Mock only".
func OpenAPI(options OpenAPIOptions) []byte {
	paths := object{}
	for _, e := range endpoints() {
		paths[e.Path] = object{strings.ToLower(e.Method): e.operation()}
	}
	return indented(object{
		"openapi": "3.1.0",
		"info": object{
			"title":       "Model Control Protocol",
			"description": "The standard's endpoints, as the mcpconform mock server serves them. Other servers may lack what is marked \"Mock only\".",
			"version":     "1.0.0",
		},
		"servers":  []any{object{"url": cmp.Or(options.ServerURL, "http://127.0.0.1:3000")}},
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

func (e Endpoint) operation() object {
	success := object{"description": "Success.", "content": object{"application/json": media(e.responseSchemas()...)}}
	responses := object{
		"200":     success,
		"default": object{"description": "An error.", "content": object{"application/json": media(Named("error"))}},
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
			"application/json":    media(e.Requests[Text], e.Requests[Image]),
			"multipart/form-data": media(e.Requests[Speech]),
		}}
		for mediaType, description := range map[string]string{
			"text/event-stream": "With stream: true. The data of each event is a StreamEvent as JSON, and that of the last is [DONE].",
			"text/plain":        "A transcript with response_format text or srt.",
			"text/vtt":          "A transcript with response_format vtt.",
		} {
			asObject(success["content"])[mediaType] = object{"schema": object{"type": "string", "description": description}}
		}
	case e.ID == "health.check":
		responses["503"] = object{"description": "The server is unhealthy, or could not answer.", "content": object{
			"application/json": media(e.Response, Named("error")),
		}}
	}
	return operation
}

// responseSchemas lists the forms that a successful JSON answer takes.
func (e Endpoint) responseSchemas() []*Schema {
	if e.Responses == nil {
		return []*Schema{e.Response}
	}
	return []*Schema{e.Responses[Text], e.Responses[Image], e.Responses[Speech]}
}

func media(schemas ...*Schema) object { return object{"schema": anyOfTypes(schemas)} }

func anyOfTypes(schemas []*Schema) object {
	if len(schemas) == 1 {
		return typeReference(schemas[0].title())
	}
	var references []any
	for _, schema := range schemas {
		references = append(references, typeReference(schema.title()))
	}
	return object{"anyOf": references}
}
