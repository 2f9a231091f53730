package core

import (
	"cmp"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

func (b *builder) buildPrompt(prompt config.Prompt, at string) *config.Prompt {
	prompt.Description = cmp.Or(prompt.Description, "The "+prompt.Name+" prompt")
	b.refer(b.modules, prompt.Module, at+"/module")
	return &prompt
}

// Prompt finds a prompt, and refuses it if it is not on offer.
func (v *View) Prompt(name string) (*config.Prompt, error) {
	prompt, err := v.prompts.find(name)
	if err != nil {
		return nil, err
	}
	return prompt, v.offered("prompt", name, prompt.Module)
}

// GetPrompt returns a prompt's messages, each as Content with every {{argument}} filled in.
func (v *View) GetPrompt(name string, given Input) ([]config.Message, error) {
	prompt, err := v.Prompt(name)
	if err != nil {
		return nil, err
	}
	var pairs []string
	for _, argument := range prompt.Arguments {
		if _, found := given[argument.Name]; argument.Required && !found {
			return nil, Invalid("the prompt %q needs the argument %q", name, argument.Name)
		}
		pairs = append(pairs, "{{"+argument.Name+"}}", given.Text(argument.Name))
	}
	return lists.Map(prompt.Messages, func(message config.Message) config.Message {
		if message.Content == nil {
			message.Content = TextBlock(message.Text)
		}
		return config.Message{Role: cmp.Or(message.Role, "user"), Content: fill(message.Content, strings.NewReplacer(pairs...)).(config.Block)}
	}), nil
}

// TextBlock is text as content.
func TextBlock(text string) config.Block { return config.Block{"type": "text", "text": text} }

func fill(value any, placeholders *strings.Replacer) any {
	if text, ok := value.(string); ok {
		return placeholders.Replace(text)
	}
	return jsonvalue.MapChildren(value, func(child any) any { return fill(child, placeholders) })
}
