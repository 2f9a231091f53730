package dialect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpconform/mcpconform/internal/validator"
)

const (
	// Compiling takes time in the square of the number of subschemas.
	maxSchemaValues   = 20_000
	maxInstanceValues = 200_000
	maxDepth          = 100
	// Each step may leave an error behind, so this bounds memory as well as time.
	maxSteps = 400_000
	// How much cheaper than a step it is to try one enum value, and one pattern instruction on one byte.
	enumValuesPerStep, patternWorkPerStep = 20, 1000
)

var errTooCostly = errors.New("the schema takes too many steps to apply")

// meter counts the steps of one validation. A count, unlike a deadline, gives the same verdict on every machine.
type meter struct {
	steps int
	// guess is the answer for a pattern that cannot be decided, and guessed says that one was met.
	guess, guessed bool
}

// charge unwinds the validator, which has no other way to be stopped, once the budget is spent.
func (m *meter) charge(steps int) {
	if m.steps += steps; m.steps > maxSteps {
		panic(errTooCostly)
	}
}

// compile hooks every subschema through its format, which the validator tries before it descends.
func (m *meter) compile(draft *jsonschema.Draft, schema any) (*jsonschema.Schema, error) {
	var subschemas []*jsonschema.Schema
	compiler := newCompiler(draft, m)
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: validator.Location + "/meter",
		Compile: func(ctx *jsonschema.CompilerContext, _ map[string]any) (jsonschema.SchemaExt, error) {
			subschemas = append(subschemas, ctx.Enqueue(nil))
			return nil, nil //nolint:nilnil // The library's way of adding no keyword.
		},
	})
	compiled, err := validator.Compile(compiler, schema)
	// A failed enum returns before the hook, so every step pays for the longest one.
	weight := 1
	for _, sub := range subschemas {
		if sub.Enum != nil {
			weight = max(weight, len(sub.Enum.Values)/enumValuesPerStep)
		}
	}
	for _, sub := range subschemas {
		branches := 1 + len(sub.AllOf) + len(sub.AnyOf) + len(sub.OneOf)
		sub.Format = &jsonschema.Format{Validate: func(value any) error {
			members, _ := value.(map[string]any)
			items, _ := value.([]any)
			m.charge(weight * (branches + len(members) + len(items)))
			return nil
		}}
	}
	return compiled, err
}

func (m *meter) validate(schema *jsonschema.Schema, value any, guess bool) (violations []Violation, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	m.steps, m.guess = 0, guess
	failure := schema.Validate(value)
	if cycles(failure) {
		return nil, errors.New("the schema refers to itself without end")
	}
	return validator.Explain(failure, value), nil
}

func cycles(failure error) bool {
	var e *jsonschema.ValidationError
	if !errors.As(failure, &e) {
		return false
	}
	_, cycle := e.ErrorKind.(*kind.RefCycle)
	return cycle || slices.ContainsFunc(e.Causes, func(cause *jsonschema.ValidationError) bool { return cycles(cause) })
}
