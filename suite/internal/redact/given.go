package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

const lowerCase = "abcdefghijklmnopqrstuvwxyz"

// prose matches ordinary words in the midst of a value, such as a script's own messages.
var prose = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ([a-z]{1,11}[:,]? )+`) })

// given is one spelling of a value that a command was given, and what is shown in its place.
type given struct{ spelling, label string }

// AddCommand remembers all that a command is given: its environment, and its words but for the program.
// Any of it may be secret, and much of it is ordinary text, so only Output hides it.
func (s *Secrets) AddCommand(program string, words, environment []string) {
	s.given = map[string][]given{}
	for i, word := range words {
		// The name of a long option is what a usage error is about.
		if word == program || strings.HasPrefix(word, "--") && strings.Trim(word, "-"+lowerCase) == "" {
			continue
		}
		s.addGiven(word, "[argument]", minCredential)
		if len(word) > 2 && word[0] == '-' && word[1] != '-' {
			s.addGiven(word[2:], "[argument]", minCredential) // As in -pPASSWORD.
		}
		if name, value, assigns := strings.Cut(word, "="); assigns {
			s.addNamed(name, value)
		} else if i > 0 && words[i-1][0] == '-' {
			s.addNamed(words[i-1], word)
		}
	}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		s.addGiven(value, "$"+name, minOther)
		s.addNamed(name, value)
	}
}

// addNamed makes what is plainly a credential a secret in the evidence too. Short values and paths are settings.
func (s *Secrets) addNamed(name, value string) {
	if IsCredential(name) && len(value) >= head && value[0] != '/' {
		s.Add(name, value)
	}
}

// addGiven remembers a value and its parts, since a program may print just the token of a header or a member of some JSON.
func (s *Secrets) addGiven(value, label string, leastPart int) {
	parts := strings.FieldsFunc(prose().ReplaceAllString(value, " "), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'{}[](),;:=&?@`, r) })
	parts = slices.DeleteFunc(parts, func(part string) bool {
		return len(part) < leastPart || part[0] == '/' || strings.HasPrefix(part, "--")
	})
	for _, match := range urlPassword().FindAllStringSubmatch(value, -1) {
		decoded, _ := url.PathUnescape(match[1])
		parts = append(parts, match[1], decoded)
	}
	if _, assigned, found := strings.Cut(value, "="); found {
		parts = append(parts, assigned)
	}
	for _, part := range append(parts, value) {
		if len(part) < minCredential || part == "true" || part == "false" {
			continue
		}
		inJSON, _ := json.Marshal(part) //nolint:errchkjson // It is a string.
		quoted := strconv.Quote(part)
		for _, spelling := range append(inBase64(part), part, string(inJSON[1:len(inJSON)-1]), quoted[1:len(quoted)-1], url.QueryEscape(part), url.PathEscape(part)) {
			start := spelling[:minCredential]
			if !slices.ContainsFunc(s.given[start], func(g given) bool { return g.spelling == spelling }) {
				s.given[start] = append(s.given[start], given{spelling, label})
			}
		}
	}
}

// Output is Text for what a command says in its own words: its log and its errors. It also puts
// a label such as $DATABASE_URL in place of each value that the command was given.
func (s *Secrets) Output(text string) string {
	masked := s.Text(text)
	if s == nil || s.given == nil {
		return masked
	}
	var shown strings.Builder
	for at := 0; at < len(text); {
		if label, length := s.givenAt(text, at); length > 0 {
			shown.WriteString(label)
			at += length
		} else {
			shown.WriteByte(masked[at])
			at++
		}
	}
	return shown.String()
}

// givenAt finds the longest value that starts at an offset: whole, or clipped unless it is a path.
func (s *Secrets) givenAt(text string, at int) (label string, length int) {
	for _, g := range s.given[text[at:min(at+minCredential, len(text))]] {
		n := 0
		for n < len(g.spelling) && at+n < len(text) && text[at+n] == g.spelling[n] {
			n++
		}
		found := n == len(g.spelling) || n >= head && g.spelling[0] != '/'
		// A short word inside a longer one is a coincidence.
		if n < minOther && strings.Trim(g.spelling, lowerCase) == "" && (at > 0 && isLetter(text[at-1]) || at+n < len(text) && isLetter(text[at+n])) {
			continue
		}
		if found && n > length {
			label, length = g.label, n
		}
	}
	return label, length
}

func isLetter(b byte) bool { return unicode.IsLetter(rune(b)) }
