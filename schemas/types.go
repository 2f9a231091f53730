package schemas

import (
	_ "embed"
	"slices"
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
	additions := asObject(must(Decode(mockAdditions)).Value)
	types := map[string]any{}
	for _, name := range Names() {
		document := rewrite(Named(name).document(), func(schema map[string]any) map[string]any {
			merge(schema, asObject(schema["x-should"]))
			// Generators make poor types of conditions, and the additions say which case the mock gives.
			for _, keyword := range []string{"$schema", "if", "then", "else"} {
				delete(schema, keyword)
			}
			return withoutExtensions(schema)
		})
		merge(document, asObject(additions[name]))
		rewrite(document, func(schema map[string]any) map[string]any {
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

func (s *Schema) title() string { return s.document()["title"].(string) }

// merge adds patch to schema: objects merge, lists of required fields add up, and the rest is replaced.
func merge(schema, patch map[string]any) {
	for key, value := range patch {
		switch {
		case asObject(schema[key]) != nil && asObject(value) != nil:
			merge(asObject(schema[key]), asObject(value))
		case key == "required":
			schema[key] = slices.Concat(asArray(schema[key]), asArray(value))
		default:
			schema[key] = value
		}
	}
}
