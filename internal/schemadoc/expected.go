package schemadoc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/words"
)

// expected says what the subschema allows, such as "a number from 0 to 1".
func (s *Subschema) expected() string {
	if text, ok := s.keywords["x-expected"].(string); ok {
		return text
	}
	if name, ok := s.keywords["x-format"].(string); ok {
		return Formats[name].Expected
	}
	var options []string
	for _, choice := range s.Choices() {
		options = append(options, string(jsonvalue.Marshal(choice)))
	}
	for _, branch := range s.branches("anyOf", "oneOf") {
		if text := branch.expected(); !slices.Contains(options, text) {
			options = append(options, text)
		}
	}
	if options != nil {
		return words.Join(options, "or")
	}
	for _, jsonType := range s.types() {
		options = append(options, s.expectedOfType(jsonType))
	}
	if parts := s.branches("allOf"); options == nil && parts != nil {
		return parts[0].expected()
	}
	return cmp.Or(words.Join(options, "or"), "a value")
}

func (s *Subschema) types() []string {
	if types := Strings(s.keywords["type"]); types != nil || s.parent == nil {
		return types
	}
	return s.parent.types()
}

func (s *Subschema) expectedOfType(jsonType string) string {
	switch jsonType {
	case "string":
		text := s.sized("a ", "string", "minLength", "maxLength", "character")
		if pattern, ok := s.keywords["pattern"].(string); ok {
			text += " that matches " + pattern
		}
		return text
	case "number":
		return "a number" + s.numericRange()
	case "integer":
		return "a whole number" + s.numericRange()
	case "boolean":
		return "true or false"
	case "array":
		return s.sized("an ", "array", "minItems", "maxItems", "item")
	case "object":
		text := s.sized("an ", "object", "minProperties", "maxProperties", "field")
		if required := Strings(s.keywords["required"]); len(required) > 0 {
			text += " with " + words.QuoteAll(required)
		}
		return text
	default:
		return jsonType
	}
}

func (s *Subschema) sized(article, noun, minKeyword, maxKeyword, unit string) string {
	least, most := s.keywords[minKeyword], s.keywords[maxKeyword]
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf("%s%s of %v to %v %ss", article, noun, least, most, unit)
	case least == json.Number("1"):
		return "a non-empty " + noun
	case least != nil:
		return fmt.Sprintf("%s%s of at least %v %ss", article, noun, least, unit)
	case most != nil:
		return fmt.Sprintf("%s%s of at most %v %ss", article, noun, most, unit)
	}
	return article + noun
}

func (s *Subschema) numericRange() string {
	if least, most := s.keywords["minimum"], s.keywords["maximum"]; least != nil && most != nil {
		return fmt.Sprintf(" from %v to %v", least, most)
	}
	var bounds []string
	for _, bound := range [][2]string{
		{"minimum", " of %v or more"}, {"exclusiveMinimum", " above %v"},
		{"maximum", " of at most %v"}, {"exclusiveMaximum", " below %v"}, {"multipleOf", " divisible by %v"},
	} {
		if limit, ok := s.keywords[bound[0]]; ok {
			bounds = append(bounds, fmt.Sprintf(bound[1], limit))
		}
	}
	return strings.Join(bounds, " and")
}
