package core

import (
	"encoding/json"
	"math"
)

// Input is a request's members as schemas.Decode gives them, after its schema has passed them.
type Input map[string]any

// Text returns a string member, or "".
func (in Input) Text(name string) string {
	text, _ := in[name].(string)
	return text
}

func (in Input) number(name string, fallback float64) float64 {
	number, given := in[name].(json.Number)
	if !given {
		return fallback
	}
	value, _ := number.Float64() // Out of range gives an infinity, which is over any limit.
	return value
}

func (in Input) count(name string, fallback float64) int {
	return int(min(in.number(name, fallback), math.MaxInt32))
}
