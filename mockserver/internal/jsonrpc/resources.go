package jsonrpc

import (
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// contents has text or blob even when it is empty, which the SDK's type would leave out.
type contents struct {
	URI      string  `json:"uri"`
	MimeType string  `json:"mimeType"`
	Text     *string `json:"text,omitempty"`
	Blob     []byte  `json:"blob,omitzero"`
}

func (c *call) readResource(uri string) (mcp.Result, error) {
	content, err := c.view.ReadResource(uri)
	if err != nil {
		code := int64(wire.ResourceNotFound)
		if c.revision.Stateless() {
			code = wire.InvalidParams
		}
		return nil, withData(failure(code, "%v", err), map[string]string{"uri": uri})
	}
	read := contents{URI: uri, MimeType: content.MimeType, Blob: content.Blob}
	if content.Blob == nil {
		read.Text = &content.Text
	}
	return &struct {
		result
		Contents []contents `json:"contents"`
	}{c.cacheable(), []contents{read}}, nil
}

func (c *call) getPrompt(params *mcp.GetPromptParams) (mcp.Result, error) {
	messages, err := c.view.GetPrompt(params.Name, params.Arguments)
	if err != nil {
		return nil, failure(wire.InvalidParams, "%v", err)
	}
	for i := range messages {
		messages[i].Content = c.fit(messages[i].Content)
	}
	return &struct {
		result
		Messages []core.PromptMessage `json:"messages"`
	}{c.result(), messages}, nil
}

// maxCompletions is the protocol's limit.
const maxCompletions = 100

// complete offers the configured values of a prompt's argument that begin with what was typed.
func (c *call) complete(params *mcp.CompleteParams) (mcp.Result, error) {
	if params.Ref == nil || params.Argument.Name == "" {
		return nil, failure(wire.InvalidParams, "params must have ref and argument.name")
	}
	values := []string{}
	if params.Ref.Type == "ref/prompt" {
		i := slices.IndexFunc(c.view.Prompts, func(p *core.Prompt) bool { return p.Name == params.Ref.Name })
		if i < 0 {
			return nil, failure(wire.InvalidParams, "there is no prompt %.200q", params.Ref.Name)
		}
		typed := strings.ToLower(params.Argument.Value)
		for _, argument := range c.view.Prompts[i].Arguments {
			for _, value := range argument.Values {
				if argument.Name == params.Argument.Name && strings.HasPrefix(strings.ToLower(value), typed) {
					values = append(values, value)
				}
			}
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values: values[:min(len(values), maxCompletions)], Total: len(values), HasMore: len(values) > maxCompletions,
	}}, nil
}
