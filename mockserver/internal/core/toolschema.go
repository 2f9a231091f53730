package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/validator"
)

// toolSchema is a schema that a user wrote for a tool, in any dialect from draft-04 to 2020-12.
// A nil one accepts anything.
type toolSchema struct{ compiled *jsonschema.Schema }

func compileToolSchema(document map[string]any) (*toolSchema, error) {
	compiled, err := validator.Compile(jsonschema.NewCompiler(), document)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = firstCauses(invalid.Err, document)
	}
	if err != nil {
		return nil, fmt.Errorf("not a usable JSON Schema: %w", err)
	}
	return &toolSchema{compiled}, nil
}

func (s *toolSchema) check(value any) error {
	if s == nil {
		return nil
	}
	const maxValues = 100_000
	if err := jsonvalue.Within(value, maxValues, jsonvalue.MaxDepth); err != nil {
		return fmt.Errorf("the input %w", err)
	}
	if err := s.compiled.Validate(value); err != nil {
		return firstCauses(err, value)
	}
	return nil
}

// firstCauses gives the first few causes of a validation error on one line.
func firstCauses(err error, value any) error {
	violations := validator.Explain(err, value)
	var causes []string
	for _, violation := range violations[:min(len(violations), 3)] {
		causes = append(causes, fmt.Sprintf("%.300s", violation))
	}
	return errors.New(strings.Join(causes, "; "))
}
