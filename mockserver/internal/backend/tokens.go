package backend

import (
	"iter"
	"unicode/utf8"
)

// longestToken keeps scripts without spaces arriving bit by bit.
const longestToken = 12

// Tokens yields the tokens of text, which join to exactly text. A token is a
// word with the space before it, or part of a long word; it never splits a character.
func Tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(text); {
			end := tokenEnd(text, start)
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

func tokenEnd(text string, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	for limit := min(i+longestToken, len(text)); i < limit; i++ {
		if text[i] <= ' ' {
			return i
		}
	}
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	return i
}

// firstTokens returns up to limit tokens of text, or all for a limit of 0, and their number.
func firstTokens(text string, limit int) (head string, count int) {
	end := 0
	for end < len(text) && (limit <= 0 || count < limit) {
		end = tokenEnd(text, end)
		count++
	}
	return text[:end], count
}
