package rest

import (
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

func (c call) inferWithActive() error {
	model, err := c.Session.ActiveModel()
	if err != nil {
		return err
	}
	return c.infer(model)
}

func (c call) inferWithNamed() error {
	model, err := lookUp(c, c.view.Model)
	if err != nil {
		return err
	}
	return c.infer(model)
}

func (c call) infer(model *core.Model) error {
	switch upload := wire.IsUpload(c.r); {
	case upload && model.Kind == schemas.Speech:
		return c.transcribe(model)
	case upload:
		return c.wrongKind(http.StatusUnsupportedMediaType, model, "JSON with a prompt, not a multipart form", schemas.Speech)
	case model.Kind == schemas.Speech:
		return c.wrongKind(http.StatusUnsupportedMediaType, model, `a multipart form with the audio in its field "file", not JSON or bare audio`, schemas.Text)
	}
	in, err := c.readInput(c.route.Requests[model.Kind])
	if err != nil {
		return err
	}
	if model.Kind == schemas.Image {
		return c.paint(model, in)
	}
	return c.complete(model, in)
}

// wrongKind refuses input that was meant for another kind of model, and points to one.
func (c call) wrongKind(status int, model *core.Model, takes string, meant schemas.Kind) error {
	hint := ""
	for _, other := range c.view.Models {
		if other.Kind == meant {
			hint = "; for " + capability(other) + ", POST /model/" + other.ID + "/infer"
			break
		}
	}
	return core.Errorf(status, "wrong_model_kind", "%s does %s and takes %s%s", model.ID, capability(model), takes, hint)
}

// startAnswer begins the object that every kind of inference answers with.
func startAnswer(buffer *wire.Buffer, model *core.Model) *wire.Buffer {
	return buffer.Raw(`{"modelId":`).Quoted(model.ID).Raw(`,"response":`)
}
