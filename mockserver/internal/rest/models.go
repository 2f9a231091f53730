package rest

import (
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

type modelInfo struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	Version      string   `json:"version"`
	Description  string   `json:"description,omitempty"`
	Capabilities []string `json:"capabilities"`
}

var capabilities = map[schemas.Kind]string{schemas.Text: "text-generation", schemas.Image: "image-generation", schemas.Speech: "speech-to-text"}

func describeModel(model *config.Model) modelInfo {
	return modelInfo{model.ID, model.Name, model.Version, model.Description, []string{capabilities[model.Kind]}}
}

func (c call) activateModel(model *config.Model) error {
	c.Session.Activate(model.ID)
	return c.answer(wire.Object{"activeModel": model.ID, "status": "activated"})
}

func (c call) deactivateModel() error {
	if _, err := c.readInput(c.route.Request); err != nil {
		return err
	}
	return c.answer(wire.Object{"status": "deactivated", "previousModel": idOf(c.Session.Activate(""))})
}

func (c call) activeModel() error {
	if c.Active == nil {
		return c.answer(wire.Object{"activeModel": nil, "modelInfo": nil})
	}
	return c.answer(wire.Object{"activeModel": c.Active.ID, "modelInfo": struct {
		modelInfo
		Status      string `json:"status"`
		ActivatedAt string `json:"activatedAt"`
	}{describeModel(c.Active), "activated", timestamp(c.ActivatedAt)}})
}
