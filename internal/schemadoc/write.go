package schemadoc

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"encoding/json/jsontext"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// leadingKeys come first in every exported object, so that a reader meets what a thing is before its details.
var leadingKeys = []string{
	"$schema", "$id", "openapi", "info", "servers", "title", "operationId", "summary", "description", "type",
	"required", "properties", "if", "then", "parameters", "requestBody", "paths",
}

// Indented writes a schema, or a document with schemas in it, for people to read.
func Indented(value any) []byte {
	var out bytes.Buffer
	writeOrdered(jsontext.NewEncoder(&out, jsontext.WithIndent("  ")), value, leadingKeys)
	return out.Bytes()
}

func writeOrdered(out *jsontext.Encoder, value any, first []string) {
	write := func(token jsontext.Token) { _ = out.WriteToken(token) } // Sound JSON to a buffer cannot fail.
	switch value := value.(type) {
	case map[string]any:
		write(jsontext.BeginObject)
		for _, key := range KeysInOrder(value, first) {
			write(jsontext.String(key))
			if key == "properties" {
				writeOrdered(out, value[key], Strings(value["required"]))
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
		_ = out.WriteValue(jsonvalue.Marshal(value))
	}
}

// KeysInOrder gives the keys that first names, in that order, and then the rest alphabetically.
func KeysInOrder(object map[string]any, first []string) []string {
	rank := func(key string) uint { return uint(slices.Index(first, key)) } // -1 becomes the largest
	return slices.SortedFunc(maps.Keys(object), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}
