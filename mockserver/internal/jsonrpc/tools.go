package jsonrpc

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

type toolResult struct {
	result
	Content    []config.Block  `json:"content"`
	Structured json.RawMessage `json:"structuredContent,omitempty"`
	IsError    bool            `json:"isError,omitempty"`
}

func (e *endpoint) arguments(raw json.RawMessage) (map[string]any, error) {
	if raw == nil || string(raw) == "null" {
		return map[string]any{}, nil
	}
	if input, found := e.bypass.redeem(raw); found {
		return input, nil
	}
	document, err := schemas.Decode(raw)
	if err != nil {
		return nil, failure(wire.InvalidParams, "params.arguments: %v", err)
	}
	input, isObject := document.Value.(map[string]any)
	if !isObject {
		return nil, failure(wire.InvalidParams, "params.arguments must be an object")
	}
	return input, nil
}

func (c *call) callTool(ctx context.Context, params *mcp.CallToolParamsRaw, input map[string]any) (mcp.Result, error) {
	progress := &progress{peer: c.peer, token: params.GetProgressToken()}
	var outcome core.ToolResult
	var failed error
	if c.model != nil {
		outcome.Content, failed = c.infer(ctx, input, progress)
	} else {
		tool, err := c.view.Tool(params.Name)
		if err != nil {
			return nil, failure(wire.InvalidParams, "%v", err)
		}
		if failed = c.takeSteps(ctx, tool, progress); failed == nil {
			outcome, failed = c.view.CallTool(tool.Name, input)
		}
	}
	// Bad input is the tool's failure too, so that a model can read it and try again.
	if failed != nil {
		return &toolResult{result: c.result(), Content: []config.Block{textBlock(failed.Error())}, IsError: true}, nil
	}
	return c.present(outcome), nil
}

// takeSteps reports each configured step, a token's time apart.
func (c *call) takeSteps(ctx context.Context, tool *core.Tool, progress *progress) error {
	progress.total = len(tool.Steps)
	for _, step := range tool.Steps {
		progress.report(ctx, step)
		// The SDK sends it only if the client has asked for this level.
		_ = c.peer.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Logger: tool.Name, Data: step}) //nolint:staticcheck // Logging is deprecated, but part of every revision.
		if err := core.Sleep(ctx, c.pace.NextToken()); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) present(outcome core.ToolResult) *toolResult {
	answer := &toolResult{result: c.result(), Content: []config.Block{}}
	for _, block := range outcome.Content {
		answer.Content = append(answer.Content, c.fit(block))
	}
	if outcome.Value != nil {
		value := encode(outcome.Value)
		answer.Content = append(answer.Content, textBlock(string(value)))
		// Before the stateless revision, only an object can be structured content.
		if c.revision.Stateless() || value[0] == '{' && c.revision.StructuredContent() {
			answer.Structured = value
		}
	}
	return answer
}

// fit puts text in place of a block that the client's revision does not have.
func (c *call) fit(block config.Block) config.Block {
	switch {
	case block["type"] == "audio" && !c.revision.Audio():
		return textBlock(fmt.Sprintf("[%s audio]", block["mimeType"]))
	case block["type"] == "resource_link" && !c.revision.ResourceLinks():
		return textBlock(fmt.Sprint(block["uri"]))
	}
	return block
}

func textBlock(text string) config.Block { return config.Block{"type": "text", "text": text} }

// progress reports the steps of a call to a client that gave a token for them.
type progress struct {
	peer        *mcp.ServerSession
	token       any
	done, total int
}

func (p *progress) report(ctx context.Context, message string) {
	if p.done++; p.token != nil {
		// It fails only once the client has left.
		_ = p.peer.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: p.token, Progress: float64(p.done), Total: float64(p.total), Message: message,
		})
	}
}
