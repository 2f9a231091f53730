package config

import (
	_ "embed"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/schemas"
)

// Settings is a change to a session. Members that are left out stay as they are.
type Settings struct {
	Seed    Optional[*uint64]     `json:"seed"`
	Clock   Optional[*time.Time]  `json:"clock"`
	Timing  Optional[Timing]      `json:"timing"`
	Faults  Optional[[]FaultRule] `json:"faults"`
	Answers Optional[[]Answer]    `json:"answers"`
}

// FaultRule switches a fault on: always, the next Times requests, or at a Rate.
type FaultRule struct {
	Name     string   `json:"name"`
	Times    *int     `json:"times,omitempty"`
	Rate     *float64 `json:"rate,omitempty"`
	Endpoint string   `json:"endpoint,omitempty"`
}

//go:embed settings.json
var settingsJSON []byte

var settingsSchema = sync.OnceValue(func() *schemas.Schema { return withDefinitions(settingsJSON) })

// ParseSettings reads a change of settings, as JSON or YAML.
func ParseSettings(data []byte) (settings Settings, source *yamlfile.Source, err error) {
	source, err = yamlfile.Load("body", data, settingsSchema(), &settings)
	return settings, source, err
}
