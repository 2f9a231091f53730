package checks

import (
	"strings"
)

// challenge is what the suite needs of a WWW-Authenticate header.
type challenge struct {
	bearer   bool
	metadata string
}

// challengePart matches a scheme, or a parameter with its plain or quoted value (RFC 9110, section 11.6.1).
var challengePart = pattern(`([^\s,="]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)

var quotedPair = pattern(`\\(.)`)

func parseChallenge(header string) challenge {
	var parsed challenge
	for _, part := range challengePart().FindAllStringSubmatch(header, -1) {
		name, isParameter, quoted, plain := strings.ToLower(part[1]), part[2] != "", part[3], part[4]
		switch {
		case !isParameter && name == "bearer":
			parsed.bearer = true
		case name == "resource_metadata" && parsed.metadata == "":
			parsed.metadata = quotedPair().ReplaceAllString(quoted, "$1") + plain
		}
	}
	return parsed
}
