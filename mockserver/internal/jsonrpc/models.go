package jsonrpc

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/schemas"
)

// maxModelName leaves room, within the 128 characters of a tool's name, for a number that tells two apart.
const maxModelName = 120

// modelTool describes the tool that runs a model.
func modelTool(model *core.Model) listed {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, model.ID)
	return listed{
		Name: name[:min(len(name), maxModelName)], Title: model.Name,
		Description: cmp.Or(model.Description, fmt.Sprintf("The %s model %s", model.Kind, model.ID)),
		InputSchema: modelInputs()[model.Kind], Annotations: object{"readOnlyHint": true, "idempotentHint": false, "openWorldHint": false},
	}
}

func requestSchema(kind schemas.Kind) *schemas.Schema {
	return schemas.Named(string(kind) + "-request")
}

// modelInputs are the REST protocol's requests, less what only that transport has a use for.
var modelInputs = sync.OnceValue(func() map[schemas.Kind]map[string]any {
	inputs := map[schemas.Kind]map[string]any{}
	for _, kind := range schemas.Kinds() {
		var request struct {
			Required   []string
			Properties map[string]any
		}
		_ = json.Unmarshal(requestSchema(kind).JSON(), &request) // The schema is our own.
		for _, name := range []string{"stream", "model", "response_format"} {
			delete(request.Properties, name)
		}
		if kind == schemas.Speech {
			request.Properties["file"] = map[string]any{"type": "string", "contentEncoding": "base64", "description": "The audio to transcribe, in base64."}
			request.Properties["filename"] = map[string]any{"type": "string", "description": "The audio's name, which scripted answers match."}
		}
		inputs[kind] = map[string]any{"type": "object", "required": request.Required, "properties": request.Properties}
	}
	return inputs
})

// infer gives what the same request gets over REST.
func (c *call) infer(ctx context.Context, input core.Input) error {
	if violations := validator.Check(requestSchema(c.model.Kind), map[string]any(input)); len(violations) > 0 {
		return errors.New(violations[0].String())
	}
	switch c.model.Kind {
	case schemas.Image:
		return c.paint(ctx, input)
	case schemas.Speech:
		return c.transcribe(input)
	}
	return c.write(ctx, input)
}

// write types the answer out as progress, if the client wants any.
func (c *call) write(ctx context.Context, input core.Input) error {
	completion, err := c.Session.Text(c.model, input.TextRequest(c.seed))
	if err != nil {
		return err
	}
	if c.meta["progressToken"] != nil {
		done, wait := 0, c.pace.FirstToken()
		for token := range backend.Tokens(completion.Text) {
			if err := cmp.Or(core.Sleep(ctx, wait), ctx.Err()); err != nil {
				return err
			}
			done, wait = done+1, c.pace.NextToken()
			c.reportProgress(done, completion.CompletionTokens, token)
		}
	}
	return c.answer(object{"content": []config.Block{textBlock(completion.Text)}})
}

func (c *call) paint(ctx context.Context, input core.Input) error {
	request, samples := input.ImageRequest(c.seed)
	return c.Session.Images(ctx, c.model, request, samples, func(pictures []backend.Picture) error {
		return c.answer(object{"content": core.Each(pictures, func(picture backend.Picture) config.Block {
			return config.Block{"type": "image", "mimeType": "image/png", "data": picture.PNG}
		})})
	})
}

func (c *call) transcribe(input core.Input) error {
	audio, err := backend.Listen(base64.NewDecoder(base64.StdEncoding, strings.NewReader(input.Text("file"))))
	if err != nil {
		return fmt.Errorf("/file: %w", err)
	}
	transcript, err := c.Session.Transcribe(c.model, input.SpeechRequest(c.seed, audio), input.Text("filename"))
	if err != nil {
		return err
	}
	return c.answer(object{"content": []config.Block{textBlock(transcript.Text)}})
}
