package schemas

import (
	"cmp"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/xeipuuv/gojsonschema"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
)

var registerFormats = sync.OnceFunc(func() {
	for name, format := range schemadoc.Formats {
		gojsonschema.FormatCheckers.Add(schemadoc.FormatPrefix+name, format)
	}
})

func compile(document any) *gojsonschema.Schema {
	registerFormats()
	loader := gojsonschema.NewSchemaLoader()
	loader.Draft, loader.AutoDetect = gojsonschema.Draft7, false
	return must(loader.Compile(gojsonschema.NewRawLoader(document)))
}

// shouldOnly keeps of a schema each x-should, and the keywords that lead to one.
func shouldOnly(schema any) any {
	kept := map[string]any{}
	for keyword, value := range jsonvalue.Object(schema) {
		switch keyword {
		case "$ref", "if":
			kept[keyword] = value
		case "items", "additionalProperties", "then", "else":
			kept[keyword] = shouldOnly(value)
		case "properties", "definitions", "allOf":
			kept[keyword] = jsonvalue.MapChildren(value, shouldOnly)
		}
	}
	if should, ok := jsonvalue.Object(schema)["x-should"]; ok {
		kept["allOf"] = append(jsonvalue.Array(kept["allOf"]), withoutNotNull(jsonvalue.Object(should)))
	}
	return kept
}

// withoutNotNull lists the other types instead. For each value that passes a "not", gojsonschema words an error and drops it.
func withoutNotNull(schema map[string]any) map[string]any {
	if reflect.DeepEqual(schema["not"], map[string]any{"type": "null"}) && schema["type"] == nil {
		schema = maps.Clone(schema)
		delete(schema, "not")
		schema["type"] = []any{"string", "number", "boolean", "array", "object"}
	}
	return schema
}

// keywords has the keyword behind each type of error that is not named for it.
var keywords = map[string]string{
	"invalid_type": "type", "additional_property_not_allowed": schemadoc.Unknown,
	"string_gte": "minLength", "string_lte": "maxLength", "array_min_items": "minItems", "array_max_items": "maxItems",
	"number_gte": "minimum", "number_gt": "exclusiveMinimum", "number_lte": "maximum", "number_lt": "exclusiveMaximum",
	"array_min_properties": "minProperties", "array_max_properties": "maxProperties",
	"number_any_of": "anyOf", "number_one_of": "oneOf", "number_not": "not",
}

func judgeWith(schema *gojsonschema.Schema) schemadoc.Judge {
	const separator = "\xff" // in no name, since it is not UTF-8
	return func(value any) (failures []schemadoc.Failure) {
		for _, e := range must(schema.Validate(gojsonschema.NewRawLoader(value))).Errors() {
			f := schemadoc.Failure{Path: strings.Split(e.Context().String(separator), separator)[1:], Keyword: cmp.Or(keywords[e.Type()], e.Type())}
			switch f.Keyword {
			case "number_all_of", "condition_then", "condition_else":
				continue // The errors of the parts come too.
			case schemadoc.Missing, schemadoc.Unknown:
				f.Path = append(f.Path, e.Details()["property"].(string))
			}
			failures = append(failures, f)
		}
		return failures
	}
}
