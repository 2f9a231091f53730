package yamlfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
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
		text = jsonString.ReplaceAllFunc(text, requote)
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

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// requote makes a JSON string mean the same in YAML, which has no surrogate pairs and more kinds of line break.
func requote(quoted []byte) []byte {
	text, _ := jsontext.AppendUnquote(nil, quoted) // A lone surrogate becomes U+FFFD.
	return strconv.AppendQuote(nil, string(text))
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
