package media

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/suite/internal/match"
)

// Display coordinates may follow the times.
var srtTiming = sync.OnceValue(func() *regexp.Regexp {
	const time = `(\d{2,4}:[0-5]\d:[0-5]\d,\d{3})`
	return regexp.MustCompile(`^` + time + `[ \t]+-->[ \t]+` + time + `([ \t].*)?$`)
})

// CheckSRT reports the first cue that is malformed or runs backwards. Cues may overlap, and may be none.
func CheckSRT(transcript string) []match.Mismatch {
	const (
		wantNumber = iota
		wantTiming
		wantText
		timing = "a timing such as 00:00:01,000 --> 00:00:02,500"
	)
	transcript = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(transcript, "\uFEFF"))
	state, number, lastStart := wantNumber, 0, ""
	for line := range strings.SplitSeq(transcript, "\n") {
		number++
		line = strings.TrimSpace(line)
		switch {
		case state == wantTiming:
			parts := srtTiming().FindStringSubmatch(line)
			if parts == nil {
				return wrongLine(number, timing, line)
			}
			// With hours of one width, times compare as text.
			start, end := fmt.Sprintf("%014s", parts[1]), fmt.Sprintf("%014s", parts[2])
			if end < start {
				return wrongLine(number, "a cue that ends after it starts", line)
			}
			if start < lastStart {
				return wrongLine(number, "a cue that starts no earlier than the one before", line)
			}
			state, lastStart = wantText, start
		case line == "":
			state = wantNumber
		case state == wantNumber:
			if strings.Trim(line, "0123456789") != "" {
				return wrongLine(number, "a cue number", line)
			}
			state = wantTiming
		case strings.Contains(line, "-->") && srtTiming().MatchString(line):
			return wrongLine(number, "a blank line before the next cue", line)
		}
	}
	if state == wantTiming {
		return wrongLine(number+1, timing, "")
	}
	return nil
}

func wrongLine(number int, expected, line string) []match.Mismatch {
	return match.Differs("", fmt.Sprintf("%s on line %d", expected, number), line)
}
