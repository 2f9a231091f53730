package yamlfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// parse returns the syntax tree of a file, or nil if it has no content.
func (s *Source) parse(text []byte) (*yaml.Node, error) {
	_, err := jsonvalue.Decode(text)
	syntax, _ := errors.AsType[*jsonvalue.SyntaxError](err)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, nil
	case err == nil:
		// JSON is not left to the YAML parser, which refuses surrogate pairs and takes three times as long.
		tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		return (&jsonTree{text: text, tokens: tokens, line: 1}).next(), nil
	case syntax == nil:
		return nil, s.errorAt(1, "%w", err)
	case strings.EqualFold(filepath.Ext(s.name), ".json"):
		return nil, s.errorAt(lineAt(text, syntax.Offset), "not valid JSON: %s", strings.TrimSuffix(syntax.Cause, ","))
	}
	return s.parseYAML(text)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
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
	failure := &yaml.LoadError{Message: err.Error()}
	errors.As(err, &failure)
	if failure.Stage == yaml.ReaderStage {
		return s.errorAt(lineAt(text, failure.Mark.Index), "%s; save the file as plain text in UTF-8", failure.Message)
	}
	line, cause := max(failure.Mark.Line, 1), failure.Message
	if start := failure.ContextMark.Line; start > 0 && start != line {
		cause += fmt.Sprintf(" %s that starts on line %d", failure.ContextMsg, start)
	}
	return s.errorAt(line, "not valid YAML: %s; indent with spaces, and quote text that has \": \" or starts with punctuation", cause)
}

// jsonTree gives valid JSON the syntax tree that YAML has, so that the rest of loading is written once.
type jsonTree struct {
	text         []byte
	tokens       *jsontext.Decoder
	line, offset int
}

var jsonTags = map[jsontext.Kind]string{'0': "!!float", 'n': "!!null", 't': "!!bool", 'f': "!!bool"}

// next returns the next value, or nil at the end of an object or array.
func (t *jsonTree) next() *yaml.Node {
	token, _ := t.tokens.ReadToken() // The text is known to be valid.
	end := int(t.tokens.InputOffset())
	t.line += bytes.Count(t.text[t.offset:end], []byte("\n"))
	t.offset = end
	n := &yaml.Node{Kind: yaml.SequenceNode, Line: t.line}
	switch token.Kind() {
	case '}', ']':
		return nil
	case '{':
		n.Kind = yaml.MappingNode
	case '"':
		return &yaml.Node{Kind: yaml.ScalarNode, Line: t.line, Value: token.String(), Tag: "!!str", Style: yaml.DoubleQuotedStyle}
	case '0', 'n', 't', 'f':
		return &yaml.Node{Kind: yaml.ScalarNode, Line: t.line, Value: token.String(), Tag: jsonTags[token.Kind()]}
	}
	for child := t.next(); child != nil; child = t.next() {
		n.Content = append(n.Content, child)
	}
	return n
}
