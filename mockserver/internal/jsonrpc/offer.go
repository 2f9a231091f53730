package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

const (
	pageSize     = 1000
	cursorPrefix = "page-"
)

// offer is a view as this protocol lists it. All sessions with one view share it.
type offer struct {
	// lists holds each list by its member in a result.
	lists map[string]pages
	// models holds each model by the name of its tool.
	models map[string]*config.Model
}

// pages are those of one list, each encoded once, when first asked for.
type pages []func() json.RawMessage

// listed is an item of any list.
type listed struct {
	Name         string   `json:"name"`
	Title        string   `json:"title,omitempty"`
	Description  string   `json:"description,omitempty"`
	InputSchema  object   `json:"inputSchema,omitzero"`
	OutputSchema object   `json:"outputSchema,omitzero"`
	Annotations  object   `json:"annotations,omitzero"`
	URI          string   `json:"uri,omitempty"`
	URITemplate  string   `json:"uriTemplate,omitempty"`
	MimeType     string   `json:"mimeType,omitempty"`
	Arguments    []listed `json:"arguments,omitempty"`
	Required     bool     `json:"required,omitempty"`
}

func offerOf(view *core.View) *offer { return view.Derive("offer", newOffer) }

func newOffer(view *core.View) *offer {
	o := &offer{models: map[string]*config.Model{}}
	tools := lists.Map(view.Tools, func(t *core.Tool) listed {
		return listed{Name: t.Name, Title: t.Title, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema}
	})
	// The tools of disabled modules count too, so that no switch renames a model's tool.
	taken := func(name string) bool {
		tool, _ := view.Tool(name)
		return tool != nil || o.models[name] != nil
	}
	for _, model := range view.Models {
		tool := modelTool(model)
		for base, n := tool.Name, 2; taken(tool.Name); n++ {
			tool.Name = base + "-" + strconv.Itoa(n)
		}
		o.models[tool.Name], tools = model, append(tools, tool)
	}
	resource := func(r *core.Resource) listed {
		return listed{URI: r.URI, URITemplate: r.URITemplate, Name: r.Name, Description: r.Description, MimeType: r.MimeType}
	}
	argument := func(a config.Argument) listed {
		return listed{Name: a.Name, Description: a.Description, Required: a.Required}
	}
	o.lists = map[string]pages{
		"tools":             paginate(tools, func(tool listed) listed { return tool }),
		"resources":         paginate(view.Resources, resource),
		"resourceTemplates": paginate(view.Templates, resource),
		"prompts": paginate(view.Prompts, func(p *config.Prompt) listed {
			return listed{Name: p.Name, Description: p.Description, Arguments: lists.Map(p.Arguments, argument)}
		}),
	}
	return o
}

func paginate[T any](items []T, describe func(T) listed) (all pages) {
	for start := 0; start == 0 || start < len(items); start += pageSize {
		page := items[start:min(start+pageSize, len(items))]
		all = append(all, sync.OnceValue(func() json.RawMessage { return encode(lists.Map(page, describe)) }))
	}
	return all
}

func (p pages) equal(other pages) bool {
	return slices.EqualFunc(p, other, func(a, b func() json.RawMessage) bool { return bytes.Equal(a(), b()) })
}

func list(member string) func(*call, context.Context) error {
	return func(c *call, _ context.Context) error {
		all, page := offerOf(c.View).lists[member], 0
		if cursor := c.params["cursor"]; cursor != nil && cursor != "" {
			digits, ours := strings.CutPrefix(text(cursor), cursorPrefix)
			if page, _ = strconv.Atoi(digits); !ours || page < 1 || page >= len(all) {
				return invalid("%.100s is not a cursor of this list", encode(cursor))
			}
		}
		result := object{member: all[page]()}
		if page+1 < len(all) {
			result["nextCursor"] = cursorPrefix + strconv.Itoa(page+1)
		}
		return c.answerCacheable(result)
	}
}
