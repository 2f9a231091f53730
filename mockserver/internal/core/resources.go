package core

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

const jsonType = "application/json"

// maxTemplatedURI bounds the work of matching a URI against templates.
const maxTemplatedURI = 2048

// Resource is a resource or a template of resources.
type Resource struct {
	config.Resource
	content  Content
	template *uritemplate.Template
}

// Content is what a resource holds: Blob when that is not nil, else Text.
type Content struct {
	MimeType string
	Text     string
	Blob     []byte
}

// JSON gives the content as both protocols send it: with text or blob, even when that is empty.
func (c Content) JSON() map[string]any {
	if c.Blob != nil {
		return map[string]any{"mimeType": c.MimeType, "blob": c.Blob}
	}
	return map[string]any{"mimeType": c.MimeType, "text": c.Text}
}

func (c *Catalog) buildResource(entry config.Resource, at string) (*Resource, error) {
	resource := &Resource{Resource: entry}
	content, mimeType := Content{Text: entry.Text}, "text/plain"
	var err error
	switch {
	case entry.Data != nil:
		content.Text, mimeType = string(entry.Data), jsonType
	case entry.Blob != "":
		mimeType = "application/octet-stream"
		if content.Blob, err = decodeBase64(entry.Blob); err != nil {
			return nil, config.Mistakef(at+"/blob", "%v", err)
		}
	}
	if entry.URITemplate != "" {
		if resource.template, err = uritemplate.New(entry.URITemplate); err != nil {
			return nil, config.Mistakef(at+"/uriTemplate", "not a URI template: %v", err)
		}
	}
	content.MimeType = cmp.Or(entry.MimeType, mimeType)
	resource.content, resource.MimeType = content, content.MimeType
	resource.Name = cmp.Or(entry.Name, entry.URI, entry.URITemplate)
	resource.Description = cmp.Or(entry.Description, resource.Name)
	return resource, c.checkOwner(entry.Module, at)
}

// decodeBase64 allows white space, which YAML leaves where it folds long lines.
func decodeBase64(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
}

// ReadResource returns the resource at uri, or that of the first template to match it.
func (v *View) ReadResource(uri string) (Content, error) {
	if resource := v.resources.get(uri); resource != nil && resource.template == nil {
		return resource.content, v.offered("resource", uri, resource.Module)
	}
	for _, resource := range v.Templates {
		literal, _, _ := strings.Cut(resource.URITemplate, "{")
		if len(uri) > maxTemplatedURI || !strings.HasPrefix(uri, literal) {
			continue
		}
		if values := resource.template.Match(uri); values != nil {
			return resource.expand(values), nil
		}
	}
	return Content{}, notFound("resource", uri)
}

func (r *Resource) expand(values uritemplate.Values) Content {
	arguments := map[string]string{}
	for _, name := range r.template.Varnames() {
		arguments[name] = strings.Join(values.Get(name).V, ",")
		if r.Data != nil {
			// In JSON data a placeholder can only stand inside a string.
			quoted, _ := json.Marshal(arguments[name])
			arguments[name] = string(quoted[1 : len(quoted)-1])
		}
	}
	content := r.content
	content.Text = placeholders(arguments).Replace(content.Text)
	return content
}
