package yamlfile

import (
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// Text that is pasted from a web page or a chat brings characters that no parser's message names.

const noBreakAdvice = "the line has a no-break space (U+00A0); type an ordinary space, or quote the text"

// noBreakAsSyntax matches a no-break space that was meant to indent, or to follow a dash or a key.
var noBreakAsSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ -]*(?:[^\s:#]+:)?\x{A0}`)
})

// pastingError names such a cause of a syntax error, if there is one up to the line where the parser gave up.
func (s *Source) pastingError(text []byte, failedAt int) error {
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		// An indented fence that the parser has passed is part of a block of text.
		if number == failedAt {
			line = strings.TrimLeft(line, " ")
		}
		switch {
		case number > failedAt:
			return nil
		case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
			return s.errorAt(number, "a Markdown code fence is not part of the file; remove the lines that start with %s", line[:3])
		case noBreakAsSyntax().MatchString(line):
			return s.errorAt(number, noBreakAdvice)
		}
	}
	return nil
}

// swallowsSyntax reports whether YAML took for plain text what a no-break space kept from being a key or an item.
func swallowsSyntax(scalar *yaml.Node) bool {
	return scalar.Style == 0 && strings.Contains(scalar.Value, "\u00A0") && noBreakAsSyntax().MatchString(scalar.Value)
}
