package rest

import (
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

type toolInfo struct {
	Name         string      `json:"name"`
	Description  string      `json:"description"`
	Module       string      `json:"module,omitempty"`
	InputSchema  wire.Object `json:"inputSchema"`
	OutputSchema wire.Object `json:"outputSchema,omitempty"`
}

func describeTool(tool *core.Tool) toolInfo {
	return toolInfo{tool.Name, tool.Description, tool.Module, tool.InputSchema, tool.OutputSchema}
}

type toolList []byte

func (c call) listTools() error {
	return c.send(core.Derive(c.view, func(view *core.View) toolList { return list("tools", view.Tools, describeTool) }))
}

func (c call) callTool() error {
	tool, err := lookUp(c, c.view.Tool)
	if err != nil {
		return err
	}
	in, err := c.readInput(c.route.Request)
	if err != nil {
		return err
	}
	return c.runTool(tool, in)
}

func (c call) runTool(tool *core.Tool, in core.Input) error {
	result, err := tool.Call(in)
	switch {
	case err != nil:
		return err
	case result.Value == nil:
		return c.answer(wire.Object{"content": result.Content})
	}
	return c.answer(result.Value)
}
