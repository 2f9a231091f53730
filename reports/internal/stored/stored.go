// Package stored reads the versioned files that mcpconform writes.
package stored

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpconform/mcpconform/schemas"
)

// maxBytes is above the largest report that a run can write, even inside a certificate.
const maxBytes = 512 << 20

// ReadFile returns a file's text as UTF-8, also when PowerShell's > saved it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	info, err := file.Stat()
	if err == nil && info.Size() <= maxBytes {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(transform.NewReader(io.LimitReader(file, maxBytes), unicode.BOMOverride(transform.Nop)))
	}
	if err == nil && max(info.Size(), int64(data.Len())) >= maxBytes {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", path, maxBytes>>20)
	}
	return data.Bytes(), err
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
		return nil, fmt.Errorf("not a %s: it holds %s", kind, schemas.Describe(document.Value))
	}
	return object, nil
}

// Check holds an object to its format's version and schema.
func Check(kind string, object map[string]any, newest int, schema *schemas.Schema) error {
	number, ok := object["formatVersion"].(json.Number)
	if !ok {
		return fmt.Errorf("not an mcpconform %s: it has no formatVersion number", kind)
	}
	version, _ := number.Float64()
	if err := CheckVersion(kind, version, newest); err != nil {
		return err
	}
	if violations := schema.Validate(object, schemas.Must); len(violations) > 0 {
		return fmt.Errorf("the %s was edited or damaged: %s", kind, violations[0])
	}
	return nil
}

// CheckVersion refuses a format that is newer than this build.
func CheckVersion(kind string, version float64, newest int) error {
	if version > float64(newest) {
		return fmt.Errorf("the %s has format version %g, and this mcpconform reads up to %d; use a newer mcpconform", kind, version, newest)
	}
	return nil
}
