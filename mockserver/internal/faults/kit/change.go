package kit

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

type (
	// A Change takes a decoded JSON value and returns what stands in its place.
	Change = func(any) any
	// Absent stands for a member that is not there. A change that returns it removes the member.
	Absent struct{}
	Object = map[string]any
)

// Decode returns nil for what is not JSON.
func Decode(data []byte) any {
	document, _ := jsonvalue.Decode(data)
	return document.Value
}

func Encode(value any) []byte { return jsonvalue.Marshal(value) }

// Indent spreads valid JSON over several lines.
func Indent(text, indent string) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(text), "", indent)
	return indented.String()
}

// As returns the value if it is a T, and otherwise the zero T.
func As[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// Field returns the value at a path of member names, or nil.
func Field(value any, path ...string) any { return jsonvalue.At(value, path) }

// At applies a change at a path such as "models/last/id", where "*" is every item of an array and "last" its last.
func At(path string, change Change) Change {
	step, rest, deeper := strings.Cut(path, "/")
	if deeper {
		change = At(rest, change)
	}
	return func(value any) any {
		items := As[[]any](value)
		for i := range items {
			if step == "*" || step == "last" && i == len(items)-1 {
				items[i] = change(items[i])
			}
		}
		if members := As[Object](value); members != nil && step != "*" && step != "last" {
			if _, found := members[step]; !found {
				members[step] = Absent{}
			}
			if members[step] = change(members[step]); members[step] == (Absent{}) {
				delete(members, step)
			}
		}
		return value
	}
}

func To(value any) Change               { return func(any) any { return value } }
func Set(path string, value any) Change { return At(path, To(value)) }
func Remove(path string) Change         { return Set(path, Absent{}) }

// Apply makes each change in turn.
func Apply(value any, changes ...Change) any {
	for _, change := range changes {
		value = change(value)
	}
	return value
}

// Only changes a value of the type that change takes, and leaves any other alone.
func Only[From, To any](change func(From) To) Change {
	return func(value any) any {
		if typed, ok := value.(From); ok {
			return change(typed)
		}
		return value
	}
}

// Swap replaces values that are given as pairs of old and new.
func Swap(pairs ...any) Change {
	return func(value any) any {
		for pair := range slices.Chunk(pairs, 2) {
			if value == pair[0] {
				return pair[1]
			}
		}
		return value
	}
}

// Merge adds members to an object, which need not be there yet.
func Merge(members Object) Change {
	return func(value any) any {
		merged := Object{}
		maps.Copy(merged, As[Object](value))
		maps.Copy(merged, members)
		return merged
	}
}

func Append(item any) Change { return func(items any) any { return append(As[[]any](items), item) } }
func Prepend(item any) Change {
	return func(items any) any { return append([]any{item}, As[[]any](items)...) }
}

// RepeatFirst puts an array's first item at its end too.
var RepeatFirst = Only(func(items []any) []any { return append(items, items[:min(len(items), 1)]...) })
