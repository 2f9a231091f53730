package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size in bytes of the largest file that LoadYAML takes.
const MaxFileSize = 16 << 20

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

// LoadYAML checks a YAML or JSON file that a person wrote against schema, and decodes it into a struct with json
// tags. Fields that the file leaves out, or leaves empty ("key:"), keep the values that they had. A file with no
// content counts as an empty object. Each line of the error is one mistake, as "name:line: what is wrong".
//
// The schema settles what YAML leaves in doubt: where it asks for a string, 1.0 is the string "1.0", and where it
// asks for a boolean, yes and off are booleans.
func LoadYAML(name string, data []byte, schema *Schema, into any) (*Source, error) {
	source := &Source{name: name, root: &place{line: 1}}
	if len(data) > MaxFileSize {
		return nil, source.errorAt(1, "the file is larger than %d MB; make it smaller", MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, source.errorAt(1, "%w; save the file as UTF-8", err)
	}
	tree, err := source.parse(text)
	if err != nil {
		return nil, err
	}
	var value any = map[string]any{}
	if tree != nil {
		c := converter{source: source}
		if value, source.root, err = c.convert(tree, []*node{schema.root()}, 0); err != nil {
			return nil, err
		}
	}
	if err := source.mistakes(schema.findings(value, Must, withShortcuts)); err != nil {
		return nil, err
	}
	if err := source.decode(value, into); err != nil {
		return nil, err
	}
	return source, nil
}

func (s *Source) mistakes(findings []finding) error {
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(s.line(a.pointer()), s.line(b.pointer())) })
	// A misspelt key is one mistake, though it also leaves the right key missing.
	misspelt := map[jsontext.Pointer]bool{}
	for _, f := range findings {
		if f.problem == unknownMember {
			misspelt[jsontext.Pointer(f.pointer()).Parent().AppendToken(closest(f.name(), f.node.names))] = true
		}
	}
	var all []error
	for _, f := range findings {
		if f.problem != missingMember || !misspelt[jsontext.Pointer(f.pointer())] {
			all = append(all, s.Errorf(f.pointer(), "%s", f.advice()))
		}
	}
	return errors.Join(all...)
}

// advice words a finding for the person who wrote the file.
func (f finding) advice() string {
	v := f.violation()
	switch f.problem {
	case unknownMember:
		if meant := closest(f.name(), f.node.names); meant != "" {
			return fmt.Sprintf("unknown key %s; did you mean %q?", quote(f.name()), meant)
		}
		return fmt.Sprintf("unknown key %s; the keys here are %s", quote(f.name()), join(f.node.names, "and"))
	case missingMember:
		return fmt.Sprintf("%s is missing; add it, as %s", keyPath(v.Pointer), v.Expected)
	}
	advice := fmt.Sprintf("%s: expected %s, got %s", keyPath(v.Pointer), v.Expected, v.Actual)
	if text, ok := f.value.(string); ok {
		var choices []string
		for _, choice := range f.node.choices() {
			choices = append(choices, fmt.Sprint(choice))
		}
		if meant := closest(text, choices); meant != "" && meant != text {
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
			path.WriteString("." + printable(token))
		}
	}
	return cmp.Or(strings.TrimPrefix(path.String(), "."), "the file")
}

// closest returns the candidate that word is most likely a misspelling of, or "" if there is none.
func closest(word string, candidates []string) string {
	if len(word) > maxQuoted {
		return ""
	}
	plain := func(s string) string {
		return strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(s))
	}
	word = plain(word)
	best, least := "", 2+min(len(word)/4, 2)
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(word, plain(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// decode uses the second version of the json package because its errors say which value they are about.
func (s *Source) decode(value, into any) error {
	err := jsonv2.Unmarshal(marshal(value), into)
	var semantic *jsonv2.SemanticError
	if !errors.As(err, &semantic) {
		return err
	}
	pointer := string(semantic.JSONPointer)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return s.Errorf(pointer, "%s: the number is out of range; use a smaller one", keyPath(pointer))
	case semantic.Err == nil:
		return s.Errorf(pointer, "%s: this kind of value does not fit here", keyPath(pointer))
	}
	return s.Errorf(pointer, "%s: %w", keyPath(pointer), semantic.Err)
}
