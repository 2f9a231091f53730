package jsonrpc

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func (c *call) readResource(context.Context) error {
	uri := text(c.params["uri"])
	content, err := c.view.ReadResource(uri)
	if err != nil {
		missing := &rpcError{Code: wire.ResourceNotFound, Message: err.Error(), Data: object{"uri": uri}}
		if c.revision.Stateless() {
			missing.Code = wire.InvalidParams
		}
		return missing
	}
	read := content.JSON()
	read["uri"] = uri
	return c.answerCacheable(object{"contents": []object{read}})
}

func (c *call) getPrompt(context.Context) error {
	arguments := map[string]string{}
	for name, value := range jsonvalue.Object(c.params["arguments"]) {
		if arguments[name] = text(value); value != nil && value != arguments[name] {
			return invalid("the argument %.100q must be a string", name)
		}
	}
	messages, err := c.view.GetPrompt(text(c.params["name"]), arguments)
	if err != nil {
		return invalid("%v", err)
	}
	for i := range messages {
		messages[i].Content = c.fit(messages[i].Content)
	}
	return c.answer(object{"messages": messages})
}

// maxCompletions is the protocol's limit.
const maxCompletions = 100

// complete offers the configured values of a prompt's argument that begin with what was typed.
func (c *call) complete(context.Context) error {
	ref, asked := jsonvalue.Object(c.params["ref"]), jsonvalue.Object(c.params["argument"])
	if ref["type"] != "ref/prompt" && ref["type"] != "ref/resource" || text(asked["name"]) == "" {
		return invalid("params must have argument.name, and a ref of type ref/prompt or ref/resource")
	}
	values := []string{}
	if ref["type"] == "ref/prompt" {
		i := slices.IndexFunc(c.view.Prompts, func(p *core.Prompt) bool { return p.Name == ref["name"] })
		if i < 0 {
			return invalid("there is no prompt %.200q", text(ref["name"]))
		}
		typed := strings.ToLower(text(asked["value"]))
		for _, argument := range c.view.Prompts[i].Arguments {
			for _, value := range argument.Values {
				if argument.Name == asked["name"] && strings.HasPrefix(strings.ToLower(value), typed) {
					values = append(values, value)
				}
			}
		}
	}
	return c.answer(object{"completion": struct {
		Values  []string `json:"values"`
		Total   int      `json:"total,omitempty"`
		HasMore bool     `json:"hasMore,omitempty"`
	}{values[:min(len(values), maxCompletions)], len(values), len(values) > maxCompletions}})
}
