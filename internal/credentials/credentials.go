// Package credentials reads a token and headers from the environment.
package credentials

import (
	"cmp"
	"net/http"
	"os"
	"strings"
)

// HeaderVariable begins the name of each variable that holds a header.
const HeaderVariable = "MCPCONFORM_HEADER_"

// FromEnvironment adds the headers that are not given yet, and returns the token to use.
func FromEnvironment(header http.Header, token string) string {
	if header.Get("Authorization") == "" {
		token = cmp.Or(token, os.Getenv("MCPCONFORM_TOKEN"))
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		name, isHeader := strings.CutPrefix(name, HeaderVariable)
		name = http.CanonicalHeaderKey(strings.ReplaceAll(name, "_", "-"))
		if isHeader && value != "" && header.Get(name) == "" && (name != "Authorization" || token == "") {
			header.Set(name, value)
		}
	}
	return token
}
