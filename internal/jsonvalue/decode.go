package jsonvalue

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/words"
)

// MaxDepth is how deep the values of a document may nest.
const MaxDepth = 200

const (
	maxValues = 1_500_000
	// An object takes about ten times the memory of any other value, so objects have a limit of their own.
	maxObjects    = 300_000
	maxDuplicates = 20
)

// ErrLimit is wrapped by the error for a document that may be valid, but is too deep or has too many values to read.
var ErrLimit = errors.New("beyond the limits of mcpconform")

// Document is a decoded JSON text.
type Document struct {
	// Value is made of map[string]any, []any, string, bool, nil and json.Number.
	Value any
	// Duplicates has the JSON Pointers of the first repeated keys, at most 20. The last value of each is kept.
	Duplicates []string
}

// SyntaxError says why a text is not JSON, and where.
type SyntaxError struct {
	Offset int
	Cause  string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s at byte %d", e.Cause, e.Offset) }

// Decode reads exactly one JSON value, in valid UTF-8 with no byte order mark.
// An error names the cause and its byte offset.
func Decode(data []byte) (Document, error) {
	if bytes.HasPrefix(data, []byte("\uFEFF")) {
		return Document{}, &SyntaxError{0, "a byte order mark (BOM), which JSON forbids,"}
	}
	if !utf8.Valid(data) {
		return Document{}, &SyntaxError{validPrefix(data), "invalid UTF-8"}
	}
	// The bytes are known to be UTF-8, so all that AllowInvalidUTF8 admits is the escape of a lone surrogate.
	d := decoder{tokens: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	value, err := d.value()
	if err != nil {
		return Document{}, explain(err, data)
	}
	if rest := bytes.TrimLeft(data[d.tokens.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return Document{}, &SyntaxError{len(data) - len(rest), fmt.Sprintf("trailing text %s after the JSON value", words.Quote(rest))}
	}
	return Document{Value: value, Duplicates: d.duplicates}, nil
}

// validPrefix is the length of the UTF-8 with which data begins.
func validPrefix(data []byte) int {
	offset := 0
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

func explain(err error, data []byte) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF):
		return &SyntaxError{len(data), "no JSON value: the text is empty and ends"}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &SyntaxError{len(data), "the JSON value is cut short"}
	case !errors.As(err, &syntax):
		return err
	}
	offset := min(int(syntax.ByteOffset), len(data))
	rest := data[offset:]
	for _, word := range []string{"NaN", "Infinity", "undefined"} {
		if bytes.HasPrefix(bytes.TrimPrefix(rest, []byte("-")), []byte(word)) {
			return &SyntaxError{offset, word + ", which JSON does not have,"}
		}
	}
	return &SyntaxError{offset, fmt.Sprintf("%v, near %s", syntax.Err, words.Quote(rest))}
}

type decoder struct {
	tokens          *jsontext.Decoder
	values, objects int
	duplicates      []string
}

func (d *decoder) value() (any, error) {
	token, err := d.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	if d.values++; d.values > maxValues {
		return nil, d.limit(maxValues, "values")
	}
	if d.tokens.StackDepth() > MaxDepth {
		return nil, d.limit(MaxDepth, "levels of nesting")
	}
	switch token.Kind() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func (d *decoder) object() (any, error) {
	if d.objects++; d.objects > maxObjects {
		return nil, d.limit(maxObjects, "objects")
	}
	members := map[string]any{}
	for {
		token, err := d.tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		name, before := token.String(), len(members)
		if members[name], err = d.value(); err != nil {
			return nil, err
		}
		if len(members) == before {
			d.noteDuplicate()
		}
	}
}

func (d *decoder) noteDuplicate() {
	// Pointers under a huge key would each hold a copy of it.
	const longPointer = 4 << 10
	if n := len(d.duplicates); n == 0 || n < maxDuplicates && len(d.duplicates[n-1]) < longPointer {
		d.duplicates = append(d.duplicates, string(d.tokens.StackPointer()))
	}
}

func (d *decoder) array() (any, error) {
	items := []any{}
	for d.tokens.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.tokens.ReadToken()
	return items, err
}

func (d *decoder) limit(most int, what string) error {
	return fmt.Errorf("more than %d %s at byte %d: %w", most, what, d.tokens.InputOffset(), ErrLimit)
}
