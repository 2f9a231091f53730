package schemas

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns the schema as a self-contained file of plain draft-07 that demands the Must level.
func (s *Schema) JSON() []byte { return s.export(Must) }

// StrictJSON is like JSON, but the file demands the Should level too.
func (s *Schema) StrictJSON() []byte { return s.export(Should) }

func (s *Schema) export(level Level) []byte {
	document := rewrite(s.document(), func(schema map[string]any) map[string]any {
		if should, ok := schema["x-should"]; ok && level == Should {
			schema["allOf"] = append(asArray(schema["allOf"]), should)
		}
		if name, ok := schema["x-format"].(string); ok {
			schema["pattern"] = formatNamed(name).pattern
		}
		return withoutExtensions(schema)
	})
	document["$schema"] = "http://json-schema.org/draft-07/schema#"
	return indented(document)
}

func withoutExtensions(schema map[string]any) map[string]any {
	for _, keyword := range []string{"x-should", "x-format", "x-expected"} {
		delete(schema, keyword)
	}
	return schema
}

// rewrite replaces each subschema, and then the schema itself, with what change makes of it.
func rewrite(schema map[string]any, change func(map[string]any) map[string]any) map[string]any {
	one := func(value any) any {
		if subschema, ok := value.(map[string]any); ok {
			return rewrite(subschema, change)
		}
		return value
	}
	for keyword, value := range schema {
		switch keyword {
		case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else", "x-should":
			schema[keyword] = one(value)
		case "properties", "patternProperties", "definitions", "dependencies", "allOf", "anyOf", "oneOf":
			schema[keyword] = mapChildren(value, one)
		}
	}
	return change(schema)
}

// leadingKeys come first in every exported object, so that a reader meets what a thing is before its details.
var leadingKeys = []string{
	"$schema", "$id", "openapi", "info", "servers", "title", "operationId", "summary", "description", "type",
	"required", "properties", "if", "then", "parameters", "requestBody", "paths",
}

func indented(value any) []byte {
	var out bytes.Buffer
	writeOrdered(jsontext.NewEncoder(&out, jsontext.WithIndent("  ")), value, leadingKeys)
	return out.Bytes()
}

func writeOrdered(out *jsontext.Encoder, value any, first []string) {
	write := func(token jsontext.Token) { must(token, out.WriteToken(token)) }
	switch value := value.(type) {
	case map[string]any:
		write(jsontext.BeginObject)
		for _, key := range keysInOrder(value, first) {
			write(jsontext.String(key))
			if key == "properties" {
				writeOrdered(out, value[key], asStrings(value["required"]))
			} else {
				writeOrdered(out, value[key], leadingKeys)
			}
		}
		write(jsontext.EndObject)
	case []any:
		write(jsontext.BeginArray)
		for _, item := range value {
			writeOrdered(out, item, leadingKeys)
		}
		write(jsontext.EndArray)
	default:
		must(value, out.WriteValue(marshal(value)))
	}
}

// keysInOrder gives the keys that first names, in that order, and then the rest alphabetically.
func keysInOrder(object map[string]any, first []string) []string {
	rank := func(key string) uint { return uint(slices.Index(first, key)) } // -1 becomes the largest
	return slices.SortedFunc(maps.Keys(object), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}
