package core

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// toolSchema is a schema that a user wrote for a tool, in any dialect from draft-04 to 2020-12.
// A nil one accepts anything.
type toolSchema struct{ compiled *jsonschema.Schema }

func compileToolSchema(document map[string]any) (*toolSchema, error) {
	const location = "https://mcpconform.invalid/tool"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The default one reads files.
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = explainViolation(invalid.Err)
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
	budget := maxCheckedValues
	if err := checkable(value, &budget); err != nil {
		return err
	}
	return explainViolation(s.compiled.Validate(value))
}

const maxCheckedValues = 100_000

// checkable refuses what would stall the validator, which keeps an error for
// each bad value and does exact arithmetic even on 1e999999.
func checkable(value any, budget *int) error {
	if *budget--; *budget < 0 {
		return fmt.Errorf("the input has more than %d values", maxCheckedValues)
	}
	switch value := value.(type) {
	case json.Number:
		exponent := strings.IndexAny(string(value), "eE")
		if len(value) > 400 || exponent >= 0 && len(value)-exponent > len("e-308") {
			return fmt.Errorf("the number %.40s is out of range", value)
		}
	case []any:
		for _, item := range value {
			if err := checkable(item, budget); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, member := range value {
			if err := checkable(member, budget); err != nil {
				return err
			}
		}
	}
	return nil
}

// explainViolation gives the first few causes of a validation error on one line, in a stable order.
func explainViolation(err error) error {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	var causes []string
	for pending := []*jsonschema.ValidationError{root}; len(pending) > 0; pending = pending[1:] {
		if pending = append(pending, pending[0].Causes...); len(pending[0].Causes) == 0 {
			causes = append(causes, fmt.Sprintf("%.300s", strings.TrimPrefix(pending[0].Error(), "at '': ")))
		}
	}
	slices.Sort(causes)
	causes = slices.Compact(causes)
	return errors.New(strings.Join(causes[:min(len(causes), 3)], "; "))
}
