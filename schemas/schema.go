// Package schemas describes the REST Model Control Protocol: its endpoints and the JSON Schema of every
// request and response. Decode and Validate judge a body as the suite does.
//
// Schemas are draft-07, with references only inside their own file, and these extensions:
//
//	x-should    a schema for the same value that holds only at the Should level
//	x-format    "iso8601" or "iso8601-offset", which are wider than the format date-time
//	x-expected  the words for what is expected, where those made from the keywords would not help
//
// JSON and StrictJSON export a schema without them.
package schemas

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/xeipuuv/gojsonschema"

	"github.com/mcpconform/mcpconform/internal/schemadoc"
)

//go:embed json/*.json
var files embed.FS

// Schema is a JSON Schema that compiles on first use. It is safe for concurrent use.
type Schema struct {
	name         string
	raw          []byte
	document     func() *schemadoc.Document
	must, should func() *gojsonschema.Schema
}

// Compile returns the schema that raw holds. It is for schemas embedded in a program, never a target's:
// the first use panics if raw is not a valid schema.
func Compile(raw []byte) *Schema {
	s := &Schema{raw: raw}
	s.document = sync.OnceValue(func() *schemadoc.Document { return schemadoc.Parse(raw) })
	s.must = sync.OnceValue(func() *gojsonschema.Schema { return compile(s.document().JSON()) })
	s.should = sync.OnceValue(func() *gojsonschema.Schema { return compile(shouldOnly(s.document().JSON())) })
	return s
}

// Name is the name under which Named finds the schema. It is empty for a schema from Compile.
func (s *Schema) Name() string { return s.name }

// Source returns the schema as it was written, with its extensions.
func (s *Schema) Source() []byte { return slices.Clone(s.raw) }

var builtIn = sync.OnceValue(func() map[string]*Schema {
	all := map[string]*Schema{}
	for _, file := range must(fs.ReadDir(files, "json")) {
		name := strings.TrimSuffix(file.Name(), ".json")
		all[name] = Compile(must(files.ReadFile("json/" + file.Name())))
		all[name].name = name
	}
	return all
})

// Names lists the protocol's schemas in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(builtIn())) }

// Named returns one of the protocol's schemas, such as "error" or "text-request".
// It panics on a name that Names does not list.
func Named(name string) *Schema {
	schema, ok := builtIn()[name]
	if !ok {
		panic(fmt.Sprintf("schemas: no schema is named %q", name))
	}
	return schema
}

// must is for operations on embedded schemas, where an error is a mistake in the program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("schemas: %w", err))
	}
	return value
}
