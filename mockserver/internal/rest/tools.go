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

func (c call) runTool(tool *core.Tool) error {
	result, err := tool.Call(c.input)
	if err != nil {
		return err
	} else if result == nil {
		result = wire.Object{"content": tool.Content}
	}
	return c.answer(result)
}
