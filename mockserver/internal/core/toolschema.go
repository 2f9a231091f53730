package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/schemas"
)

// compile takes a schema that a user wrote for a tool, in any dialect from draft-04 to 2020-12.
func (b *builder) compile(document schema, at string) *jsonschema.Schema {
	if document == nil {
		return nil
	}
	compiled, err := validator.Compile(jsonschema.NewCompiler(), document)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = firstCauses(invalid.Err, document)
	}
	if err != nil {
		b.mistake(at, "not a usable JSON Schema: %v", err)
	}
	return compiled
}

// validate accepts anything if there is no schema.
func validate(compiled *jsonschema.Schema, value any) error {
	if compiled == nil {
		return nil
	}
	const maxValues = 100_000
	if err := jsonvalue.Within(value, maxValues, jsonvalue.MaxDepth); err != nil {
		return fmt.Errorf("the input %w", err)
	}
	if err := compiled.Validate(value); err != nil {
		return firstCauses(err, value)
	}
	return nil
}

// firstCauses gives the first few causes of a validation error on one line.
func firstCauses(err error, value any) error {
	violations := validator.Explain(err, value)
	causes := lists.Map(violations[:min(len(violations), 3)], func(v schemas.Violation) string { return fmt.Sprintf("%.300s", v) })
	return errors.New(strings.Join(causes, "; "))
}
