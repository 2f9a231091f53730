package match

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/onsi/gomega/matchers"
)

const maxShown = 200

// Words is a value that is shown as it is, without quotes.
type Words string

// Nothing stands for a member or header that is not there.
const Nothing = Words("nothing")

var comparisons = map[string]string{"==": "the number", ">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}

// expectation puts one of Gomega's own matchers in words. Any other needs Described.
func expectation(m Matcher) string {
	switch m := m.(type) {
	case *matchers.EqualMatcher:
		return Show(m.Expected)
	case *matchers.BeEquivalentToMatcher:
		return Show(m.Expected)
	case *matchers.BeNilMatcher:
		return "null"
	case *matchers.BeEmptyMatcher:
		return string(Nothing)
	case *matchers.BeNumericallyMatcher:
		return comparisons[m.Comparator] + " " + Show(m.CompareTo[0])
	case *matchers.BeElementOfMatcher:
		return anyOf(m.Elements)
	case *matchers.ContainSubstringMatcher:
		return "text with " + Show(m.Substr)
	case *matchers.MatchRegexpMatcher:
		return "text that matches " + m.Regexp
	case *matchers.NotMatcher:
		return "anything but " + expectation(m.Matcher)
	}
	return "a value that meets the requirement"
}

func anyOf(elements []any) string {
	list := reflect.ValueOf(elements)
	if len(elements) == 1 && reflect.ValueOf(elements[0]).Kind() == reflect.Slice {
		list = reflect.ValueOf(elements[0])
	}
	shown := make([]string, list.Len())
	for i := range shown {
		shown[i] = Show(list.Index(i).Interface())
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " or " + shown[last]
	}
	return strings.Join(shown, "")
}

// Show writes a value briefly for a finding.
func Show(value any) string {
	switch v := value.(type) {
	case Words:
		return Clip(string(v))
	case string:
		return strconv.Quote(Clip(v))
	case []byte:
		if len(v) == 0 {
			return "an empty body"
		}
		return Show(string(v[:min(len(v), maxShown+1)]))
	case error:
		return Clip(v.Error())
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return Clip(fmt.Sprint(value))
	}
	return Clip(string(encoded))
}

// Clip shortens a target's text for a message.
func Clip(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxShown], "") + "…"
}
