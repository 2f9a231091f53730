package core

import (
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// View is what a catalog offers with some modules switched off. It never
// changes, and sessions with the same switches share one, so whatever is
// derived from it can be kept.
type View struct {
	*Catalog
	Tools     []*Tool
	Resources []*Resource
	Templates []*Resource
	Prompts   []*config.Prompt

	// Disabled has the names of the modules that are switched off.
	Disabled map[string]bool
	derived  sync.Map
}

// maxViews bounds the combinations of switches that a catalog remembers.
const maxViews = 64

// view returns the catalog as seen with the given switches over the configured ones.
func (c *Catalog) view(switched map[string]bool) *View {
	disabled := map[string]bool{}
	key := make([]byte, len(c.Modules))
	for i, module := range c.Modules {
		enabled, found := switched[module.Name]
		if !found {
			enabled = module.Enabled == nil || *module.Enabled
		}
		if !enabled {
			disabled[module.Name], key[i] = true, 1
		}
	}
	c.viewsMu.Lock()
	defer c.viewsMu.Unlock()
	if view := c.views[string(key)]; view != nil {
		return view
	}
	view := &View{
		Catalog: c, Disabled: disabled,
		Tools:     without(c.tools.items, func(t *Tool) bool { return disabled[t.Module] }),
		Resources: without(c.resources.items, func(r *Resource) bool { return disabled[r.Module] || r.template != nil }),
		Templates: without(c.resources.items, func(r *Resource) bool { return disabled[r.Module] || r.template == nil }),
		Prompts:   without(c.prompts.items, func(p *config.Prompt) bool { return disabled[p.Module] }),
	}
	if len(c.views) == maxViews {
		clear(c.views)
	}
	c.views[string(key)] = view
	return view
}

func without[T any](items []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), unwanted)
}

// Derive returns build(v), and keeps it under key.
func (v *View) Derive[T any](key any, build func(*View) T) T {
	kept, found := v.derived.Load(key)
	if !found {
		kept, _ = v.derived.LoadOrStore(key, build(v))
	}
	return kept.(T)
}

// offered refuses an item whose module is switched off.
func (v *View) offered(what, id, module string) error {
	if v.Disabled[module] {
		return Errorf(http.StatusNotFound, what+"_not_found", "the %s %.200q belongs to the module %q, which is disabled", what, id, module)
	}
	return nil
}
