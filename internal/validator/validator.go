// Package validator applies JSON Schemas with santhosh-tekuri/jsonschema: ours to the mock's requests and to users'
// files, and those that others wrote for their tools. The suite's verdicts by our schemas come from another library,
// in package schemas, so that the suite and the mock cannot share one's mistakes.
package validator

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/schemas"
)

// Location is the address of every schema. It leads nowhere.
const Location = "https://mcpconform.invalid/schema"

// Compile compiles a schema, and loads nothing for it.
func Compile(compiler *jsonschema.Compiler, schema any) (*jsonschema.Schema, error) {
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The default one reads files.
	if err := compiler.AddResource(Location, schema); err != nil {
		return nil, err
	}
	return compiler.Compile(Location)
}

// Schema is one of our own schemas, compiled.
type Schema struct {
	*schemadoc.Document
	compiled *jsonschema.Schema
}

var compiled sync.Map

// For compiles a schema on its first use, and keeps it for good.
func For(schema *schemas.Schema) *Schema {
	if known, ok := compiled.Load(schema); ok {
		return known.(*Schema)
	}
	s := &Schema{Document: schemadoc.Parse(schema.Source())}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	var err error
	if s.compiled, err = Compile(compiler, s.JSON()); err != nil {
		panic(err) // The schema is embedded and under test.
	}
	compiled.Store(schema, s)
	return s
}

// Check is like schema.Validate at the Must level, but ignores x-format, which no request or file has.
func Check(schema *schemas.Schema, value any) (violations []schemas.Violation) {
	for _, f := range For(schema).Find(value) {
		violations = append(violations, schemas.Violation{Pointer: f.Pointer, Expected: f.Expected, Actual: f.Actual})
	}
	return violations
}

// Find is like Check, with more about each violation.
func (s *Schema) Find(value any) []schemadoc.Violation {
	return s.Document.Find(value, false, func(piece any) (failures []schemadoc.Failure) {
		eachFailure(s.compiled.Validate(piece), func(e *jsonschema.ValidationError, path []string, keyword string) {
			failures = append(failures, schemadoc.Failure{Path: path, Keyword: keyword, Ref: strings.TrimPrefix(e.SchemaURL, Location)})
		})
		return failures
	})
}

// eachFailure visits the errors that are more than a list of others. One about members is visited once for each,
// with the keyword schemadoc.Missing or schemadoc.Unknown.
func eachFailure(err error, visit func(e *jsonschema.ValidationError, path []string, keyword string)) {
	e, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return
	}
	members := func(names []string, keyword string) {
		for _, name := range names {
			visit(e, append(slices.Clone(e.InstanceLocation), name), keyword)
		}
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			eachFailure(cause, visit)
		}
	case *kind.Required:
		members(k.Missing, schemadoc.Missing)
	case *kind.AdditionalProperties:
		members(k.Properties, schemadoc.Unknown)
	default:
		visit(e, e.InstanceLocation, "")
	}
}
