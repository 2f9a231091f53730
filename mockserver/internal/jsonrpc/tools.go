package jsonrpc

import (
	"context"
	"fmt"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

func (c *call) callTool(ctx context.Context) error {
	input := jsonvalue.Object(c.params["arguments"])
	var failed error
	if c.model != nil {
		failed = c.infer(ctx, input)
	} else if tool, err := c.Tool(text(c.params["name"])); err != nil {
		return invalid("%v", err)
	} else {
		failed = c.run(ctx, tool, input)
	}
	// Bad input is the tool's failure too, so that a model can read it and try again.
	if failed != nil {
		return c.answer(object{"content": []config.Block{core.TextBlock(failed.Error())}, "isError": true})
	}
	return nil
}

// run reports each configured step, a token's time apart, and then gives the tool's result.
func (c *call) run(ctx context.Context, tool *core.Tool, input object) error {
	for i, step := range tool.Steps {
		c.reportProgress(i+1, len(tool.Steps), step)
		c.logInfo(tool.Name, step)
		if err := core.Sleep(ctx, c.pace.NextToken()); err != nil {
			return err
		}
	}
	outcome, err := tool.Call(input)
	if err != nil {
		return err
	}
	result, content := object{}, lists.Map(tool.Content, c.fit)
	if outcome != nil {
		value := encode(outcome)
		content = append(content, core.TextBlock(string(value)))
		// Before the stateless revision, only an object can be structured content.
		if c.revision.Stateless() || value[0] == '{' && c.revision.StructuredContent() {
			result["structuredContent"] = value
		}
	}
	result["content"] = content
	return c.answer(result)
}

// reportProgress tells a client that gave a token for it.
func (c *call) reportProgress(done, total int, message string) {
	if token := c.meta["progressToken"]; token != nil {
		c.notify("notifications/progress", object{"progressToken": token, "progress": done, "total": total, "message": message})
	}
}

// fit puts text in place of a block that the client's revision does not have.
func (c *call) fit(block config.Block) config.Block {
	switch {
	case block["type"] == "audio" && !c.revision.Audio():
		return core.TextBlock(fmt.Sprintf("[%s audio]", block["mimeType"]))
	case block["type"] == "resource_link" && !c.revision.ResourceLinks():
		return core.TextBlock(fmt.Sprint(block["uri"]))
	}
	return block
}
