// Package core is the reference server without a transport: what it offers,
// the state of each session, and inference with scripted answers.
package core

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// Catalog is everything that one configuration offers. It never changes.
type Catalog struct {
	Name, Version string
	Models        []*config.Model
	Modules       []*config.Module

	seed        uint64
	timing      config.Timing
	firstActive *config.Model
	script      *Script

	models    shelf[config.Model]
	modules   shelf[config.Module]
	tools     shelf[Tool]
	resources shelf[Resource]
	prompts   shelf[config.Prompt]
	endpoints map[string]moduleEndpoint

	viewsMu sync.Mutex
	views   map[string]*View
}

// FileReader reads a file that a configuration names.
type FileReader func(name string) ([]byte, error)

// builder builds from a configuration, and keeps the first of the mistakes that its schema cannot see.
type builder struct {
	*Catalog
	source   *yamlfile.Source
	read     FileReader
	builtins bool
	err      error
}

// mistake notes what is wrong with the value at a JSON Pointer.
func (b *builder) mistake(at, format string, args ...any) {
	if b.err == nil {
		b.err = b.source.Errorf(at, format, args...)
	}
}

func (b *builder) check(at string, err error) {
	if err != nil {
		b.mistake(at, "%v", err)
	}
}

// NewCatalog lays a configuration over the built-in items.
func NewCatalog(file config.File, source *yamlfile.Source, read FileReader) (*Catalog, error) {
	b := &builder{source: source, read: read, builtins: file.Builtins == nil || *file.Builtins}
	b.Catalog = &Catalog{
		Name: cmp.Or(file.Name, "mcpconform mock"), Version: cmp.Or(file.Version, "1.0.0"),
		seed: file.Seed, timing: file.Timing, views: map[string]*View{},
	}
	b.models = b.stock("model", builtinModels, file.Models, b.buildModel, func(m *config.Model) string { return m.ID })
	b.modules = b.stock("module", builtinModules, file.Modules, buildModule, func(m *config.Module) string { return m.Name })
	b.tools = b.stock("tool", builtinTools, file.Tools, b.buildTool, func(t *Tool) string { return t.Name })
	b.resources = b.stock("resource", builtinResources, file.Resources, b.buildResource, func(r *Resource) string { return r.URI + r.URITemplate })
	b.prompts = b.stock("prompt", builtinPrompts, file.Prompts, b.buildPrompt, func(p *config.Prompt) string { return p.Name })
	b.Models, b.Modules = b.models.items, b.modules.items
	b.routeEndpoints(file.Modules)
	if b.firstActive = b.refer(b.models, file.ActiveModel.Value, "/activeModel"); !file.ActiveModel.Given {
		b.firstActive = cmp.Or(b.Models...)
	}
	b.script = b.buildScript(file.Answers)
	return b.Catalog, b.err
}

// Model finds a model by id.
func (c *Catalog) Model(id string) (*config.Model, error) { return c.models.find(id) }

// Module finds a module by name.
func (c *Catalog) Module(name string) (*config.Module, error) { return c.modules.find(name) }

func (b *builder) buildModel(model config.Model, at string) *config.Model {
	if slices.Contains([]string{"active", "infer", "deactivate"}, model.ID) {
		b.mistake(at+"/id", "%q cannot be a model's id: /model/%s is an endpoint of the standard", model.ID, model.ID)
	}
	model.Kind, model.Name, model.Version = cmp.Or(model.Kind, schemas.Text), cmp.Or(model.Name, model.ID), cmp.Or(model.Version, "1.0")
	return &model
}

// shelf holds the items of one kind, in order and by key.
type shelf[T any] struct {
	kind  string
	items []*T
	byKey map[string]*T
}

func (s shelf[T]) find(key string) (*T, error) {
	if item := s.byKey[key]; item != nil {
		return item, nil
	}
	return nil, notFound(s.kind, key)
}

// stock builds the configured entries of a kind. One with the key of a built-in item takes its place.
func (b *builder) stock[Entry, T any](kind string, builtins []*T, entries []Entry, build func(Entry, string) *T, key func(*T) string) shelf[T] {
	s := shelf[T]{kind: kind, byKey: map[string]*T{}}
	if b.builtins {
		s.items = slices.Clone(builtins)
	}
	for _, item := range s.items {
		s.byKey[key(item)] = item
	}
	for i, entry := range entries {
		at := fmt.Sprintf("/%ss/%d", kind, i)
		item := build(entry, at)
		if old := s.byKey[key(item)]; old == nil {
			s.items = append(s.items, item)
		} else if place := slices.Index(builtins, old); place >= 0 {
			s.items[place] = item
		} else {
			b.mistake(at, "%q is defined twice", key(item))
		}
		s.byKey[key(item)] = item
	}
	return s
}

// refer returns the item that an entry names, if it names one.
func (b *builder) refer[T any](s shelf[T], key, at string) *T {
	if key != "" && s.byKey[key] == nil {
		b.check(at, notFound(s.kind, key))
	}
	return s.byKey[key]
}
