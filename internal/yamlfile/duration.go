package yamlfile

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/words"
)

// Duration is a length of time that files write as "250ms", "1.5s" or "2m". It is never negative.
// Give it the schema {"type": "string"}: Load reports a bad value with its line.
type Duration time.Duration

// UnmarshalText reads a number with a unit, in any letter case and with or without a space between them.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || parsed < 0 {
		return fmt.Errorf("expected a length of time with its unit, such as 250ms, 1.5s or 2m, got %s", words.Quote(text))
	}
	*d = Duration(parsed)
	return nil
}
