package jsonvalue

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Validators compare numbers exactly, so 1e999999 would cost them a million digits.
const (
	maxDigits = 1400
	// FloatDigits is how long a number may be and surely fit a float64, which gojsonschema panics without.
	FloatDigits = 300
)

// Size says what a value would cost a validator.
type Size struct {
	Values, Depth int
	Digits        int // of its longest number, written without an exponent
}

// Measure stops once it has counted more than maxValues.
func Measure(value any, maxValues int) (size Size) {
	size.add(value, 0, maxValues)
	return size
}

func (s *Size) add(value any, depth, maxValues int) {
	s.Values, s.Depth = s.Values+1, max(s.Depth, depth)
	switch value := value.(type) {
	case json.Number:
		s.Digits = max(s.Digits, digits(value))
	case []any:
		for i := 0; i < len(value) && s.Values <= maxValues; i++ {
			s.add(value[i], depth+1, maxValues)
		}
	case map[string]any:
		for _, member := range value {
			if s.Values > maxValues {
				break
			}
			s.add(member, depth+1, maxValues)
		}
	}
}

func digits(number json.Number) int {
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(string(number)), "e")
	if !scaled {
		return len(mantissa)
	}
	zeros, _ := strconv.ParseUint(strings.TrimLeft(exponent, "+-"), 10, 24) // Out of range gives the largest.
	return len(mantissa) + int(zeros)
}

// Within refuses a value that would stall a validator. The error reads on from a subject, such as "the input".
func Within(value any, maxValues, maxDepth int) error {
	switch size := Measure(value, maxValues); {
	case size.Values > maxValues:
		return fmt.Errorf("holds more than %d values", maxValues)
	case size.Depth > maxDepth:
		return fmt.Errorf("nests more than %d deep", maxDepth)
	case size.Digits > maxDigits:
		return errors.New("holds a number too large to compare")
	}
	return nil
}

// Rounded copies a value. Each number of more than FloatDigits becomes the nearest float64 that is finite,
// and zero only if the number is.
func Rounded(value any) any {
	number, ok := value.(json.Number)
	if !ok || digits(number) <= FloatDigits {
		return MapChildren(value, Rounded)
	}
	nearest, _ := strconv.ParseFloat(string(number), 64) // Out of range gives an infinity.
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	switch {
	case math.IsInf(nearest, 0):
		nearest = math.Copysign(math.MaxFloat64, nearest)
	case nearest == 0 && strings.ContainsAny(mantissa, "123456789"):
		nearest = math.Copysign(1e-300, nearest)
	}
	return json.Number(strconv.FormatFloat(nearest, 'g', -1, 64))
}
