// Package config is what users tell the mock: the configuration file, and
// the settings of a session.
package config

import (
	"encoding/json"

	"github.com/mcpconform/mcpconform/schemas"
)

// File is a configuration file. schema.json describes each member.
type File struct {
	Builtins    *bool            `json:"builtins"`
	Name        string           `json:"name"`
	Version     string           `json:"version"`
	Seed        uint64           `json:"seed"`
	ActiveModel Optional[string] `json:"activeModel"`
	Timing      Timing           `json:"timing"`
	Models      []Model          `json:"models"`
	Tools       []Tool           `json:"tools"`
	Resources   []Resource       `json:"resources"`
	Prompts     []Prompt         `json:"prompts"`
	Modules     []Module         `json:"modules"`
	Answers     []Answer         `json:"answers"`
}

// Model is a model to list and serve.
type Model struct {
	ID          string       `json:"id"`
	Kind        schemas.Kind `json:"kind"`
	Name        string       `json:"name"`
	Version     string       `json:"version"`
	Description string       `json:"description"`
	Timing      Timing       `json:"timing"`
}

// Block is a content block of the Model Context Protocol.
type Block = map[string]any

// Tool is a tool with a fixed outcome.
type Tool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	Module       string          `json:"module"`
	InputSchema  map[string]any  `json:"inputSchema"`
	OutputSchema map[string]any  `json:"outputSchema"`
	Result       json.RawMessage `json:"result"`
	Content      []Block         `json:"content"`
	Error        *Failure        `json:"error"`
	Steps        []string        `json:"steps"`
}

// Resource is one resource, or with URITemplate a family of them.
type Resource struct {
	URI         string          `json:"uri"`
	URITemplate string          `json:"uriTemplate"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Module      string          `json:"module"`
	MimeType    string          `json:"mimeType"`
	Data        json.RawMessage `json:"data"`
	Text        string          `json:"text"`
	Blob        string          `json:"blob"`
}

// Prompt is a prompt of the Model Context Protocol.
type Prompt struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Module      string     `json:"module"`
	Arguments   []Argument `json:"arguments"`
	Messages    []Message  `json:"messages"`
}

// Argument is a value that a prompt takes.
type Argument struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Required    bool     `json:"required"`
	Values      []string `json:"values"`
}

// Message is one message of a prompt.
type Message struct {
	Role    string `json:"role"`
	Text    string `json:"text,omitempty"`
	Content Block  `json:"content"`
}

// Module is a group of tools, resources, prompts and endpoints that can be switched off.
type Module struct {
	Name        string     `json:"name"`
	Version     string     `json:"version"`
	Description string     `json:"description"`
	Enabled     *bool      `json:"enabled"`
	Endpoints   []Endpoint `json:"endpoints"`
}

// Endpoint is a path that a module serves, with a fixed response or through a tool.
type Endpoint struct {
	Path     string          `json:"path"`
	Response json.RawMessage `json:"response"`
	Tool     string          `json:"tool"`
}

// Answer is a scripted answer: a reply, or a sequence of them, and the requests that get it.
type Answer struct {
	Match Match `json:"match"`
	Reply
	Sequence []Reply `json:"sequence,omitempty"`
}

// Match picks requests. Every member that is given must hold.
type Match struct {
	Model    string `json:"model,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	Contains string `json:"contains,omitempty"`
	Regex    string `json:"regex,omitempty"`
}

// Reply is one outcome of inference. Exactly one member is given.
type Reply struct {
	Text       *string  `json:"text,omitempty"`
	Image      string   `json:"image,omitempty"`
	Transcript *string  `json:"transcript,omitempty"`
	Error      *Failure `json:"error,omitempty"`
}

// Failure is a scripted error.
type Failure struct {
	Status  int    `json:"status,omitempty"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
}

// Optional tells a member that is null from one that was left out.
type Optional[T any] struct {
	Given bool
	Value T
}

// UnmarshalJSON notes that the member is there.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Given = true
	return json.Unmarshal(data, &o.Value)
}

// Or returns the value if the member is there, and otherwise fallback.
func (o *Optional[T]) Or(fallback T) T {
	if o.Given {
		return o.Value
	}
	return fallback
}
