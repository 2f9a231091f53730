// Package jsonvalue decodes JSON strictly, and reads, measures and describes the values that come of it:
// map[string]any, []any, string, bool, nil and json.Number.
package jsonvalue

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/mcpconform/mcpconform/internal/words"
)

// Object returns the value if it is an object, or else nil.
func Object(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

// Array returns the value if it is an array, or else nil.
func Array(value any) []any {
	array, _ := value.([]any)
	return array
}

// TypeOf names a value's type as JSON Schema does. Every number is a "number".
func TypeOf(value any) string {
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

// At follows a path of member names and indexes. It returns nil where there is no such value.
func At(value any, path []string) any {
	for _, token := range path {
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(Array(value)) {
			value = Array(value)[index]
		} else {
			value = Object(value)[token]
		}
	}
	return value
}

// Pointer is the JSON Pointer to a path of member names and indexes.
func Pointer(path ...string) string {
	var pointer jsontext.Pointer
	for _, token := range path {
		pointer = pointer.AppendToken(token)
	}
	return string(pointer)
}

// MapChildren copies an object or array with change applied to each value in it. Other values come back as they are.
func MapChildren(value any, change func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[name] = change(member)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = change(item)
		}
		return items
	default:
		return value
	}
}

// Marshal writes a decoded value as JSON, with its keys in order.
func Marshal(value any, options ...json.Options) []byte {
	text, err := jsonv2.Marshal(value, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsonv2.JoinOptions(options...))
	if err != nil {
		panic(err) // Decoded JSON always encodes.
	}
	return text
}

// Indented is like Marshal, for a file that people read.
func Indented(value any) []byte { return append(Marshal(value, jsontext.WithIndent("  ")), '\n') }

// Describe puts a value in a few plain words, such as "the number 7" or "an array of 3 items".
// The result is short and has no control characters, whatever the value holds.
func Describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		if value == "" {
			return "an empty string"
		}
		return "the string " + words.Quote(value)
	case json.Number:
		if len(value) > words.MaxQuoted {
			value = value[:words.MaxQuoted] + "…"
		}
		return "the number " + string(value)
	case []any:
		if len(value) == 0 {
			return "an empty array"
		}
		return "an array of " + words.Count(len(value), "item")
	case map[string]any:
		switch {
		case len(value) == 0:
			return "an empty object"
		case len(value) > 5:
			return "an object with " + words.Count(len(value), "field")
		}
		return "an object with " + words.QuoteAll(slices.Sorted(maps.Keys(value)))
	default:
		return fmt.Sprint(value)
	}
}
