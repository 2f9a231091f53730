// Package plan holds the user's choices that steer the probes of either protocol.
package plan

import (
	"encoding/json"
	"fmt"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// Plan holds the user's choices that steer the probes. It is stored in the
// report for replay, less the fields that may be private or large.
type Plan struct {
	// Stdio is set when the target is a command rather than a URL.
	Stdio bool `json:"stdio,omitempty"`
	// Credentials is set when the user gave any.
	Credentials bool `json:"credentials,omitempty"`
	// OAuth lets the run log in and contact other origins. Issuer is the authorization server that the user chose, if any.
	OAuth  bool   `json:"oauth,omitempty"`
	Issuer string `json:"issuer,omitempty"`
	// OtherAudience is set when the user gave a token for another server.
	OtherAudience bool `json:"otherAudience,omitempty"`
	// MaxItems caps how many items of each list are probed.
	MaxItems int `json:"maxItems"`
	// ModelsPerKind caps how many models of each kind are asked for inference.
	ModelsPerKind int `json:"modelsPerKind,omitempty"`
	// Models names models by kind: text, image, speech, or other for none of these.
	Models map[string][]string `json:"models,omitempty"`
	// Modules says whether a module is enabled, for servers that do not show it.
	Modules   map[string]bool `json:"modules,omitempty"`
	MaxTokens int             `json:"maxTokens,omitempty"`
	Image     Image           `json:"image,omitzero"`
	// Tools maps the tools that may be called to their input.
	Tools Inputs `json:"tools,omitempty"`
	// Prompts maps prompts to their arguments.
	Prompts Inputs `json:"prompts,omitempty"`
	// Answers are for the server's own requests. Of them a replay needs only Samples: whether sampling is answered.
	Answers   Answers `json:"-"`
	Samples   bool    `json:"samples,omitempty"`
	Audio     []byte  `json:"-"`
	AudioPath string  `json:"-"`
}

// Answers are what a client says when a server asks it for something. What is unset is declined.
type Answers struct {
	// Elicitation has a value for each field of a form, by its name.
	Elicitation map[string]any
	// Sampling is the model's text.
	Sampling string
	// Roots are file URIs.
	Roots []string
}

// Image is what image inference asks for.
type Image struct {
	Sizes   []Size `json:"sizes"`
	Steps   int    `json:"steps"`
	Samples int    `json:"samples"`
}

// Size is an image's size in pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Inputs maps names to JSON objects.
type Inputs map[string]map[string]any

// Stored is the plan as a report keeps it. Replay needs the names of tools and
// prompts but not their inputs, and every name masked as it is in the evidence.
func (p Plan) Stored(secrets *redact.Secrets) json.RawMessage {
	withoutInput := func(map[string]any) map[string]any { return map[string]any{} }
	p.Tools, p.Prompts = masked(p.Tools, secrets, withoutInput), masked(p.Prompts, secrets, withoutInput)
	p.Modules = masked(p.Modules, secrets, func(on bool) bool { return on })
	p.Models = masked(p.Models, nil, func(ids []string) []string { return lists.Map(ids, secrets.Text) })
	encoded, _ := json.Marshal(p) // Without inputs, a plan holds only plain values.
	return encoded
}

func masked[V any](byName map[string]V, secrets *redact.Secrets, keep func(V) V) map[string]V {
	shown := map[string]V{}
	for name, value := range byName {
		shown[secrets.Text(name)] = keep(value)
	}
	return shown
}

// Read is the plan that a report keeps.
func Read(stored json.RawMessage) (p Plan, err error) {
	if err = json.Unmarshal(stored, &p); err != nil {
		return p, fmt.Errorf("settings.plan cannot be read: %w", err)
	}
	if p.MaxItems < 1 {
		return p, fmt.Errorf("settings.plan.maxItems is %d, which no run can have", p.MaxItems)
	}
	return p, nil
}
