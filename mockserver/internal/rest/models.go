package rest

import (
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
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

func capability(model *core.Model) string {
	switch model.Kind {
	case schemas.Image:
		return "image-generation"
	case schemas.Speech:
		return "speech-to-text"
	default:
		return "text-generation"
	}
}

func describeModel(model *core.Model) modelInfo {
	return modelInfo{model.ID, model.Name, model.Version, model.Description, []string{capability(model)}}
}

type modelList []byte

func (c call) listModels() error {
	return c.send(core.Derive(c.view, func(view *core.View) modelList { return list("models", view.Models, describeModel) }))
}

func (c call) getModel() error {
	model, err := lookUp(c, c.view.Model)
	if err != nil {
		return c.missing(err)
	}
	return c.answer(describeModel(model))
}

func (c call) activateModel() error {
	model, err := lookUp(c, c.view.Model)
	if err != nil {
		return err
	}
	if _, err := c.readInput(c.route.Request); err != nil {
		return err
	}
	if err := c.Session.Activate(model.ID); err != nil {
		return err
	}
	return c.answer(wire.Object{"activeModel": model.ID, "status": "activated"})
}

func (c call) deactivateModel() error {
	if _, err := c.readInput(c.route.Request); err != nil {
		return err
	}
	return c.answer(wire.Object{"status": "deactivated", "previousModel": idOf(c.Session.Deactivate())})
}

func (c call) activeModel() error {
	model, since := c.Session.Active()
	if model == nil {
		return c.answer(wire.Object{"activeModel": nil, "modelInfo": nil})
	}
	return c.answer(wire.Object{"activeModel": model.ID, "modelInfo": struct {
		modelInfo
		Status      string `json:"status"`
		ActivatedAt string `json:"activatedAt"`
	}{describeModel(model), "activated", timestamp(since)}})
}
