package schemas

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const maxQuoted = 60

// Describe puts a decoded value in a few plain words, such as `the number 7` or `an array of 3 items`.
// The result is short and has no control characters, whatever the value holds.
func Describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		if value == "" {
			return "an empty string"
		}
		return "the string " + quote(value)
	case json.Number:
		if len(value) > maxQuoted {
			value = value[:maxQuoted] + "…"
		}
		return "the number " + string(value)
	case []any:
		if len(value) == 0 {
			return "an empty array"
		}
		return "an array of " + count(len(value), "item")
	case map[string]any:
		switch {
		case len(value) == 0:
			return "an empty object"
		case len(value) > 5:
			return "an object with " + count(len(value), "field")
		}
		return "an object with " + join(quoteAll(slices.Sorted(maps.Keys(value))), "and")
	default:
		return fmt.Sprint(value)
	}
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	default:
		return "null"
	}
}

// expected says what the node allows, such as "a number from 0 to 1".
func (n *node) expected() string {
	if words, ok := n.keywords["x-expected"].(string); ok {
		return words
	}
	if n.format != nil {
		return n.format.expected
	}
	var options []string
	for _, choice := range n.choices() {
		options = append(options, string(must(json.Marshal(choice))))
	}
	if options != nil {
		return join(options, "or")
	}
	for _, branch := range slices.Concat(n.anyOf, n.oneOf) {
		if words := branch.expected(); !slices.Contains(options, words) {
			options = append(options, words)
		}
	}
	switch {
	case len(options) > 1 && n.oneOf != nil && slices.ContainsFunc(n.oneOf, func(b *node) bool { return b.keywords["type"] == nil }):
		return "exactly one of these: " + join(options, "or")
	case options != nil:
		return join(options, "or")
	}
	for _, jsonType := range n.types() {
		options = append(options, n.expectedOfType(jsonType))
	}
	switch {
	case options != nil:
		return join(options, "or")
	case n.allOf != nil:
		return n.allOf[0].expected()
	}
	return "a value"
}

func (n *node) types() []string {
	if types := asStrings(n.keywords["type"]); types != nil || n.host == nil {
		return types
	}
	return n.host.types()
}

func (n *node) expectedMember(name string) string {
	for ; n != nil; n = n.host {
		if nodes := n.member(name); nodes != nil {
			return nodes[0].expected()
		}
	}
	return "a value"
}

func (n *node) expectedOfType(jsonType string) string {
	switch jsonType {
	case "string":
		words := n.sized("string", "minLength", "maxLength", "character")
		if pattern, ok := n.keywords["pattern"].(string); ok {
			words += " that matches " + pattern
		}
		return words
	case "number":
		return "a number" + n.numericRange()
	case "integer":
		return "a whole number" + n.numericRange()
	case "boolean":
		return "true or false"
	case "array":
		words := n.sized("array", "minItems", "maxItems", "item")
		if n.keywords["uniqueItems"] == true {
			words += " without repeats"
		}
		return words
	case "object":
		words := n.sized("object", "minProperties", "maxProperties", "field")
		if required := asStrings(n.keywords["required"]); len(required) > 0 {
			words += " with " + join(quoteAll(required), "and")
		}
		if names, ok := asObject(n.keywords["propertyNames"])["pattern"].(string); ok {
			words += " whose keys match " + names
		}
		return words
	default:
		return jsonType
	}
}

func (n *node) sized(noun, minKeyword, maxKeyword, unit string) string {
	least, most := n.keywords[minKeyword], n.keywords[maxKeyword]
	article := "an "
	if noun == "string" {
		article = "a "
	}
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf("%s%s of %v to %v %ss", article, noun, least, most, unit)
	case least == json.Number("1"):
		return "a non-empty " + noun
	case least != nil:
		return fmt.Sprintf("%s%s of at least %v %ss", article, noun, least, unit)
	case most != nil:
		return fmt.Sprintf("%s%s of at most %s", article, noun, count(most, unit))
	}
	return article + noun
}

func (n *node) numericRange() string {
	if least, most := n.keywords["minimum"], n.keywords["maximum"]; least != nil && most != nil {
		return fmt.Sprintf(" from %v to %v", least, most)
	}
	var bounds []string
	for _, bound := range [][2]string{
		{"minimum", " of %v or more"}, {"exclusiveMinimum", " above %v"},
		{"maximum", " of at most %v"}, {"exclusiveMaximum", " below %v"}, {"multipleOf", " divisible by %v"},
	} {
		if limit, ok := n.keywords[bound[0]]; ok {
			bounds = append(bounds, fmt.Sprintf(bound[1], limit))
		}
	}
	return strings.Join(bounds, " and")
}

func count(number any, unit string) string {
	if text := fmt.Sprint(number); text != "1" {
		return text + " " + unit + "s"
	}
	return "1 " + unit
}

// join makes "a, b or c".
func join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// quote shows the start of a text from anywhere, with its control characters escaped.
func quote[T string | []byte](text T) string {
	runes := []rune(string(text[:min(len(text), 4*(maxQuoted+1))]))
	if len(runes) > maxQuoted {
		return strconv.Quote(string(runes[:maxQuoted]) + "…")
	}
	return strconv.Quote(string(runes))
}

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// printable escapes control characters and adds no quotation marks.
func printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
