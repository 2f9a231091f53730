package suite

import (
	"os"
	"regexp"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// secretsOf collects the secrets in a configuration's commands and inputs. Those
// in its URL and headers are added when the target is read.
func secretsOf(config *Config) *redact.Secrets {
	secrets := &redact.Secrets{}
	add := func(name, value string) {
		if redact.IsCredential(name) {
			secrets.Add(name, value)
		}
	}
	var search func(name string, value any)
	search = func(name string, value any) {
		switch v := value.(type) {
		case string:
			add(name, v)
		case map[string]any:
			for key, member := range v {
				search(key, member)
			}
		case []any:
			for _, member := range v {
				search(name, member)
			}
		}
	}
	for _, inputs := range []map[string]map[string]any{config.Tools, config.Prompts} {
		for _, input := range inputs {
			search("", input)
		}
	}

	command := config.Stdio + config.Start
	if command == "" {
		return secrets
	}
	// NAME=value, --name value, and the password of a URL.
	for _, match := range regexp.MustCompile(`(?:([\w-]+)=|(-[\w-]+) +)("[^"]*"|'[^']*'|[^\s;&|)-][^\s;&|)]*)`).FindAllStringSubmatch(command, -1) {
		add(match[1]+match[2], strings.Trim(match[3], `"'`))
	}
	for _, match := range regexp.MustCompile(`://[^/\s:@]*:([^/\s@]+)@`).FindAllStringSubmatch(command, -1) {
		add("password", match[1])
	}
	// The command inherits the environment, and may print it. Short values and paths are settings.
	const shortestInherited = 12
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestInherited && value[0] != '/' {
			add(name, value)
		}
	}
	return secrets
}
