package apidoc

import (
	_ "embed"
	"slices"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/schemas"
)

// mockAdditions says, for some of the protocol's schemas, what the mock server gives or takes beyond them.
// It shapes the OpenAPI document and the TypeScript declarations, and never a verdict.
//
//go:embed mock-additions.json
var mockAdditions []byte

const typePrefix = "#/components/schemas/"

// clientTypes describes the API as a client of the mock sees it: every schema with the Should level and the mock's
// additions merged in. Each subschema that has a title becomes a type of that name, and a reference to it.
func clientTypes() map[string]any {
	additions := schemadoc.Decode(mockAdditions)
	types := map[string]any{}
	for _, name := range schemas.Names() {
		document := schemadoc.Rewrite(schemadoc.Decode(schemas.Named(name).Source()), func(schema map[string]any) map[string]any {
			merge(schema, jsonvalue.Object(schema["x-should"]))
			// Generators make poor types of conditions, and the additions say which case the mock gives.
			for _, keyword := range []string{"$schema", "if", "then", "else"} {
				delete(schema, keyword)
			}
			return schemadoc.WithoutExtensions(schema)
		})
		merge(document, jsonvalue.Object(additions[name]))
		schemadoc.Rewrite(document, func(schema map[string]any) map[string]any {
			title, ok := schema["title"].(string)
			if !ok {
				return schema
			}
			types[title] = schema
			return typeReference(title)
		})
	}
	return types
}

func typeReference(title string) map[string]any { return map[string]any{"$ref": typePrefix + title} }

func title(s *schemas.Schema) string { return schemadoc.Decode(s.Source())["title"].(string) }

// merge adds patch to schema: objects merge, lists of required fields add up, and the rest is replaced.
func merge(schema, patch map[string]any) {
	for key, value := range patch {
		switch {
		case jsonvalue.Object(schema[key]) != nil && jsonvalue.Object(value) != nil:
			merge(jsonvalue.Object(schema[key]), jsonvalue.Object(value))
		case key == "required":
			schema[key] = slices.Concat(jsonvalue.Array(schema[key]), jsonvalue.Array(value))
		default:
			schema[key] = value
		}
	}
}
