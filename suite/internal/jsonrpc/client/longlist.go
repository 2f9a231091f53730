package client

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"encoding/json/jsontext"

	"github.com/mcpconform/mcpconform/schemas"
)

// A list with more items, or with a larger one, is decoded whole, within the decoder's limits.
const maxTailItems, maxTailItemBytes = 300_000, 256 << 10

// listTail is a long list after its first item. It is kept as text, which takes a twentieth of the memory.
type listTail struct {
	member string
	items  [][]byte
}

// cutList takes the tail off the list in a large result. Any other text, valid or not, comes back whole.
func cutList(text []byte) (head []byte, tail listTail) {
	if len(text) <= smallAnswer {
		return text, listTail{}
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	if tail.member = seekList(tokens); tail.member == "" || tokens.SkipValue() != nil {
		return text, listTail{}
	}
	start := int(tokens.InputOffset())
	end := start
	for tokens.PeekKind() != ']' {
		item, err := tokens.ReadValue()
		if err != nil || len(item) > maxTailItemBytes || len(tail.items) == maxTailItems {
			return text, listTail{}
		}
		if _, err = schemas.Decode(item); err != nil {
			return text, listTail{}
		}
		end = int(tokens.InputOffset())
		tail.items = append(tail.items, text[end-len(item):end])
	}
	return slices.Concat(text[:start], text[end:]), tail
}

// seekList reads up to the first item of a result's list and returns the list's name, or nothing.
func seekList(tokens *jsontext.Decoder) string {
	const depth = 3 // the message, the result and the list
	for {
		token, err := tokens.ReadToken()
		if err != nil {
			return ""
		}
		if token.Kind() != '[' || tokens.StackDepth() != depth {
			continue
		}
		member, _ := strings.CutPrefix(string(tokens.StackPointer()), "/result/")
		if slices.ContainsFunc(Kinds, func(k Kind) bool { return k.Member == member }) {
			return member
		}
	}
}

// Entries yields every item of a list in the result, decoding those of its tail one at a time.
func (m Message) Entries(member string) iter.Seq2[int, any] {
	return func(yield func(int, any) bool) {
		head := ListAt(m.Result(), member)
		for i, entry := range head {
			if !yield(i, entry) {
				return
			}
		}
		if head == nil || m.tail.member != member {
			return
		}
		for i, text := range m.tail.items {
			entry, _ := schemas.Decode(text) // cutList has seen it decode.
			if !yield(len(head)+i, entry.Value) {
				return
			}
		}
	}
}
