package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/schemas"
)

// Timing says how long the mock takes. A nil member leaves the choice to the layer below.
type Timing struct {
	// LatencyMs is the wait before any answer.
	LatencyMs *float64 `json:"latencyMs,omitempty"`
	// FirstTokenMs is the further wait for a stream's first token.
	FirstTokenMs *float64 `json:"firstTokenMs,omitempty"`
	// TokensPerSecond paces the rest of a stream; 0 does not pace it.
	TokensPerSecond *float64 `json:"tokensPerSecond,omitempty"`
	// Jitter varies each wait by up to this fraction of it, from 0 to 1.
	Jitter *float64 `json:"jitter,omitempty"`
}

// Over returns t with its gaps filled from below.
func (t Timing) Over(below Timing) Timing {
	return Timing{
		cmp.Or(t.LatencyMs, below.LatencyMs), cmp.Or(t.FirstTokenMs, below.FirstTokenMs),
		cmp.Or(t.TokensPerSecond, below.TokensPerSecond), cmp.Or(t.Jitter, below.Jitter),
	}
}

var timingSchema = sync.OnceValue(func() *schemas.Schema {
	return withDefinitions([]byte(`{"allOf": [{"$ref": "#/definitions/timing"}]}`))
})

// ParseTiming reads a list such as "latencyMs=200, jitter=0.1".
func ParseTiming(text string) (timing Timing, err error) {
	members := map[string]float64{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil {
			return timing, fmt.Errorf("%.40q is not NAME=NUMBER, such as latencyMs=200", pair)
		}
		members[strings.TrimSpace(name)] = number
	}
	return loadTiming(members)
}

// Check refuses values that are out of range.
func (t Timing) Check() (err error) {
	if t != (Timing{}) {
		_, err = loadTiming(t)
	}
	return err
}

func loadTiming(value any) (timing Timing, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return timing, err
	}
	if _, err = yamlfile.Load("", data, timingSchema(), &timing); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		err = errors.New(strings.TrimPrefix(first, ":1: "))
	}
	return timing, err
}
