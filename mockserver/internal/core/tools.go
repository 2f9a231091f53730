package core

import (
	"cmp"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// Tool is a tool that the server lists and runs.
type Tool struct {
	config.Tool
	// compute is set for built-in tools; the others give what is configured.
	compute func(Input) (any, error)
	// compiling spares each start the schemas of the built-in tools.
	compiling sync.Once
	input     *jsonschema.Schema
}

func (b *builder) buildTool(entry config.Tool, at string) *Tool {
	tool := &Tool{Tool: entry}
	tool.Description = cmp.Or(entry.Description, entry.Title, "The "+entry.Name+" tool")
	if entry.InputSchema == nil {
		tool.InputSchema = schema{"type": "object"}
	}
	if entry.Result == nil && entry.Content == nil {
		tool.Result = []byte("{}")
	}
	tool.compiling.Do(func() { tool.input = b.compile(entry.InputSchema, at+"/inputSchema") })
	result, _ := schemas.Decode(entry.Result)
	if err := validate(b.compile(entry.OutputSchema, at+"/outputSchema"), result.Value); err != nil && entry.Error == nil {
		b.mistake(at+"/result", "the result does not fit outputSchema: %v", err)
	}
	b.refer(b.modules, entry.Module, at+"/module")
	return tool
}

// Tool finds a tool, and refuses it if it is not on offer.
func (v *View) Tool(name string) (*Tool, error) {
	tool, err := v.tools.find(name)
	if err != nil {
		return nil, err
	}
	return tool, v.offered("tool", name, tool.Module)
}

// Call checks the input against the tool's schema, and runs the tool. The result is nil for one that has only Content.
func (tool *Tool) Call(input Input) (result any, err error) {
	tool.compiling.Do(func() { tool.input = new(builder).compile(tool.InputSchema, "") })
	switch err := validate(tool.input, map[string]any(input)); {
	case err != nil:
		return nil, Invalid("%v", err)
	case tool.compute != nil:
		return tool.compute(input)
	case tool.Error != nil:
		return nil, scriptedError(tool.Error)
	case tool.Result != nil:
		result = tool.Result
	}
	return result, nil
}
