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

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/schemas"
)

// maxModelName leaves room, within the 128 characters of a tool's name, for a number that tells two apart.
const maxModelName = 120

// modelTool describes the tool that runs a model.
func modelTool(model *core.Model) *mcp.Tool {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, model.ID)
	return &mcp.Tool{
		Name: name[:min(len(name), maxModelName)], Title: model.Name,
		Description: cmp.Or(model.Description, fmt.Sprintf("The %s model %s", model.Kind, model.ID)),
		InputSchema: modelInputs()[model.Kind], Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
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

// modelInput is a valid input of any kind of model.
type modelInput map[string]any

func (in modelInput) text(name string) string {
	text, _ := in[name].(string)
	return text
}

func (in modelInput) number(name string, absent float64) float64 {
	if given, ok := in[name].(json.Number); ok {
		number, _ := given.Float64() // One that is out of range becomes an infinity.
		return number
	}
	return absent
}

func (in modelInput) count(name string, absent int) int {
	return int(min(in.number(name, float64(absent)), 1<<30))
}

// infer gives what the same request gets over REST.
func (c *call) infer(ctx context.Context, model *core.Model, input modelInput, progress *progress) (outcome core.ToolResult, err error) {
	if violations := requestSchema(model.Kind).Validate(map[string]any(input), schemas.Must); len(violations) > 0 {
		return outcome, errors.New(violations[0].String())
	}
	seed := c.session.Seed()
	pace := c.session.Pace(model, config.Timing{}, seed)
	if err := core.Sleep(ctx, pace.Latency()); err != nil {
		return outcome, err
	}
	switch model.Kind {
	case schemas.Image:
		outcome.Content, err = c.paint(ctx, model, input, seed)
	case schemas.Speech:
		outcome.Content, err = c.transcribe(model, input, seed)
	default:
		outcome.Content, err = c.write(ctx, model, input, seed, &pace, progress)
	}
	return outcome, err
}

// write types the answer out as progress, if the client wants any.
func (c *call) write(ctx context.Context, model *core.Model, input modelInput, seed uint64, pace *core.Pace, progress *progress) ([]config.Block, error) {
	completion, err := c.session.Text(model, backend.TextRequest{
		Seed: seed, Prompt: input.text("prompt"), MaxTokens: input.count("max_tokens", 0),
		Temperature: input.number("temperature", backend.DefaultTemperature), TopP: input.number("top_p", backend.DefaultTopP),
	})
	if err == nil && progress.token != nil {
		progress.total = completion.CompletionTokens
		wait := pace.FirstToken()
		for token := range backend.Tokens(completion.Text) {
			if err := cmp.Or(core.Sleep(ctx, wait), ctx.Err()); err != nil {
				return nil, err
			}
			progress.report(ctx, token)
			wait = pace.NextToken()
		}
	}
	return []config.Block{textBlock(completion.Text)}, err
}

func (c *call) paint(ctx context.Context, model *core.Model, input modelInput, seed uint64) (blocks []config.Block, err error) {
	request := backend.ImageRequest{
		Seed: seed, Prompt: input.text("prompt"),
		Width: input.count("width", backend.DefaultImageSide), Height: input.count("height", backend.DefaultImageSide),
		Steps: input.count("steps", backend.DefaultSteps), CFGScale: input.number("cfg_scale", backend.DefaultCFGScale),
	}
	err = c.session.Images(ctx, model, request, input.count("samples", 1), func(pictures []backend.Picture) {
		for _, picture := range pictures {
			blocks = append(blocks, config.Block{"type": "image", "mimeType": "image/png", "data": picture.PNG})
		}
	})
	return blocks, err
}

func (c *call) transcribe(model *core.Model, input modelInput, seed uint64) ([]config.Block, error) {
	audio, err := backend.Listen(base64.NewDecoder(base64.StdEncoding, strings.NewReader(input.text("file"))))
	if err != nil {
		return nil, fmt.Errorf("/file: %w", err)
	}
	transcript, err := c.session.Transcribe(model, backend.SpeechRequest{
		Seed: seed, Language: input.text("language"), Temperature: input.number("temperature", 0), Audio: audio,
	}, input.text("filename"))
	return []config.Block{textBlock(transcript.Text)}, err
}
