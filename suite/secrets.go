package suite

import (
	"github.com/mcpconform/mcpconform/suite/internal/redact"
	"github.com/mcpconform/mcpconform/suite/internal/transport/process"
)

// secretsOf collects the secrets in a configuration's commands and inputs. Those
// in its URL and headers are added when the target is read.
func secretsOf(config *Config) *redact.Secrets {
	secrets := &redact.Secrets{}
	var search func(name string, value any)
	search = func(name string, value any) {
		switch v := value.(type) {
		case string:
			if redact.IsCredential(name) {
				secrets.Add(name, v)
			}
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

	search("", config.Elicitation)
	if command := config.Stdio + config.Start; command != "" {
		secrets.AddCommand(process.Program(command), process.Words(command), process.Environment())
	}
	return secrets
}
