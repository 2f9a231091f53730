package match

import (
	"encoding/json"
	"strconv"

	"encoding/json/jsontext"
	"github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

// Answer is what the matchers below need of an exchange.
type Answer interface {
	Status() int
	Header(name string) string
	MediaType() string
	// Failure says why no whole answer came, or is empty.
	Failure() string
	// Document is the JSON that pointers lead into. An error means that there is none to judge.
	Document() (any, error)
}

// BeComplete matches an answer that arrived whole and in time.
func BeComplete() Matcher {
	return New(func(a Answer) []Mismatch {
		if failure := a.Failure(); failure != "" {
			return []Mismatch{{"connection", "a complete answer in time", failure}}
		}
		return nil
	})
}

// HaveStatus matches the HTTP status, given as a number or a matcher.
func HaveStatus(expected any) Matcher {
	return Fallible(func(a Answer) ([]Mismatch, error) {
		return Explain(Have("status", a.Status(), matcherFor(expected)), a)
	})
}

// BeInClass matches a status by its first digit.
func BeInClass(class int) Matcher {
	return Described("a "+strconv.Itoa(class)+"xx", gomega.And(gomega.BeNumerically(">=", class*100), gomega.BeNumerically("<", class*100+100)))
}

// HaveHeader matches a header's value, which is Nothing when it is absent.
func HaveHeader(name string, expected any) Matcher {
	return Fallible(func(a Answer) ([]Mismatch, error) {
		var value any = Nothing
		if text := a.Header(name); text != "" {
			value = text
		}
		return Explain(Have(name+" header", value, matcherFor(expected)), a)
	})
}

// HaveMediaType matches the Content-Type, in lower case and without parameters.
func HaveMediaType(expected any) Matcher {
	return Fallible(func(a Answer) ([]Mismatch, error) {
		return Explain(Have("Content-Type header", a.MediaType(), matcherFor(expected)), a)
	})
}

// HaveJSON matches the value at a JSON Pointer, which is Nothing when it is absent.
func HaveJSON(pointer string, expected any) Matcher {
	return Fallible(func(a Answer) ([]Mismatch, error) {
		document, err := a.Document()
		if err != nil {
			return nil, err
		}
		return Explain(Have(pointer, At(document, pointer), matcherFor(expected)), a)
	})
}

// At is the value at a JSON Pointer, or Nothing.
func At(value any, pointer string) any {
	for token := range jsontext.Pointer(pointer).Tokens() {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		member, present := object[token]
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(list) {
			member, present = list[index], true
		}
		if !present {
			return Nothing
		}
		value = member
	}
	return value
}

// BePresent matches anything but Nothing. expected says what should be there.
func BePresent(expected string) Matcher {
	return New(func(value any) []Mismatch {
		if value == Nothing {
			return Differs("", expected, Nothing)
		}
		return nil
	})
}

// ConformTo matches a value against one level of a schema.
func ConformTo(schema *schemas.Schema, level schemas.Level) Matcher {
	return New(func(value any) []Mismatch { return Violations(schema.Validate(value, level)) })
}

// Violations turns what a validator found into mismatches.
func Violations(violations []schemas.Violation) (found []Mismatch) {
	for _, v := range violations {
		found = append(found, Mismatch{v.Pointer, v.Expected, v.Actual})
	}
	return found
}

func matcherFor(expected any) Matcher {
	switch expected := expected.(type) {
	case Matcher:
		return expected
	case nil:
		return gomega.BeNil()
	}
	return gomega.Equal(expected)
}

// BeTheNumber matches a JSON number by its value, however it is written.
func BeTheNumber(expected float64) Matcher {
	return New(func(value any) []Mismatch {
		literal, _ := value.(json.Number)
		if number, err := literal.Float64(); err == nil && number == expected {
			return nil
		}
		return Differs("", "the number "+Show(expected), value)
	})
}
