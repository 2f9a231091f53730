package schemas

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// format is a value of the x-format keyword.
type format struct {
	expected string
	pattern  string // as much of the rule as plain draft-07 can say
	matches  func(string) bool
}

func formatNamed(name string) *format {
	switch name {
	case "iso8601":
		return &format{"an ISO 8601 date and time, such as 2025-05-12T14:30:00Z", withoutGroupNames(timestampPattern), func(text string) bool {
			valid, _ := parseTimestamp(text)
			return valid
		}}
	case "iso8601-offset":
		// Text that is no timestamp at all is the finding of "iso8601" alone.
		return &format{"a date and time with an offset, such as Z or +02:00", `[Tt ].*` + offsetPattern + `$`, func(text string) bool {
			valid, hasOffset := parseTimestamp(text)
			return !valid || hasOffset
		}}
	}
	panic(fmt.Sprintf("schemas: unknown x-format %q", name))
}

const (
	offsetPattern = `(?:[Zz]|[-+−](?:[01]\d|2[0-3])(?::?[0-5]\d)?)`

	// timestampPattern has calendar, ordinal and week dates, and times of any precision, in basic or extended form.
	// It also takes what RFC 3339, the Internet's profile of ISO 8601, allows: lower case, and a space for the T.
	timestampPattern = `^(?P<year>\d{4})(?:-?(?P<month>\d\d)-?(?P<day>\d\d)|-?(?P<ordinal>\d{3})|-?W(?P<week>\d\d)-?[1-7])` +
		`[Tt ](?P<hour>\d\d)(?::?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d|60))?)?(?:[.,](?P<fraction>\d+))?` +
		`(?P<offset>` + offsetPattern + `)?$`
)

var timestampRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(timestampPattern) })

// withoutGroupNames makes a pattern valid in every dialect.
func withoutGroupNames(pattern string) string {
	return regexp.MustCompile(`\?P<\w+>`).ReplaceAllString(pattern, "")
}

func parseTimestamp(text string) (valid, hasOffset bool) {
	pattern := timestampRegexp()
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return false, false
	}
	part := func(name string) string { return match[pattern.SubexpIndex(name)] }
	number := func(name string) int {
		n, _ := strconv.Atoi(part(name)) // digits, or absent
		return n
	}
	year := number("year")
	date := func(month, day int) time.Time { return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC) }
	switch {
	case part("month") != "":
		valid = int(date(number("month"), number("day")).Month()) == number("month")
	case part("ordinal") != "":
		valid = date(1, number("ordinal")).Year() == year
	default:
		_, weeks := date(12, 28).ISOWeek()
		valid = number("week") >= 1 && number("week") <= weeks
	}
	endOfDay := part("hour") == "24" && strings.Trim(part("minute")+part("second")+part("fraction"), "0") == ""
	return valid && (number("hour") < 24 || endOfDay), part("offset") != ""
}
