package jsonrpc

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

const (
	pageSize     = 1000
	cursorPrefix = "page-"
)

// offer is a view as this protocol lists it. All sessions with one view share it.
type offer struct {
	tools, resources, templates, prompts *listing
	// models holds each model by the name of its tool.
	models map[string]*core.Model
	// mirrored holds the tools that have parameters mirrored in headers.
	mirrored []*mcp.Tool
}

// listing is one list, whose pages are encoded once, when first asked for.
type listing struct {
	member string
	pages  []func() json.RawMessage
}

func offerOf(view *core.View) *offer { return core.Derive(view, newOffer) }

func newOffer(view *core.View) *offer {
	o := &offer{models: map[string]*core.Model{}}
	var tools []*mcp.Tool
	for _, tool := range view.Tools {
		listed := &mcp.Tool{Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.InputSchema}
		if tool.OutputSchema != nil {
			listed.OutputSchema = tool.OutputSchema
		}
		if tools = append(tools, listed); mirrorsHeaders(tool.InputSchema) {
			o.mirrored = append(o.mirrored, listed)
		}
	}
	for _, model := range view.Models {
		tool := modelTool(model)
		for base, n := tool.Name, 2; o.has(view, tool.Name); n++ {
			tool.Name = base + "-" + strconv.Itoa(n)
		}
		o.models[tool.Name], tools = model, append(tools, tool)
	}
	o.tools = newListing("tools", tools, func(tool *mcp.Tool) *mcp.Tool { return tool })
	o.resources = newListing("resources", view.Resources, func(r *core.Resource) mcp.Resource {
		return mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MimeType}
	})
	o.templates = newListing("resourceTemplates", view.Templates, func(r *core.Resource) mcp.ResourceTemplate {
		return mcp.ResourceTemplate{URITemplate: r.URITemplate, Name: r.Name, Description: r.Description, MIMEType: r.MimeType}
	})
	o.prompts = newListing("prompts", view.Prompts, func(p *core.Prompt) mcp.Prompt {
		listed := mcp.Prompt{Name: p.Name, Description: p.Description}
		for _, a := range p.Arguments {
			listed.Arguments = append(listed.Arguments, &mcp.PromptArgument{Name: a.Name, Description: a.Description, Required: a.Required})
		}
		return listed
	})
	return o
}

// has counts the tools of disabled modules too, so that no switch renames a model's tool.
func (o *offer) has(view *core.View, name string) bool {
	tool, _ := view.Tool(name)
	return tool != nil || o.models[name] != nil
}

func mirrorsHeaders(schema map[string]any) bool {
	properties, _ := schema["properties"].(map[string]any)
	for _, property := range properties {
		if property, ok := property.(map[string]any); ok && (property["x-mcp-header"] != nil || mirrorsHeaders(property)) {
			return true
		}
	}
	return false
}

func newListing[Item, Listed any](member string, items []Item, describe func(Item) Listed) *listing {
	l := &listing{member: member}
	for start := 0; start == 0 || start < len(items); start += pageSize {
		l.pages = append(l.pages, sync.OnceValue(func() json.RawMessage {
			page := make([]Listed, min(pageSize, len(items)-start))
			for i := range page {
				page[i] = describe(items[start+i])
			}
			return encode(page)
		}))
	}
	return l
}

func (l *listing) equal(other *listing) bool {
	return slices.EqualFunc(l.pages, other.pages, func(a, b func() json.RawMessage) bool { return slices.Equal(a(), b()) })
}

type listResult struct {
	result
	Tools      json.RawMessage `json:"tools,omitempty"`
	Resources  json.RawMessage `json:"resources,omitempty"`
	Templates  json.RawMessage `json:"resourceTemplates,omitempty"`
	Prompts    json.RawMessage `json:"prompts,omitempty"`
	NextCursor string          `json:"nextCursor,omitempty"`
}

func (c *call) list(l *listing, cursor string) (mcp.Result, error) {
	page := 0
	if cursor != "" {
		digits, ours := strings.CutPrefix(cursor, cursorPrefix)
		if page, _ = strconv.Atoi(digits); !ours || page < 1 || page >= len(l.pages) {
			return nil, failure(wire.InvalidParams, "%.100q is not a cursor of this list", cursor)
		}
	}
	answer := &listResult{result: c.cacheable()}
	members := map[string]*json.RawMessage{"tools": &answer.Tools, "resources": &answer.Resources, "resourceTemplates": &answer.Templates, "prompts": &answer.Prompts}
	*members[l.member] = c.slot.leave(l.pages[page]())
	if page+1 < len(l.pages) {
		answer.NextCursor = cursorPrefix + strconv.Itoa(page+1)
	}
	return answer, nil
}
