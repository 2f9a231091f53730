package jsonrpc

import (
	"context"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func (c *call) readResource(context.Context) error {
	uri := text(c.params["uri"])
	content, err := c.ReadResource(uri)
	if err != nil {
		missing := &rpcError{Code: wire.ResourceNotFound, Message: err.Error(), Data: object{"uri": uri}}
		if c.revision.Stateless() {
			missing.Code = wire.InvalidParams
		}
		return missing
	}
	content["uri"] = uri
	return c.answerCacheable(object{"contents": []any{content}})
}

func (c *call) getPrompt(context.Context) error {
	arguments := jsonvalue.Object(c.params["arguments"])
	for name, value := range arguments {
		if value != nil && value != text(value) {
			return invalid("the argument %.100q must be a string", name)
		}
	}
	messages, err := c.GetPrompt(text(c.params["name"]), arguments)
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
		prompt, err := c.Prompt(text(ref["name"]))
		if err != nil {
			return invalid("%v", err)
		}
		typed := strings.ToLower(text(asked["value"]))
		for _, argument := range prompt.Arguments {
			for _, value := range argument.Values {
				if argument.Name == asked["name"] && strings.HasPrefix(strings.ToLower(value), typed) {
					values = append(values, value)
				}
			}
		}
	}
	shown := values[:min(len(values), maxCompletions)]
	return c.answer(object{"completion": object{"values": shown, "total": len(values), "hasMore": len(shown) < len(values)}})
}
