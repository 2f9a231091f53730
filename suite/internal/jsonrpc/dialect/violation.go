package dialect

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mcpconform/mcpconform/schemas"
)

const maxShown = 120

// Violation is one way in which a value breaks a schema.
type Violation = schemas.Violation

// explain turns the validator's error about value into violations, in a stable order.
func explain(failure error, value any) []Violation {
	var root *jsonschema.ValidationError
	if !errors.As(failure, &root) {
		return nil
	}
	violations := collect(nil, root, value)
	slices.SortFunc(violations, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Expected, b.Expected))
	})
	return slices.Compact(violations)
}

func collect(found []Violation, failure *jsonschema.ValidationError, root any) []Violation {
	at := failure.InstanceLocation
	var expected string
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = collect(found, cause, root)
		}
		return found
	case *kind.Required:
		for _, name := range k.Missing {
			found = append(found, Violation{Pointer: Pointer(at...) + Pointer(name), Expected: "a value", Actual: "nothing"})
		}
		return found
	case *kind.AdditionalProperties:
		members, _ := lookUp(root, at).(map[string]any)
		for _, name := range k.Properties {
			found = append(found, Violation{Pointer: Pointer(at...) + Pointer(name), Expected: "no such field", Actual: schemas.Describe(members[name])})
		}
		return found
	case *kind.AnyOf:
		expected = "a value that fits one of the alternatives" + firstReason(failure)
	case *kind.Type:
		expected = strings.Join(k.Want, " or ")
	case *kind.Const:
		expected = show(k.Want)
	case *kind.Enum:
		expected = "one of " + show(k.Want)
	case *kind.Pattern:
		expected = "a match for " + show(k.Want)
	case *kind.FalseSchema:
		expected = "nothing"
	default:
		expected = "a value that fits (" + describe(failure) + ")"
	}
	return append(found, Violation{Pointer: Pointer(at...), Expected: expected, Actual: schemas.Describe(lookUp(root, at))})
}

func firstReason(failure *jsonschema.ValidationError) string {
	// Causes that come from an object's members are in map order, so take the least.
	var reasons []string
	var visit func(*jsonschema.ValidationError)
	visit = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 {
			reasons = append(reasons, describe(e))
		}
		for _, cause := range e.Causes {
			visit(cause)
		}
	}
	visit(failure.Causes[0])
	return " (the first: " + slices.Min(reasons) + ")"
}

func describe(failure *jsonschema.ValidationError) string {
	if extra, ok := failure.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	return clip(failure.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
}

func cycles(failure error) bool {
	var e *jsonschema.ValidationError
	if !errors.As(failure, &e) {
		return false
	}
	_, cycle := e.ErrorKind.(*kind.RefCycle)
	return cycle || slices.ContainsFunc(e.Causes, func(cause *jsonschema.ValidationError) bool { return cycles(cause) })
}

func lookUp(value any, path []string) any {
	for _, token := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[token]
		case []any:
			index, _ := strconv.Atoi(token)
			value = parent[index]
		}
	}
	return value
}

// Pointer is the JSON Pointer to a path of member names and indexes.
func Pointer(path ...string) string {
	var pointer strings.Builder
	for _, token := range path {
		pointer.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(token, "~", "~0"), "/", "~1"))
	}
	return pointer.String()
}

func show(value any) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // Decoded JSON always encodes.
	return clip(string(encoded))
}

func clip(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxShown], "") + "…"
}
