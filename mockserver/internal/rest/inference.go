package rest

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

func (c call) inferWithActive() error {
	if c.Active == nil {
		return core.Errorf(http.StatusConflict, "no_active_model", "no model is active: POST /model/{modelId}/activate first, or POST /model/{modelId}/infer")
	}
	return c.infer(c.Active)
}

func (c call) infer(model *config.Model) error {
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
func (c call) wrongKind(status int, model *config.Model, takes string, meant schemas.Kind) error {
	hint := ""
	if i := slices.IndexFunc(c.Models, func(other *config.Model) bool { return other.Kind == meant }); i >= 0 {
		hint = "; for " + capabilities[meant] + ", POST /model/" + c.Models[i].ID + "/infer"
	}
	return core.Errorf(status, "wrong_model_kind", "%s does %s and takes %s%s", model.ID, capabilities[model.Kind], takes, hint)
}
