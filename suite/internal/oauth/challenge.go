package oauth

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// Challenge is what a client needs of the WWW-Authenticate headers of a refusal.
type Challenge struct {
	Bearer bool
	// Metadata is the address of the protected resource metadata.
	Metadata, Scope, Error string
}

// challengePart matches a scheme, or a parameter with its plain or quoted value (RFC 9110, section 11.6.1).
var challengePart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^\s,="]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)
})

var quotedPair = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(.)`) })

// ParseChallenge reads what it can of any header, where a strict parser would give up on a missing comma.
func ParseChallenge(headers ...string) (parsed Challenge) {
	fields := map[string]*string{"resource_metadata": &parsed.Metadata, "scope": &parsed.Scope, "error": &parsed.Error}
	for _, part := range challengePart().FindAllStringSubmatch(strings.Join(headers, ", "), -1) {
		name, isParameter, quoted, plain := strings.ToLower(part[1]), part[2] != "", part[3], part[4]
		if field := fields[name]; field != nil {
			*field = cmp.Or(*field, quotedPair().ReplaceAllString(quoted, "$1")+plain)
		}
		parsed.Bearer = parsed.Bearer || !isParameter && name == "bearer"
	}
	return parsed
}
