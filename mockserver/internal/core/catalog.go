// Package core is the reference server without a transport: what it offers,
// the state of each session, and inference with scripted answers.
package core

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// Model is a model that the server lists and serves.
type Model = config.Model

// Module is a group of items that a session can switch off.
type Module = config.Module

// Catalog is everything that one configuration offers. It never changes.
type Catalog struct {
	Name, Version string
	Models        []*Model
	Modules       []*Module

	seed        uint64
	timing      config.Timing
	firstActive *Model
	script      *Script

	models    shelf[Model]
	modules   shelf[Module]
	tools     shelf[Tool]
	resources shelf[Resource]
	prompts   shelf[Prompt]
	endpoints map[string]moduleEndpoint

	viewsMu sync.Mutex
	views   map[string]*View
}

// FileReader reads a file that a configuration names.
type FileReader func(name string) ([]byte, error)

// NewCatalog lays a configuration over the built-in items. Its error is a *config.Mistake.
func NewCatalog(file *config.File, read FileReader) (*Catalog, error) {
	c := &Catalog{
		Name: cmp.Or(file.Name, "mcpconform mock"), Version: cmp.Or(file.Version, "1.0.0"),
		seed: file.Seed, timing: file.Timing, views: map[string]*View{},
		models:    shelf[Model]{section: "models", key: func(m *Model) string { return m.ID }},
		modules:   shelf[Module]{section: "modules", key: func(m *Module) string { return m.Name }},
		tools:     shelf[Tool]{section: "tools", key: func(t *Tool) string { return t.Name }},
		resources: shelf[Resource]{section: "resources", key: func(r *Resource) string { return r.URI + r.URITemplate }},
		prompts:   shelf[Prompt]{section: "prompts", key: func(p *Prompt) string { return p.Name }},
	}
	if file.Builtins == nil || *file.Builtins {
		c.models.put(builtinModels()...)
		c.modules.put(builtinModules()...)
		c.tools.put(builtinTools()...)
		c.resources.put(builtinResources()...)
		c.prompts.put(builtinPrompts()...)
	}
	err := cmp.Or(
		stock(&c.models, file.Models, buildModel),
		stock(&c.modules, file.Modules, buildModule),
		stock(&c.tools, file.Tools, c.buildTool),
		stock(&c.resources, file.Resources, c.buildResource),
		stock(&c.prompts, file.Prompts, c.buildPrompt),
	)
	if err != nil {
		return nil, err
	}
	c.Models, c.Modules = c.models.items, c.modules.items
	if err := cmp.Or(c.routeEndpoints(file.Modules), c.chooseFirstActive(file.ActiveModel)); err != nil {
		return nil, err
	}
	c.script, err = c.NewScript(file.Answers, read)
	return c, err
}

// Model finds a model by id.
func (c *Catalog) Model(id string) (*Model, error) { return c.models.find("model", id) }

// Module finds a module by name.
func (c *Catalog) Module(name string) (*Module, error) { return c.modules.find("module", name) }

func buildModel(model Model, at string) (*Model, error) {
	if slices.Contains([]string{"active", "infer", "deactivate"}, model.ID) {
		return nil, config.Mistakef(at+"/id", "%q cannot be a model's id: /model/%s is an endpoint of the standard", model.ID, model.ID)
	}
	model.Kind, model.Name, model.Version = cmp.Or(model.Kind, schemas.Text), cmp.Or(model.Name, model.ID), cmp.Or(model.Version, "1.0")
	return &model, nil
}

func (c *Catalog) chooseFirstActive(id config.Optional[string]) error {
	switch {
	case !id.Given && len(c.Models) > 0:
		c.firstActive = c.Models[0]
	case id.Value != "":
		model, err := c.Model(id.Value)
		if err != nil {
			return config.Mistakef("/activeModel", "%v", err)
		}
		c.firstActive = model
	}
	return nil
}

// shelf holds the items of one section, in order and by key.
type shelf[T any] struct {
	section string
	key     func(*T) string
	items   []*T
	index   map[string]int
}

// put adds items. One with a key that is already there takes the old one's place.
func (s *shelf[T]) put(items ...*T) {
	if s.index == nil {
		s.index = map[string]int{}
	}
	for _, item := range items {
		if i, found := s.index[s.key(item)]; found {
			s.items[i] = item
			continue
		}
		s.index[s.key(item)] = len(s.items)
		s.items = append(s.items, item)
	}
}

func (s *shelf[T]) get(key string) *T {
	if i, found := s.index[key]; found {
		return s.items[i]
	}
	return nil
}

func (s *shelf[T]) find(what, key string) (*T, error) {
	if item := s.get(key); item != nil {
		return item, nil
	}
	return nil, notFound(what, key)
}

// stock builds the configured entries of a section and shelves them.
func stock[Entry, T any](s *shelf[T], entries []Entry, build func(entry Entry, pointer string) (*T, error)) error {
	seen := make(map[string]bool, len(entries))
	for i, entry := range entries {
		at := fmt.Sprintf("/%s/%d", s.section, i)
		item, err := build(entry, at)
		if err != nil {
			return err
		}
		if seen[s.key(item)] {
			return config.Mistakef(at, "%q is defined twice", s.key(item))
		}
		seen[s.key(item)] = true
		s.put(item)
	}
	return nil
}
