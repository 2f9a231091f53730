package schemadoc

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Format is a value of the x-format keyword.
type Format struct {
	Expected string
	Pattern  string // as much of the rule as plain draft-07 can say
	matches  func(valid, hasOffset bool) bool
}

// FormatPrefix keeps these formats apart from a program's own, as gojsonschema has one registry for all.
const FormatPrefix = "mcpconform-"

// Formats has each format by its name.
var Formats = map[string]Format{
	"iso8601": {
		"an ISO 8601 date and time, such as 2025-05-12T14:30:00Z", withoutGroupNames(timestampPattern),
		func(valid, _ bool) bool { return valid },
	},
	// Text that is no timestamp at all is the violation of "iso8601" alone.
	"iso8601-offset": {
		"a date and time with an offset, such as Z or +02:00", `[Tt ].*` + offsetPattern + `$`,
		func(valid, hasOffset bool) bool { return !valid || hasOffset },
	},
}

// IsFormat reports whether a value has the format, as all but strings do.
func (f Format) IsFormat(value any) bool {
	text, isText := value.(string)
	return !isText || f.matches(parseTimestamp(text))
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
