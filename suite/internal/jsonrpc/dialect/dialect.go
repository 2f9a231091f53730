// Package dialect applies JSON Schemas in their own dialect. The schemas come from
// the target, so nothing is loaded for them and the work that they cause is bounded.
//
// Values are decoded JSON with json.Number for numbers. An error from this package
// never means that a value is wrong: it means that it could not be judged.
package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/schemas"
)

// Violation is one way in which a value breaks a schema.
type Violation = schemas.Violation

// Fallback is the dialect of a schema that has no $schema.
type Fallback int

const (
	// Draft2020 is the default from revision 2025-11-25.
	Draft2020 Fallback = iota
	// Unstated is for earlier revisions, which name no dialect: 2020-12, draft-07 and draft-04 all do.
	Unstated
)

func (d Fallback) drafts() []*jsonschema.Draft {
	if d == Unstated {
		return []*jsonschema.Draft{jsonschema.Draft2020, jsonschema.Draft7, jsonschema.Draft4}
	}
	return []*jsonschema.Draft{jsonschema.Draft2020}
}

// CheckSchema says how a schema breaks the rules of its dialect.
func CheckSchema(schema any, fallback Fallback) ([]Violation, error) {
	_, violations, err := draftOf(schema, fallback)
	return violations, err
}

// draftOf returns the first default draft under which a schema is valid, or why there is none.
func draftOf(schema any, fallback Fallback) (*jsonschema.Draft, []Violation, error) {
	var violations []Violation
	if err := jsonvalue.Within(schema, maxSchemaValues, maxDepth); err != nil {
		return nil, nil, fmt.Errorf("the schema %w", err)
	}
	root, _ := schema.(map[string]any)
	declared, _ := root["$schema"].(string)
	for _, draft := range fallback.drafts() {
		_, err := validator.Compile(newCompiler(draft, &meter{}), schema)
		var invalid *jsonschema.SchemaValidationError
		var unloaded *jsonschema.LoadURLError
		switch {
		case errors.As(err, &unloaded) && strings.TrimSuffix(declared, "#") == unloaded.URL:
			return nil, nil, fmt.Errorf("the dialect %.120s is not one that the suite knows", declared)
		// References are followed last, so a schema that gets as far as a remote one is well formed.
		case err == nil, unloaded != nil:
			return draft, nil, nil //nolint:nilerr // As said above.
		case violations != nil:
		case errors.As(err, &invalid):
			violations = validator.Explain(invalid.Err, schema)
		default:
			violations = []Violation{{Expected: "a schema whose references and identifiers resolve", Actual: err.Error()}}
		}
	}
	return nil, violations, nil
}

// CheckValue says how a value breaks a schema. Formats are annotations, as in 2020-12.
func CheckValue(schema, value any, fallback Fallback) ([]Violation, error) {
	draft, _, err := draftOf(schema, fallback)
	if err != nil {
		return nil, err
	}
	if draft == nil {
		return nil, errors.New("the schema is not valid")
	}
	if err := jsonvalue.Within(value, maxInstanceValues, maxDepth); err != nil {
		return nil, fmt.Errorf("the value %w", err)
	}
	m := &meter{}
	compiled, err := m.compile(draft, schema)
	if err != nil {
		return nil, fmt.Errorf("the schema refers to another document, which is not fetched: %w", err)
	}
	violations, err := m.validate(compiled, value, true)
	if err != nil || !m.guessed {
		return violations, err
	}
	// Only what is wrong whichever way the undecided patterns go is certainly wrong.
	otherwise, err := m.validate(compiled, value, false)
	certain := make(map[Violation]bool, len(otherwise))
	for _, v := range otherwise {
		certain[v] = true
	}
	return slices.DeleteFunc(violations, func(v Violation) bool { return !certain[v] }), err
}

func newCompiler(draft *jsonschema.Draft, m *meter) *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		return &pattern{source: source, meter: m}, nil
	})
	return compiler
}
