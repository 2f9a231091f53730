// Package stored reads the versioned files that mcpconform writes.
package stored

import (
	"encoding/json"
	"fmt"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/schemas"
)

// maxBytes is above the largest report that a run can write, even inside a certificate.
const maxBytes = 512 << 20

// ReadFile returns a file's text as UTF-8, also when PowerShell's > saved it.
func ReadFile(path string) ([]byte, error) { return files.ReadText(path, maxBytes) }

// Read parses a file, and names it in the error.
func Read[T any](path string, parse func([]byte) (*T, error)) (*T, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	value, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// Object decodes a JSON object that no two parsers could read differently. Kind names it in errors.
func Object(kind string, data []byte) (map[string]any, error) {
	document, err := schemas.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("not a whole JSON %s (truncated, or another kind of file): %w", kind, err)
	}
	if len(document.Duplicates) > 0 {
		return nil, fmt.Errorf("the %s was edited: the key %.200q occurs twice", kind, document.Duplicates[0])
	}
	object, ok := document.Value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("not a %s: it holds %s", kind, jsonvalue.Describe(document.Value))
	}
	return object, nil
}

// Decode holds a file to its format's version and schema, and then decodes it.
func Decode(kind string, data []byte, newest int, schema *schemas.Schema, into any) error {
	object, err := Object(kind, data)
	switch {
	case err != nil:
		return err
	case object["payloadType"] != nil:
		return fmt.Errorf("this is a certificate, not a %s; verify takes it, with --key", kind)
	case object["formatVersion"] == nil:
		return fmt.Errorf("not an mcpconform %s: it has no formatVersion", kind)
	}
	if err := files.CheckVersion(kind, object, newest); err != nil {
		return err
	}
	if violations := validator.Check(schema, object); len(violations) > 0 {
		return fmt.Errorf("the %s was edited or damaged: %s", kind, violations[0])
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the %s was edited or damaged: %s", kind, render.Line(err.Error()))
	}
	return nil
}
