package schemas

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// exactDigits is how many digits a decimal number may have and still compare exactly as a float64.
const exactDigits = 15

// shortcut passes, without allocating, the values that plainly meet a node's assertions: gojsonschema's exact
// arithmetic would take half of the time that the mock spends on a request. It never fails a value.
// Whatever it does not pass goes to gojsonschema. It serves requests and users' files, never a verdict.
type shortcut struct {
	types, required  []string
	minimum, maximum float64
	nonEmpty         bool
}

func newShortcut(assertions map[string]any) *shortcut {
	s := &shortcut{minimum: math.Inf(-1), maximum: math.Inf(1)}
	for keyword, value := range assertions {
		simple := true
		switch keyword {
		case "type":
			s.types = asStrings(value)
		case "required":
			s.required = asStrings(value)
		case "minimum":
			s.minimum, simple = exactFloat(value)
		case "maximum":
			s.maximum, simple = exactFloat(value)
		case "minLength":
			s.nonEmpty, simple = true, value == json.Number("1")
		default:
			simple = false
		}
		if !simple {
			return nil
		}
	}
	return s
}

func exactFloat(value any) (float64, bool) {
	text, _ := value.(json.Number)
	if len(text) > exactDigits || strings.ContainsAny(string(text), "eE") {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(text), 64)
	return number, err == nil
}

func (s *shortcut) passes(value any) bool {
	if s == nil {
		return false
	}
	typed := s.types == nil || slices.Contains(s.types, typeOf(value))
	switch content := value.(type) {
	case string:
		return typed && (content != "" || !s.nonEmpty)
	case json.Number:
		number, exact := exactFloat(value)
		typed = typed || number == math.Trunc(number) && slices.Contains(s.types, "integer")
		return typed && exact && s.minimum <= number && number <= s.maximum
	case map[string]any:
		for _, name := range s.required {
			if _, present := content[name]; !present {
				return false
			}
		}
	}
	return typed
}
