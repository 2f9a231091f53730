// Package words puts counts, lists and other people's text into messages.
package words

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcpconform/mcpconform/internal/lists"
)

// MaxQuoted is how many characters of a text Quote shows.
const MaxQuoted = 60

// Count is a number and a noun that agrees with it.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Join makes "a, b or c".
func Join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// Some joins the first few items, and counts the rest.
func Some(items []string, shown int) string {
	if len(items) <= shown+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Quote shows the start of a text from anywhere, with its control characters escaped.
func Quote[T string | []byte](text T) string {
	runes := []rune(string(text[:min(len(text), 4*(MaxQuoted+1))]))
	if len(runes) > MaxQuoted {
		return strconv.Quote(string(runes[:MaxQuoted]) + "…")
	}
	return strconv.Quote(string(runes))
}

// QuoteAll makes `"a", "b" and "c"`.
func QuoteAll(texts []string) string { return Join(lists.Map(texts, Quote[string]), "and") }

// Printable escapes control characters and adds no quotation marks.
func Printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// Closest returns the candidate that word is most likely a misspelling of, or "" if there is none.
func Closest(word string, candidates []string) string {
	if len(word) > MaxQuoted {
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
