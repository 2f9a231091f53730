package core

import (
	"cmp"
	"encoding/json"
	"sync"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// Tool is a tool that the server lists and runs.
type Tool struct {
	config.Tool
	input func() (*toolSchema, error)
	// compute is set for built-in tools; the others give what is configured.
	compute func(input map[string]any) (any, error)
}

// ToolResult is what a tool gives: a JSON value, content blocks, or both.
type ToolResult struct {
	Value   any
	Content []config.Block
}

func newTool(entry config.Tool, compute func(map[string]any) (any, error)) *Tool {
	entry.Description = cmp.Or(entry.Description, entry.Title, "The "+entry.Name+" tool")
	input := func() (*toolSchema, error) { return nil, nil }
	if schema := entry.InputSchema; schema != nil {
		input = sync.OnceValues(func() (*toolSchema, error) { return compileToolSchema(schema) })
	} else {
		entry.InputSchema = map[string]any{"type": "object"}
	}
	return &Tool{entry, input, compute}
}

func (c *Catalog) buildTool(entry config.Tool, at string) (*Tool, error) {
	tool := newTool(entry, nil)
	if _, err := tool.input(); err != nil {
		return nil, config.Mistakef(at+"/inputSchema", "%v", err)
	}
	if entry.OutputSchema != nil {
		output, err := compileToolSchema(entry.OutputSchema)
		if err != nil {
			return nil, config.Mistakef(at+"/outputSchema", "%v", err)
		}
		if entry.Error == nil {
			result, _ := schemas.Decode(entry.Result)
			if err := output.check(result.Value); err != nil {
				return nil, config.Mistakef(at+"/result", "the result does not fit outputSchema: %v", err)
			}
		}
	}
	return tool, c.checkOwner(entry.Module, at)
}

// Tool finds a tool that is on offer.
func (v *View) Tool(name string) (*Tool, error) {
	tool, err := v.tools.find("tool", name)
	if err != nil {
		return nil, err
	}
	return tool, v.offered("tool", name, tool.Module)
}

// Call checks the input against the tool's schema, and runs the tool.
func (tool *Tool) Call(input map[string]any) (ToolResult, error) {
	schema, err := tool.input()
	if err != nil {
		return ToolResult{}, err
	}
	if err := schema.check(input); err != nil {
		return ToolResult{}, Invalid("%v", err)
	}
	switch {
	case tool.compute != nil:
		value, err := tool.compute(input)
		return ToolResult{Value: value}, err
	case tool.Error != nil:
		return ToolResult{}, scriptedError(tool.Error)
	case tool.Result != nil:
		return ToolResult{tool.Result, tool.Content}, nil
	case tool.Content != nil:
		return ToolResult{Content: tool.Content}, nil
	}
	return ToolResult{Value: json.RawMessage("{}")}, nil
}
