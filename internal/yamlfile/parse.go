package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"encoding/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// parse returns the syntax tree of a file, or nil if it has no content.
func (s *Source) parse(text []byte) (*yaml.Node, error) {
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if !utf8.Valid(text) {
		return nil, s.errorAt(lineAt(jsonvalue.ValidPrefix(text)), "the text is not UTF-8; save the file as UTF-8")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	// JSON is not left to the YAML parser, which refuses some of it (tabs, surrogate pairs) and misreads // comments.
	_, err := jsonvalue.Decode(text)
	var syntax *jsonvalue.SyntaxError
	switch {
	case err == nil:
		t := jsonTree{text: text, line: 1, tokens: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
		return t.next(), nil
	case !errors.As(err, &syntax):
		return nil, s.errorAt(1, "%w", err)
	case strings.EqualFold(filepath.Ext(s.name), ".json"):
		line := lineAt(syntax.Offset)
		return nil, cmp.Or(s.pastingError(text, line), s.errorAt(line, "not valid JSON: %s", strings.TrimSuffix(syntax.Cause, ",")))
	}
	isForbidden := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n\u0085", r) }
	if offset := bytes.IndexFunc(text, isForbidden); offset >= 0 {
		r, _ := utf8.DecodeRune(text[offset:])
		return nil, s.errorAt(lineAt(offset), "the control character %U is not allowed; remove it, and save the file as UTF-8", r)
	}
	return s.parseYAML(text)
}

func (s *Source) parseYAML(text []byte) (*yaml.Node, error) {
	// The parser builds its whole tree before it can be stopped. Nearly every value follows one of these marks.
	marks := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		marks += bytes.Count(text, []byte(mark))
	}
	if marks > maxFileValues {
		return nil, s.errorAt(1, "the file has more than %d lines and values; make it smaller", maxFileValues)
	}
	var content *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return content, nil
		case err != nil:
			return nil, s.yamlError(err, text)
		case document.Content[0].ShortTag() == "!!null":
		case content != nil:
			return nil, s.errorAt(document.Line, "a second YAML document starts here; remove the --- line and merge the two")
		default:
			content = document.Content[0]
		}
	}
}

func (s *Source) yamlError(err error, text []byte) error {
	var failure *yaml.LoadError
	if !errors.As(err, &failure) {
		return s.errorAt(1, "not valid YAML: %w", err)
	}
	line := max(failure.Mark.Line, 1)
	if err := s.pastingError(text, line); err != nil {
		return err
	}
	if lines := bytes.Split(text, []byte("\n")); line <= len(lines) && bytes.HasPrefix(bytes.TrimLeft(lines[line-1], " "), []byte("\t")) {
		return s.errorAt(line, "the line is indented with a tab, which YAML forbids; use spaces")
	}
	cause := failure.Message
	if start := failure.ContextMark.Line; start > 0 && start != line {
		cause += fmt.Sprintf(" %s that starts on line %d", failure.ContextMsg, start)
	}
	return s.errorAt(line, "not valid YAML: %s; check the indentation, and quote text that has \": \" or starts with punctuation", cause)
}

// jsonTree gives valid JSON the syntax tree that YAML has, so that the rest of loading is written once.
type jsonTree struct {
	text         []byte
	tokens       *jsontext.Decoder
	line, offset int
}

// next returns the next value, or nil at the end of an object or array.
func (t *jsonTree) next() *yaml.Node {
	token, _ := t.tokens.ReadToken() // The text is known to be valid.
	end := int(t.tokens.InputOffset())
	t.line += bytes.Count(t.text[t.offset:end], []byte("\n"))
	t.offset = end
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: t.line}
	switch token.Kind() {
	case '}', ']':
		return nil
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
		n.Kind = yaml.SequenceNode
	case '"':
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
	case '0':
		n.Tag = "!!float"
	case 'n':
		n.Tag = "!!null"
	default:
		n.Tag = "!!bool"
	}
	if n.Kind == yaml.ScalarNode {
		n.Value = token.String()
		return n
	}
	for child := t.next(); child != nil; child = t.next() {
		n.Content = append(n.Content, child)
	}
	return n
}
