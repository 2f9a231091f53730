package schemas

import (
	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
)

// JSON returns the schema as a self-contained file of plain draft-07 that demands the Must level.
func (s *Schema) JSON() []byte { return s.export(Must) }

// StrictJSON is like JSON, but the file demands the Should level too.
func (s *Schema) StrictJSON() []byte { return s.export(Should) }

func (s *Schema) export(level Level) []byte {
	document := schemadoc.Rewrite(schemadoc.Decode(s.raw), func(schema map[string]any) map[string]any {
		if should, ok := schema["x-should"]; ok && level == Should {
			schema["allOf"] = append(jsonvalue.Array(schema["allOf"]), should)
		}
		if name, ok := schema["x-format"].(string); ok {
			schema["pattern"] = schemadoc.Formats[name].Pattern
		}
		return schemadoc.WithoutExtensions(schema)
	})
	document["$schema"] = "http://json-schema.org/draft-07/schema#"
	return jsonvalue.Indented(document)
}
