package schemadoc

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// Subschema is one schema inside a document, with any reference followed.
type Subschema struct {
	document *Document
	keywords map[string]any
	// parent is the subschema that applies this one to its own value, and so knows more about that value.
	parent *Subschema
	should bool // it stands under an x-should
}

func (d *Document) subschema(schema any, parent *Subschema, should bool) *Subschema {
	keywords := jsonvalue.Object(schema)
	if ref, ok := keywords["$ref"].(string); ok {
		return d.At(ref)
	}
	if schema == false {
		keywords = map[string]any{"false": true, "x-expected": "nothing"}
	}
	return &Subschema{d, keywords, parent, should}
}

// branches returns the subschemas that those keywords apply to the same value.
func (s *Subschema) branches(keywords ...string) (found Place) {
	for _, keyword := range keywords {
		list, isList := s.keywords[keyword].([]any)
		if !isList && s.keywords[keyword] != nil {
			list = []any{s.keywords[keyword]}
		}
		for _, schema := range list {
			found = append(found, s.document.subschema(schema, s, s.should || keyword == "x-should"))
		}
	}
	return found
}

// Names lists the members that the subschema describes.
func (s *Subschema) Names() []string {
	return slices.Sorted(maps.Keys(jsonvalue.Object(s.keywords["properties"])))
}

// Choices lists the only values that the subschema allows, if it is limited to some.
func (s *Subschema) Choices() []any {
	if only, ok := s.keywords["const"]; ok {
		return []any{only}
	}
	return jsonvalue.Array(s.keywords["enum"])
}

func (s *Subschema) admits(jsonType string) bool {
	if !s.branches("anyOf").Admits(jsonType) || !s.branches("oneOf").Admits(jsonType) ||
		slices.ContainsFunc(s.branches("allOf"), func(part *Subschema) bool { return !part.admits(jsonType) }) {
		return false
	}
	if choices := s.Choices(); choices != nil {
		return slices.ContainsFunc(choices, func(choice any) bool { return jsonvalue.TypeOf(choice) == jsonType })
	}
	types := Strings(s.keywords["type"])
	return types == nil || slices.Contains(types, jsonType) || jsonType == "number" && slices.Contains(types, "integer")
}

// Place lists the subschemas that may describe one value. With none, the value is free-form.
type Place []*Subschema

// Admits reports whether a value of that JSON type may stand there.
func (p Place) Admits(jsonType string) bool {
	return p == nil || slices.ContainsFunc(p, func(s *Subschema) bool { return s.admits(jsonType) })
}

// Item is the place of an array's items.
func (p Place) Item() Place {
	return p.inside(func(keywords map[string]any) any { return keywords["items"] })
}

// Member is the place of an object's member.
func (p Place) Member(name string) Place {
	return p.inside(func(keywords map[string]any) any {
		if property, ok := jsonvalue.Object(keywords["properties"])[name]; ok || keywords["additionalProperties"] == false {
			return property
		}
		return keywords["additionalProperties"]
	})
}

func (p Place) inside(pick func(keywords map[string]any) any) (found Place) {
	for _, s := range p.withBranches() {
		if schema := pick(s.keywords); schema != nil {
			found = append(found, s.document.subschema(schema, nil, s.should))
		}
	}
	return found
}

func (p Place) withBranches() (all Place) {
	for _, s := range p {
		all = append(append(all, s), s.branches("allOf", "anyOf", "oneOf", "then", "else", "x-should").withBranches()...)
	}
	return all
}
