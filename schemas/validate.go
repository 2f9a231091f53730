package schemas

import (
	"fmt"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/words"
)

// ErrLimit is wrapped by the error for a document that may be valid, but is too deep or has too many values to read.
var ErrLimit = jsonvalue.ErrLimit

// Document is a decoded JSON text. Its Value is made of map[string]any, []any, string, bool, nil and json.Number.
// Duplicates has the JSON Pointers of the first repeated keys, at most 20. The last value of each is kept.
type Document = jsonvalue.Document

// Decode reads exactly one JSON value, in valid UTF-8 with no byte order mark.
// An error names the cause and its byte offset.
func Decode(data []byte) (Document, error) { return jsonvalue.Decode(data) }

// Level is the strength of a requirement.
type Level string

const (
	// Must covers what the standard's prose and the formats that it names demand. Breaking it fails a run.
	Must Level = "must"
	// Should covers what only its examples show, or any client needs. Breaking it warns, and fails a strict run.
	Should Level = "should"
)

// Violation is one way in which a value breaks a schema, in plain words.
type Violation struct {
	Pointer  string // a JSON Pointer, such as "/models/0/id"; empty for the whole value
	Expected string // such as "a string"
	Actual   string // such as "the number 7", or "nothing"; shortened, with control characters escaped
}

// String gives the violation as one line, such as `/models/0/id: expected a string, got the number 7`.
func (v Violation) String() string {
	text := fmt.Sprintf("expected %s, got %s", v.Expected, v.Actual)
	if v.Pointer == "" {
		return text
	}
	return words.Printable(v.Pointer) + ": " + text
}

// Validate returns up to 20 violations, sorted by place. At Should it returns only what that level adds to Must.
// The value is made of the types that Decode gives.
//
// gojsonschema judges the value whole, or in pieces if it holds more than 10,000 values. A keyword that relates the
// items of such an array to each other, as uniqueItems does, sees one piece at a time. No schema of this module has one.
func (s *Schema) Validate(value any, level Level) (violations []Violation) {
	compiled := s.must
	if level == Should {
		compiled = s.should
	}
	for _, f := range s.document().Find(value, level == Should, judgeWith(compiled())) {
		violations = append(violations, Violation{f.Pointer, f.Expected, f.Actual})
	}
	return violations
}
