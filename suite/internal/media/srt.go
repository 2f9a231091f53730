package media

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// SRTMistake is the first line of a transcript that is not SubRip.
type SRTMistake struct {
	Line     int
	Expected string
	Actual   string
}

// Display coordinates may follow the times.
var srtTiming = sync.OnceValue(func() *regexp.Regexp {
	const time = `(\d{2,4}):([0-5]\d):([0-5]\d),(\d{3})`
	return regexp.MustCompile(`^` + time + `[ \t]+-->[ \t]+` + time + `([ \t].*)?$`)
})

// CheckSRT reports the first cue that is malformed or runs backwards. Cues may overlap, and may be none.
func CheckSRT(transcript string) *SRTMistake {
	const (
		wantNumber = iota
		wantTiming
		wantText
		timing = "a timing such as 00:00:01,000 --> 00:00:02,500"
	)
	transcript = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(transcript, "\uFEFF"))
	state, number, lastStart := wantNumber, 0, 0
	for line := range strings.SplitSeq(transcript, "\n") {
		number++
		line = strings.TrimSpace(line)
		switch {
		case state == wantTiming:
			parts := srtTiming().FindStringSubmatch(line)
			if parts == nil {
				return &SRTMistake{number, timing, line}
			}
			start, end := milliseconds(parts[1:5]), milliseconds(parts[5:9])
			if end < start {
				return &SRTMistake{number, "a cue that ends after it starts", line}
			}
			if start < lastStart {
				return &SRTMistake{number, "a cue that starts no earlier than the one before", line}
			}
			state, lastStart = wantText, start
		case line == "":
			state = wantNumber
		case state == wantNumber:
			if strings.Trim(line, "0123456789") != "" {
				return &SRTMistake{number, "a cue number", line}
			}
			state = wantTiming
		case strings.Contains(line, "-->") && srtTiming().MatchString(line):
			return &SRTMistake{number, "a blank line before the next cue", line}
		}
	}
	if state == wantTiming {
		return &SRTMistake{number + 1, timing, ""}
	}
	return nil
}

func milliseconds(parts []string) int {
	total := 0
	for i, unit := range []int{3600000, 60000, 1000, 1} {
		n, _ := strconv.Atoi(parts[i])
		total += n * unit
	}
	return total
}
