package rest

import (
	"encoding/json"
	"strings"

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

type resourceInfo struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Module      string `json:"module,omitempty"`
}

func describeResource(resource *core.Resource) resourceInfo {
	return resourceInfo{resource.URI, resource.Name, resource.Description, resource.Module}
}

// sendResource answers with JSON content as it is, and wraps any other in JSON, as the standard asks.
func (c call) sendResource(content map[string]string) error {
	if text := []byte(content["text"]); strings.Contains(content["mimeType"], "json") && json.Valid(text) {
		return c.send(text)
	}
	return c.answer(content)
}
