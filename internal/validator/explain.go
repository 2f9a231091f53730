package validator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/schemas"
)

const maxShown = 120

// Explain words the error that someone else's schema gave for a value, in a stable order.
func Explain(failure error, value any) (violations []schemas.Violation) {
	eachFailure(failure, func(e *jsonschema.ValidationError, path []string, keyword string) {
		v := schemas.Violation{Pointer: jsonvalue.Pointer(path...), Actual: jsonvalue.Describe(jsonvalue.At(value, path))}
		switch keyword {
		case schemadoc.Missing:
			v.Expected, v.Actual = "a value", "nothing"
		case schemadoc.Unknown:
			v.Expected = "no such field"
		default:
			v.Expected = expected(e, value)
		}
		violations = append(violations, v)
	})
	slices.SortFunc(violations, func(a, b schemas.Violation) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Expected, b.Expected))
	})
	return slices.Compact(violations)
}

func expected(failure *jsonschema.ValidationError, value any) string {
	switch k := failure.ErrorKind.(type) {
	case *kind.AnyOf:
		return "a value that fits one of the alternatives (the first: " + clip(Explain(failure.Causes[0], value)[0].String()) + ")"
	case *kind.Type:
		return strings.Join(k.Want, " or ")
	case *kind.Const:
		return show(k.Want)
	case *kind.Enum:
		return "one of " + show(k.Want)
	case *kind.Pattern:
		return "a match for " + show(k.Want)
	case *kind.FalseSchema:
		return "nothing"
	default:
		return "a value that fits (" + clip(k.LocalizedString(message.NewPrinter(language.English))) + ")"
	}
}

func show(value any) string { return clip(string(jsonvalue.Marshal(value))) }

func clip(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxShown], "") + "…"
}
