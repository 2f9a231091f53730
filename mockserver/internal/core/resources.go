package core

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

const jsonType = "application/json"

// maxTemplatedURI bounds the work of matching a URI against templates.
const maxTemplatedURI = 2048

// Resource is a resource or a template of resources. Its Text is also that of its Data.
type Resource struct {
	config.Resource
	template *uritemplate.Template
}

func (b *builder) buildResource(entry config.Resource, at string) *Resource {
	resource, mimeType := &Resource{Resource: entry}, "text/plain"
	if entry.Data != nil {
		resource.Text, mimeType = string(entry.Data), jsonType
	} else if entry.Blob != "" {
		blob, err := decodeBase64(entry.Blob)
		b.check(at+"/blob", err)
		resource.Blob, mimeType = base64.StdEncoding.EncodeToString(blob), "application/octet-stream"
	}
	if entry.URITemplate != "" {
		var err error
		if resource.template, err = uritemplate.New(entry.URITemplate); err != nil {
			b.mistake(at+"/uriTemplate", "not a URI template: %v", err)
		}
	}
	resource.MimeType = cmp.Or(entry.MimeType, mimeType)
	resource.Name = cmp.Or(entry.Name, entry.URI, entry.URITemplate)
	resource.Description = cmp.Or(entry.Description, resource.Name)
	b.refer(b.modules, entry.Module, at+"/module")
	return resource
}

// decodeBase64 allows white space, which YAML leaves where it folds long lines.
func decodeBase64(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
}

// ReadResource returns the content at uri, or that of the first template to match it, as both protocols send it.
func (v *View) ReadResource(uri string) (map[string]string, error) {
	if resource := v.resources.byKey[uri]; resource != nil && resource.template == nil {
		return resource.content(nil), v.offered("resource", uri, resource.Module)
	}
	for _, resource := range v.Templates {
		literal, _, _ := strings.Cut(resource.URITemplate, "{")
		if len(uri) > maxTemplatedURI || !strings.HasPrefix(uri, literal) {
			continue
		}
		if values := resource.template.Match(uri); values != nil {
			return resource.content(values), nil
		}
	}
	return nil, notFound("resource", uri)
}

func (r *Resource) content(values uritemplate.Values) map[string]string {
	switch {
	case r.Blob != "":
		return map[string]string{"mimeType": r.MimeType, "blob": r.Blob}
	case r.template == nil:
		return map[string]string{"mimeType": r.MimeType, "text": r.Text}
	}
	var pairs []string
	for _, name := range r.template.Varnames() {
		value := strings.Join(values.Get(name).V, ",")
		// In JSON data a placeholder can only stand inside a string.
		if quoted := jsonvalue.Marshal(value); r.Data != nil {
			value = string(quoted[1 : len(quoted)-1])
		}
		pairs = append(pairs, "{{"+name+"}}", value)
	}
	return map[string]string{"mimeType": r.MimeType, "text": strings.NewReplacer(pairs...).Replace(r.Text)}
}
