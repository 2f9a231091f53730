// Package yamlfile loads the YAML and JSON files that people write, and reports each mistake with its line.
package yamlfile

import (
	"cmp"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/schemas"
)

const maxFileValues = 1_000_000

// Source remembers where each value of a loaded file stands.
type Source struct {
	name string
	root *place
}

// place is the line of a value, and the places of the values inside it by key or index.
type place struct {
	line   int
	inside map[string]*place
}

// Errorf returns an error that reads "file:line: message", for the value at a JSON Pointer such as "/models/2/id".
// Where the file has no such value, the line is that of the nearest value around it.
func (s *Source) Errorf(pointer, format string, args ...any) error {
	return s.errorAt(s.line(pointer), format, args...)
}

func (s *Source) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.name, line, fmt.Errorf(format, args...))
}

func (s *Source) line(pointer string) int {
	at := s.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		next, ok := at.inside[token]
		if !ok {
			break
		}
		at = next
	}
	return at.line
}

// Load checks a YAML or JSON file that a person wrote against schema, and decodes it into a struct with json
// tags. Fields that the file leaves out, or leaves empty ("key:"), keep the values that they had. A file with no
// content counts as an empty object. Each line of the error is one mistake, as "name:line: what is wrong".
//
// The schema settles what YAML leaves in doubt: where it asks for a string, 1.0 is the string "1.0", and where it
// asks for a boolean, yes and off are booleans.
func Load(name string, data []byte, schema *schemas.Schema, into any) (*Source, error) {
	return Format{Schema: schema}.Load(name, data, into)
}

// Format is a kind of file that states its formatVersion.
type Format struct {
	Kind   string // such as "baseline"
	Newest int    // the last version that this build reads
	Schema *schemas.Schema
}

// Load is like the function Load. Of a newer file, which may have any other shape, it reports only the version.
func (f Format) Load(name string, data []byte, into any) (*Source, error) {
	source := &Source{name: name, root: &place{line: 1}}
	if len(data) > files.MaxSize {
		return nil, source.errorAt(1, "the file is larger than %d MB; make it smaller", files.MaxSize>>20)
	}
	tree, err := source.parse(files.UTF8(data))
	if err != nil {
		return nil, err
	}
	schema := validator.For(f.Schema)
	var value any = map[string]any{}
	if tree != nil {
		c := converter{source: source}
		if value, source.root, err = c.convert(tree, schemadoc.Place{schema.At("#")}, 0); err != nil {
			return nil, err
		}
	}
	if err := files.CheckVersion(f.Kind, jsonvalue.Object(value), f.Newest); err != nil && f.Newest > 0 {
		return nil, source.Errorf("/formatVersion", "%w", err)
	}
	if err := source.mistakes(schema.Find(value), value); err != nil {
		return nil, err
	}
	return source, source.decode(value, into)
}

func (s *Source) mistakes(violations []schemadoc.Violation, whole any) error {
	slices.SortStableFunc(violations, func(a, b schemadoc.Violation) int { return cmp.Compare(s.line(a.Pointer), s.line(b.Pointer)) })
	// A misspelt key is one mistake, though it also leaves the right key missing.
	misspelt := map[jsontext.Pointer]bool{}
	for _, f := range violations {
		if pointer := jsontext.Pointer(f.Pointer); f.Keyword == schemadoc.Unknown {
			misspelt[pointer.Parent().AppendToken(words.Closest(pointer.LastToken(), f.Subschema.Names()))] = true
		}
	}
	var all []error
	for _, f := range violations {
		if f.Keyword != schemadoc.Missing || !misspelt[jsontext.Pointer(f.Pointer)] {
			all = append(all, s.Errorf(f.Pointer, "%s", advice(f, jsonvalue.At(whole, f.Path))))
		}
	}
	return errors.Join(all...)
}

// advice words a violation for the person who wrote the file.
func advice(f schemadoc.Violation, value any) string {
	switch f.Keyword {
	case schemadoc.Unknown:
		key := jsontext.Pointer(f.Pointer).LastToken()
		if meant := words.Closest(key, f.Subschema.Names()); meant != "" {
			return fmt.Sprintf("unknown key %s; did you mean %q?", words.Quote(key), meant)
		}
		return fmt.Sprintf("unknown key %s; the keys here are %s", words.Quote(key), words.Join(f.Subschema.Names(), "and"))
	case schemadoc.Missing:
		return fmt.Sprintf("%s is missing; add it, as %s", keyPath(f.Pointer), f.Expected)
	}
	advice := fmt.Sprintf("%s: expected %s, got %s", keyPath(f.Pointer), f.Expected, f.Actual)
	if text, ok := value.(string); ok {
		choices := lists.Map(f.Subschema.Choices(), func(choice any) string { return fmt.Sprint(choice) })
		if meant := words.Closest(text, choices); meant != "" && meant != text {
			advice += fmt.Sprintf("; did you mean %q?", meant)
		}
	}
	return advice
}

// keyPath turns "/models/2/id" into "models[2].id".
func keyPath(pointer string) string {
	var path strings.Builder
	for token := range jsontext.Pointer(pointer).Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + words.Printable(token))
		}
	}
	return cmp.Or(strings.TrimPrefix(path.String(), "."), "the file")
}

// decode uses the second version of the json package because its errors say which value they are about.
func (s *Source) decode(value, into any) error {
	err := jsonv2.Unmarshal(jsonvalue.Marshal(value), into)
	var semantic *jsonv2.SemanticError
	if !errors.As(err, &semantic) {
		return err
	}
	pointer := string(semantic.JSONPointer)
	return s.Errorf(pointer, "%s: %w", keyPath(pointer), cmp.Or(semantic.Err, err))
}
