package rest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// moduleState is what an answer shows of a module being on or off.
type moduleState struct {
	// word is the status in lower case. Example values are not enums, so it may be any.
	word string
	// on is what the answer means, when understood.
	on, understood bool
}

// meaning reads the usual words for a module's status.
func meaning(status string) (on, understood bool) {
	status = strings.ToLower(status)
	on = slices.Contains([]string{"enabled", "active", "activated", "on", "running", "started", "loaded"}, status)
	return on, on || slices.Contains([]string{"disabled", "inactive", "deactivated", "off", "stopped", "unloaded"}, status)
}

func stateOf(module any) moduleState {
	state := moduleState{word: strings.ToLower(engine.Text(module, "status"))}
	state.on, state.understood = meaning(state.word)
	for _, flag := range []string{"enabled", "active"} {
		member, _ := engine.Field(module, flag)
		if on, isFlag := member.(bool); isFlag && !state.understood {
			state.on, state.understood = on, true
		}
	}
	return state
}

func (s moduleState) shown() bool { return s.understood || s.word != "" }

func (s moduleState) same(other moduleState) bool {
	if s.understood && other.understood {
		return s.on == other.on
	}
	return s.word == other.word
}

func (s moduleState) String() string {
	switch {
	case !s.understood:
		return engine.Show(s.word)
	case s.on:
		return "enabled"
	}
	return "disabled"
}

// moduleStates is what the driver must put back.
type moduleStates struct {
	touched bool
	// original holds the state of each module that was switched. The rest are as listed.
	original map[string]moduleState
	// dirty holds the modules that may not be in their original state, whatever the list shows.
	dirty map[string]bool
}

// originalState finds out whether a module is on: from the list, its details, the user, or its being served.
func (d *driver) originalState(it *item) moduleState {
	if on, told := d.Plan.Modules[it.id]; told && !it.state.understood {
		return moduleState{on: on, understood: true}
	}
	if it.state.shown() {
		return it.state
	}
	if state := stateOf(it.detail.Value()); state.understood {
		return state
	}
	serving := d.isServing(it)
	return moduleState{on: serving, understood: serving}
}

func (d *driver) isServing(module *item) bool {
	its := func(it *item) bool {
		scheme, _, _ := strings.Cut(it.id, ":")
		return slices.ContainsFunc([]string{it.owner, scheme}, func(name string) bool { return name == module.id })
	}
	if slices.ContainsFunc(d.tools.items, its) || slices.ContainsFunc(d.resources.items, its) {
		return true
	}
	member, _ := module.detail.Field("endpoints")
	endpoints, _ := member.([]any)
	for _, endpoint := range endpoints {
		if path, _ := endpoint.(string); strings.HasPrefix(path, "/") && len(path) <= maxID && slices.Contains(spellings(path), path) && !strings.Contains(path, ":") {
			c := astray(http.MethodGet, path, probeSwitch, "is "+engine.Clip(module.id)+" served")
			d.setAside[d.reach(c).Exchange] = true
			return c.OK()
		}
	}
	return false
}

func toSwitch(id string, on bool, p *engine.Probe, step string) *call {
	if on {
		return to("modules.enable", id, p, step)
	}
	return to("modules.disable", id, p, step)
}

// restoreModules puts every module back, or reports what is left. It compares the
// whole list, because switching one module may switch those that depend on it.
func (d *driver) restoreModules() {
	if !d.module.touched {
		return
	}
	const attempts = 3
	for attempt := 1; ; attempt++ {
		step := fmt.Sprint("attempt ", attempt)
		listed := newListing(d.send(to("modules.list", "", probeRestore, step)), "modules", "id", "name")
		now := make(map[string]moduleState, len(listed.items))
		for _, it := range listed.items {
			now[it.id] = it.state
		}
		changed := slices.DeleteFunc(slices.Clone(d.modules.items), func(it *item) bool {
			if it.state.shown() && now[it.id].shown() && (attempt > 1 || !d.module.dirty[it.id]) {
				return now[it.id].same(it.state)
			}
			return !d.module.dirty[it.id]
		})
		if len(changed) == 0 {
			return
		}
		for _, it := range changed[:min(len(changed), d.Plan.MaxItems)] {
			if attempt > attempts {
				d.reportModule(it, now[it.id])
				continue
			}
			// For a status that we do not understand, both switches are tried.
			was := d.wasState(it)
			c := toSwitch(it.id, was.on || !was.understood && attempt != 2, probeRestore, step)
			if attempt == attempts {
				c.withJSON(object{})
			}
			d.module.dirty[it.id] = !d.send(c).OK() && !c.saysAlready()
		}
		if attempt > attempts {
			return
		}
	}
}

func (d *driver) wasState(it *item) moduleState {
	if state, switched := d.module.original[it.id]; switched {
		return state
	}
	return it.state
}

func (d *driver) reportModule(it *item, now moduleState) {
	was := d.wasState(it)
	is := "is " + now.String()
	if !now.shown() {
		is = "was switched and could not be read since"
	}
	d.LeftChanged(fmt.Sprintf("The module %s %s; it was %s.", engine.Show(it.id), is, was),
		d.undo(toSwitch(it.id, was.on || !was.understood, probeRestore, "")))
}
