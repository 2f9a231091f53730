// Package match holds the Gomega matchers that checks are written in. Each puts in
// words what it expected and what it got, so that a failed match is a finding.
package match

import (
	"fmt"
	"strings"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
)

// Matcher is any Gomega matcher: one of Gomega's own, or one from this package.
type Matcher = types.GomegaMatcher

// Mismatch is one way in which a value is not what a matcher expects.
type Mismatch struct {
	// Where is a JSON Pointer, or words such as "status". It is empty for the whole value.
	Where            string
	Expected, Actual string
}

// Differs is a single mismatch, for a matcher made with New.
func Differs(where, expected string, actual any) []Mismatch {
	return []Mismatch{{where, expected, Show(actual)}}
}

// New makes a matcher of a function that lists what is wrong with a value.
func New[T any](compare func(T) []Mismatch) Matcher {
	return Fallible(func(actual T) ([]Mismatch, error) { return compare(actual), nil })
}

// For makes a matcher that depends on the value.
func For[T any](choose func(T) Matcher) Matcher {
	return Fallible(func(actual T) ([]Mismatch, error) { return Explain(choose(actual), actual) })
}

// Provided matches any value if the check has found a condition to hold.
func Provided(holds bool, expected string) Matcher {
	return New(func(actual any) []Mismatch {
		if holds {
			return nil
		}
		return Differs("", expected, actual)
	})
}

// Mismatching is the matcher for a case that the check has found to be wrong.
func Mismatching(where, expected, actual string) Matcher {
	return New(func(any) []Mismatch { return []Mismatch{{where, expected, actual}} })
}

// Fallible is New for a comparison that may be impossible. Its error leaves the check not run.
func Fallible[T any](compare func(T) ([]Mismatch, error)) Matcher {
	return explaining(func(actual any) ([]Mismatch, error) {
		if actual == nil {
			return compare(*new(T))
		}
		return compare(actual.(T))
	})
}

type explaining func(actual any) ([]Mismatch, error)

func (e explaining) Match(actual any) (bool, error) {
	found, err := e(actual)
	return len(found) == 0 && err == nil, err
}

func (e explaining) FailureMessage(actual any) string {
	found, _ := e(actual)
	lines := make([]string, len(found))
	for i, m := range found {
		lines[i] = strings.TrimPrefix(fmt.Sprintf("%s: expected %s, got %s", m.Where, m.Expected, m.Actual), ": ")
	}
	return strings.Join(lines, "\n")
}

func (e explaining) NegatedFailureMessage(actual any) string {
	return "expected a mismatch in " + Show(actual)
}

// Explain matches a value, and lists the mismatches. An error means that the value could not be judged.
func Explain(m Matcher, actual any) ([]Mismatch, error) {
	switch m := m.(type) {
	case explaining:
		return m(actual)
	case *matchers.AndMatcher:
		for _, part := range m.Matchers {
			if found, err := Explain(part, actual); len(found) > 0 || err != nil {
				return found, err
			}
		}
		return nil, nil
	case *matchers.OrMatcher:
		return explainAlternatives(m.Matchers, actual)
	}
	// Gomega's matchers return an error for a value of another type, which is one more way not to match.
	if held, err := m.Match(actual); held && err == nil {
		return nil, nil
	}
	return Differs("", expectation(m), actual), nil
}

// explainAlternatives tells what the last alternative saw, and what any of them would have taken.
func explainAlternatives(alternatives []Matcher, actual any) ([]Mismatch, error) {
	var last Mismatch
	var expected []string
	for _, alternative := range alternatives {
		found, err := Explain(alternative, actual)
		if len(found) == 0 {
			return nil, err
		}
		last, expected = found[0], append(expected, found[0].Expected)
	}
	last.Expected = strings.Join(expected, " or ")
	return []Mismatch{last}, nil
}

// adjusted is a matcher whose mismatches pass through a function.
func adjusted(m Matcher, adjust func(*Mismatch)) Matcher {
	return explaining(func(actual any) ([]Mismatch, error) {
		found, err := Explain(m, actual)
		for i := range found {
			adjust(&found[i])
		}
		return found, err
	})
}

// Described replaces a matcher's words for what it expects.
func Described(expected string, m Matcher) Matcher {
	return adjusted(m, func(found *Mismatch) { found.Expected = expected })
}

// Noting adds why a value is expected, such as "as in the list".
func Noting(m Matcher, why string) Matcher {
	return adjusted(m, func(found *Mismatch) { found.Expected += ", " + why })
}

// Have matches a value that the check took from an answer, and names its place there.
func Have(where string, value any, m Matcher) Matcher {
	placed := adjusted(m, func(found *Mismatch) { found.Where = where + found.Where })
	return explaining(func(any) ([]Mismatch, error) { return Explain(placed, value) })
}

// AllOf is Gomega's And, except that it goes on after a mismatch and reports them all.
func AllOf(parts ...Matcher) Matcher {
	return explaining(func(actual any) (all []Mismatch, err error) {
		for _, part := range parts {
			found, partErr := Explain(part, actual)
			if all = append(all, found...); partErr != nil {
				err = partErr
			}
		}
		return all, err
	})
}
