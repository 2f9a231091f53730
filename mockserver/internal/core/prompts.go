package core

import (
	"cmp"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// Prompt is a prompt of the Model Context Protocol.
type Prompt = config.Prompt

// PromptMessage is a message of a prompt with its arguments filled in.
type PromptMessage struct {
	Role    string       `json:"role"`
	Content config.Block `json:"content"`
}

func (c *Catalog) buildPrompt(prompt Prompt, at string) (*Prompt, error) {
	prompt.Description = cmp.Or(prompt.Description, "The "+prompt.Name+" prompt")
	return &prompt, c.checkOwner(prompt.Module, at)
}

// GetPrompt returns a prompt's messages, with each {{argument}} filled in.
func (v *View) GetPrompt(name string, given map[string]string) ([]PromptMessage, error) {
	prompt, err := v.prompts.find("prompt", name)
	if err != nil {
		return nil, err
	}
	if err := v.offered("prompt", name, prompt.Module); err != nil {
		return nil, err
	}
	arguments := map[string]string{}
	for _, argument := range prompt.Arguments {
		value, found := given[argument.Name]
		if argument.Required && !found {
			return nil, Invalid("the prompt %q needs the argument %q", name, argument.Name)
		}
		arguments[argument.Name] = value
	}
	replacer := placeholders(arguments)
	messages := make([]PromptMessage, len(prompt.Messages))
	for i, message := range prompt.Messages {
		block := message.Content
		if block == nil {
			block = config.Block{"type": "text", "text": message.Text}
		}
		messages[i] = PromptMessage{cmp.Or(message.Role, "user"), fillBlock(block, replacer)}
	}
	return messages, nil
}

func placeholders(arguments map[string]string) *strings.Replacer {
	var pairs []string
	for name, value := range arguments {
		pairs = append(pairs, "{{"+name+"}}", value)
	}
	return strings.NewReplacer(pairs...)
}

func fillBlock(block config.Block, replacer *strings.Replacer) config.Block {
	filled := make(config.Block, len(block))
	for name, value := range block {
		switch value := value.(type) {
		case string:
			filled[name] = replacer.Replace(value)
		case config.Block:
			filled[name] = fillBlock(value, replacer)
		default:
			filled[name] = value
		}
	}
	return filled
}
