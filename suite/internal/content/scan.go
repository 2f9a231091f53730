package content

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// token is a key or a value without members, as it is written.
type token struct {
	raw []byte
	// pointer leads to the value, or to the object that has the key, through the keys as they are rewritten.
	pointer string
	// key is the key's number among the different keys of its object, or 0 for a value.
	key int
}

// longestPointer keeps time and memory linear in a hostile answer.
const longestPointer = 512

// scan gives each token of a text what visit returns for it, if anything, and leaves the rest as it is written.
// It stops where the text is no longer JSON, and returns what it has not read.
func scan(text []byte, visit func(token) string) (rewritten, unread []byte) {
	start := len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text[start:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	s := scanner{tokens: tokens, visit: visit, text: text[start:], out: slices.Clone(text[:start])}
	_ = s.value("") // The unread text is what went wrong.
	return append(s.out, s.text[s.copied:tokens.InputOffset()]...), s.text[tokens.InputOffset():]
}

type scanner struct {
	tokens    *jsontext.Decoder
	visit     func(token) string
	text, out []byte
	copied    int // how much of text is in out
}

func (s *scanner) value(pointer string) error {
	pointer = pointer[:min(len(pointer), longestPointer)]
	kind := s.tokens.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := s.tokens.ReadValue()
		if err == nil {
			s.replace(token{raw: raw, pointer: pointer})
		}
		return err
	}
	_, err := s.tokens.ReadToken()
	keys := map[string]int{}
	for i := 0; err == nil && s.tokens.PeekKind() != '}' && s.tokens.PeekKind() != ']'; i++ {
		name := strconv.Itoa(i)
		if kind == '{' {
			raw, err := s.tokens.ReadValue()
			if err != nil {
				return err
			}
			if name = textOf(raw); keys[name] == 0 {
				keys[name] = len(keys) + 1
			}
			name = textOf(s.replace(token{raw, pointer, keys[name]}))
		}
		err = s.value(pointer + jsonvalue.Pointer(name))
	}
	if err == nil {
		_, err = s.tokens.ReadToken()
	}
	return err
}

// replace visits the token that was just read, and returns it as it then is.
func (s *scanner) replace(t token) []byte {
	with, end := s.visit(t), int(s.tokens.InputOffset())
	if with == "" {
		return t.raw
	}
	s.out, s.copied = append(append(s.out, s.text[s.copied:end-len(t.raw)]...), with...), end
	return []byte(with)
}

// textOf is what a string token says. Any other token says nothing.
func textOf(raw []byte) (text string) {
	_ = json.Unmarshal(raw, &text)
	return text
}

var index = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/\d+\b`) })

// anyItem makes a pointer into structuredContent stand for every item of its arrays, since they share a schema.
func anyItem(pointer string) string {
	if !within(pointer, structured) {
		return pointer
	}
	return index().ReplaceAllString(pointer, "/*")
}

// isKept reports whether a token lies in a kept value, or is a key on the way to one.
func (t token) isKept(kept []string) bool {
	return slices.ContainsFunc(kept, func(k string) bool {
		pointer := anyItem(t.pointer)
		return within(pointer, k) || t.key > 0 && within(k, pointer+"/"+textOf(t.raw))
	})
}

func quoted(text string) string { return string(jsonvalue.Marshal(text)) }

// within reports whether a pointer is another, or leads into it.
func within(pointer, other string) bool {
	return jsontext.Pointer(other).Contains(jsontext.Pointer(pointer))
}
