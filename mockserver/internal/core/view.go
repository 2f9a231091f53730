package core

import (
	"net/http"
	"sync"
)

// View is what a catalog offers with some modules switched off. It never
// changes, and sessions with the same switches share one, so whatever is
// derived from it can be kept.
type View struct {
	*Catalog
	Tools     []*Tool
	Resources []*Resource
	Templates []*Resource
	Prompts   []*Prompt

	disabled map[string]bool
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
		Catalog: c, disabled: disabled,
		Tools:     keep(c.tools.items, func(t *Tool) bool { return !disabled[t.Module] }),
		Resources: keep(c.resources.items, func(r *Resource) bool { return !disabled[r.Module] && r.template == nil }),
		Templates: keep(c.resources.items, func(r *Resource) bool { return !disabled[r.Module] && r.template != nil }),
		Prompts:   keep(c.prompts.items, func(p *Prompt) bool { return !disabled[p.Module] }),
	}
	if len(c.views) == maxViews {
		clear(c.views)
	}
	c.views[string(key)] = view
	return view
}

func keep[T any](items []*T, wanted func(*T) bool) []*T {
	var kept []*T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Enabled reports whether a module is switched on.
func (v *View) Enabled(module string) bool { return !v.disabled[module] }

// Derive returns build(view), which runs once for each view and type T.
func Derive[T any](view *View, build func(*View) T) T {
	var key *T
	once, found := view.derived.Load(key)
	if !found {
		once, _ = view.derived.LoadOrStore(key, sync.OnceValue(func() T { return build(view) }))
	}
	return once.(func() T)()
}

// offered refuses an item whose module is switched off.
func (v *View) offered(what, id, module string) error {
	if v.disabled[module] {
		return Errorf(http.StatusNotFound, what+"_not_found", "the %s %.200q belongs to the module %q, which is disabled", what, id, module)
	}
	return nil
}

// Each describes each item of a list.
func Each[T, Described any](items []T, describe func(T) Described) []Described {
	described := make([]Described, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}
