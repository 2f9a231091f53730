package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// head is how much of a long secret is enough to recognise it anywhere, and headAtCut where the text is cut off.
	head, headAtCut = 12, 3
	// ellipsis ends whatever a message clips.
	ellipsis = "…"
)

// echoes yields where a secret starts and ends in data, however its characters are escaped.
func echoes(data []byte, spelling spelling, cut bool) iter.Seq2[int, int] {
	secret := spelling.text
	wordLike := !spelling.encoded && (len(secret) < minOther || len(secret) <= head && strings.TrimFunc(secret, unicode.IsLetter) == "")
	return func(yield func(int, int) bool) {
		for start, b := range data {
			// An escape starts at the first of a run of backslashes.
			if b != secret[0] && b != '%' && (b != '\\' || start > 0 && data[start-1] == '\\') {
				continue
			}
			end, matched := start, 0
			for matched < len(secret) {
				_, size := utf8.DecodeRuneInString(secret[matched:])
				width := spelt(data[end:], secret[matched:matched+size])
				if width == 0 && spelling.encoded && matched > 0 && lineBreak(data[end:]) > 0 {
					end += lineBreak(data[end:])
					continue
				}
				if width == 0 {
					break
				}
				end, matched = end+width, matched+size
			}
			found := matched >= min(len(secret), head) && (!wordLike || standsAlone(data, start, end))
			if (found || matched >= headAtCut && matched < len(secret) && atCut(data[end:], cut)) && !yield(start, end) {
				return
			}
		}
	}
}

// atCut reports whether no more than half an escape is left before a cut.
func atCut(rest []byte, cut bool) bool {
	before, _, clipped := bytes.Cut(rest[:min(len(rest), len(`\\u000`+ellipsis))], []byte(ellipsis))
	return (clipped || cut && len(before) == len(rest)) && (len(before) == 0 || before[0] == '\\' || before[0] == '%')
}

// lineBreak is the length of the line break, raw or escaped, with which data starts. Some encoders wrap base64.
func lineBreak(data []byte) int {
	for _, text := range []string{"\n", "\r", `\n`, `\r`} {
		if bytes.HasPrefix(data, []byte(text)) {
			return len(text)
		}
	}
	return 0
}

// spelt is how many bytes at the start of data write the character: as it is, with JSON escapes, or percent-encoded.
func spelt(data []byte, character string) int {
	const mostBackslashes = 8
	startsWith := func(at int, text string) bool {
		return len(data) >= at+len(text) && strings.EqualFold(string(data[at:at+len(text)]), text)
	}
	backslashes := len(data[:min(len(data), mostBackslashes)]) - len(bytes.TrimLeft(data[:min(len(data), mostBackslashes)], `\`))
	switch r, _ := utf8.DecodeRuneInString(character); {
	case backslashes > 0 && r == '\\':
		return min(backslashes, 2)
	case backslashes > 0 && (r == '/' || r == '"') && startsWith(backslashes, character):
		return backslashes + 1
	case backslashes > 0 && startsWith(backslashes, "u") && startsWith(backslashes, fmt.Sprintf("u%04x", r)):
		return backslashes + len("u0000")
	case startsWith(0, "%") && startsWith(0, percentEncoded(character)):
		return 3 * len(character)
	case bytes.HasPrefix(data, []byte(character)), r == ' ' && startsWith(0, "+"):
		return len(character)
	}
	return 0
}

func percentEncoded(character string) string {
	return "%" + strings.ReplaceAll(fmt.Sprintf("% x", character), " ", "%")
}

// standsAlone tells a short secret, or one that is a word, from the same characters
// in a longer word, an image, a JSON key or a JSON literal.
func standsAlone(data []byte, start, end int) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(data) && data[i] < utf8.RuneSelf && (unicode.IsLetter(rune(data[i])) || unicode.IsDigit(rune(data[i])))
	}
	after := bytes.TrimLeft(data[end:], " \r\n")
	literal := len(after) > 0 && strings.ContainsRune(",]}", rune(after[0])) && json.Valid(data[start:end])
	return !inWord(start-1) && !inWord(end) && !literal && !bytes.HasPrefix(after, []byte(`":`))
}
