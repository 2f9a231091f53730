package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/mcpconform/mcpconform/internal/words"
)

// Printable returns s as one line that a terminal or a CI log shows and does
// not obey. Control characters, bidi controls, invalid UTF-8 and the openings
// of CI log commands become visible escapes such as \x1b.
func Printable(s string) string {
	s = escapeHidden(s, "", words.Printable)
	// GitHub obeys "::" after leading space; it, Azure and TeamCity obey "##name[" anywhere.
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		s = strings.Replace(s, "::", `:\x3a`, 1)
	}
	return defuseLogCommands(s, `\x5b`)
}

var logCommand = regexp.MustCompile(`(##\pL*)\[`)

// defuseLogCommands replaces the bracket of each "##name[" with escaped.
func defuseLogCommands(s, escaped string) string {
	if !strings.Contains(s, "##") {
		return s
	}
	return logCommand.ReplaceAllString(s, "${1}"+escaped)
}

// printableBlock is for a body in a document: it keeps line breaks and tabs.
func printableBlock(s string) string {
	return escapeHidden(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t", words.Printable)
}

// hidden reports whether r acts on the text around it, or is illegal in XML.
func hidden(r rune) bool {
	if r < 0xa0 {
		return r < ' ' || r >= 0x7f
	}
	return r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == '\ufffe' || r == '\uffff' || unicode.Is(unicode.Bidi_Control, r)
}

func escapeHidden(s, keep string, escape func(char string) string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || hidden(r) && !strings.ContainsRune(keep, r) {
			out.WriteString(s[copied:i])
			out.WriteString(escape(s[i : i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// head is the start of s: at most limit bytes, and no part of a character.
func head[T ~string | ~[]byte](s T, limit int) T {
	if len(s) <= limit {
		return s
	}
	for end := limit; end > max(0, limit-utf8.UTFMax); end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:limit]
}

// clip shortens s to about limit bytes, and says how much is missing.
func clip[T ~string | ~[]byte](s T, limit int) string {
	start := head(s, limit)
	if len(start) == len(s) {
		return string(s)
	}
	return fmt.Sprintf("%s… (%s more)", string(start), humanize.Bytes(uint64(len(s)-len(start))))
}

const (
	lineLimit    = 1 << 10
	commandLimit = 8 << 10
)

// Line is s, printable and of bounded length.
func Line(s string) string { return Printable(clip(s, lineLimit)) }

// command is like Line, with room for a whole shell command.
func command(s string) string { return Printable(clip(s, commandLimit)) }
