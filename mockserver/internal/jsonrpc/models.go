package jsonrpc

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/schemas"
)

// maxModelName leaves room, within the 128 characters of a tool's name, for a number that tells two apart.
const maxModelName = 120

var notInNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\w.-]`) })

// modelTool describes the tool that runs a model.
func modelTool(model *config.Model) listed {
	name := notInNames().ReplaceAllString(model.ID, "_")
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
		request := schemadoc.Decode(requestSchema(kind).JSON())
		properties := jsonvalue.Object(request["properties"])
		for _, name := range []string{"stream", "model", "response_format"} {
			delete(properties, name)
		}
		if kind == schemas.Speech {
			properties["file"] = map[string]any{"type": "string", "contentEncoding": "base64", "description": "The audio to transcribe, in base64."}
			properties["filename"] = map[string]any{"type": "string", "description": "The audio's name, which scripted answers match."}
		}
		inputs[kind] = map[string]any{"type": "object", "required": request["required"], "properties": properties}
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
		return c.Paint(ctx, c.model, input, c.sendPictures)
	case schemas.Speech:
		return c.transcribe(input)
	}
	return c.write(ctx, input)
}

// write types the answer out as progress, if the client wants any.
func (c *call) write(ctx context.Context, input core.Input) error {
	completion, err := c.Complete(c.model, input)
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
	return c.answer(object{"content": []config.Block{core.TextBlock(completion.Text)}})
}

func (c *call) sendPictures(pictures []backend.Picture) {
	_ = c.answer(object{"content": lists.Map(pictures, func(picture backend.Picture) config.Block {
		return config.Block{"type": "image", "mimeType": "image/png", "data": picture.PNG}
	})})
}

func (c *call) transcribe(input core.Input) error {
	audio, err := backend.Listen(base64.NewDecoder(base64.StdEncoding, strings.NewReader(input.Text("file"))))
	if err != nil {
		return fmt.Errorf("/file: %w", err)
	}
	transcript, err := c.Transcribe(c.model, input, audio, input.Text("filename"))
	if err != nil {
		return err
	}
	return c.answer(object{"content": []config.Block{core.TextBlock(transcript.Text)}})
}
