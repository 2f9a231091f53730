package rest

import (
	"encoding/json"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

type resourceInfo struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Module      string `json:"module,omitempty"`
}

func describeResource(resource *core.Resource) resourceInfo {
	return resourceInfo{resource.URI, resource.Name, resource.Description, resource.Module}
}

type resourceList []byte

func (c call) listResources() error {
	return c.send(core.Derive(c.view, func(view *core.View) resourceList { return list("resources", view.Resources, describeResource) }))
}

// readResource answers with JSON content as it is, and wraps any other in JSON, as the standard asks.
func (c call) readResource() error {
	content, err := lookUp(c, c.view.ReadResource)
	switch {
	case err != nil:
		return err
	case strings.Contains(content.MimeType, "json") && json.Valid([]byte(content.Text)):
		return c.send([]byte(content.Text))
	}
	return c.answer(content.JSON())
}
