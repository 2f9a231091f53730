// Package schemadoc reads the JSON Schemas that are embedded in mcpconform. It decides nothing about a value:
// it guards the library that does, and puts what that finds in plain words.
package schemadoc

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// Document is a draft-07 schema with the extensions that package schemas describes.
type Document struct {
	root map[string]any
	// named has every member name that the schema mentions.
	named map[string]bool
}

// Decode returns a schema's JSON. It panics on a mistake, which would be the program's.
func Decode(raw []byte) map[string]any {
	decoded, err := jsonvalue.Decode(raw)
	if err != nil || decoded.Duplicates != nil {
		panic(fmt.Sprintf("schemas: a schema is not sound JSON: %v, duplicate keys %q", err, decoded.Duplicates))
	}
	return decoded.Value.(map[string]any)
}

// Parse is like Decode. It also panics on a reference that leads out of the file, so that no library fetches one.
func Parse(raw []byte) *Document {
	d := &Document{root: Decode(raw), named: map[string]bool{}}
	d.root = Rewrite(d.root, func(schema map[string]any) map[string]any {
		if name, ok := schema["x-format"].(string); ok {
			schema["format"] = FormatPrefix + name
		}
		if ref, ok := schema["$ref"].(string); ok {
			d.At(ref)
		}
		for _, name := range slices.AppendSeq(Strings(schema["required"]), maps.Keys(jsonvalue.Object(schema["properties"]))) {
			d.named[name] = true
		}
		return schema
	})
	return d
}

// JSON returns a copy for a library to compile, as gojsonschema changes what it is given.
func (d *Document) JSON() map[string]any {
	return Rewrite(d.root, func(schema map[string]any) map[string]any { return schema })
}

// At returns the subschema at a reference, such as "#" or "#/definitions/tool".
func (d *Document) At(ref string) *Subschema {
	pointer, local := strings.CutPrefix(ref, "#")
	schema := jsonvalue.At(d.root, slices.Collect(jsontext.Pointer(pointer).Tokens()))
	if !local || schema == nil {
		panic(fmt.Sprintf("schemas: $ref %q names nothing in its own file", ref))
	}
	return d.subschema(schema, nil, false)
}

// Rewrite copies a schema, with each subschema and then the schema itself replaced by what change makes of it.
func Rewrite(schema map[string]any, change func(map[string]any) map[string]any) map[string]any {
	one := func(value any) any {
		if subschema, ok := value.(map[string]any); ok {
			return Rewrite(subschema, change)
		}
		return value
	}
	schema = maps.Clone(schema)
	for keyword, value := range schema {
		switch keyword {
		case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else", "x-should":
			schema[keyword] = one(value)
		case "properties", "patternProperties", "definitions", "dependencies", "allOf", "anyOf", "oneOf":
			schema[keyword] = jsonvalue.MapChildren(value, one)
		}
	}
	return change(schema)
}

// WithoutExtensions removes from one subschema the keywords that are not draft-07's.
func WithoutExtensions(schema map[string]any) map[string]any {
	maps.DeleteFunc(schema, func(keyword string, _ any) bool { return strings.HasPrefix(keyword, "x-") })
	return schema
}

// Strings reads a keyword that is a string or a list of strings.
func Strings(keyword any) []string {
	if one, ok := keyword.(string); ok {
		return []string{one}
	}
	var all []string
	for _, item := range jsonvalue.Array(keyword) {
		all = append(all, item.(string))
	}
	return all
}
