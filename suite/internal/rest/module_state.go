package rest

import (
	"fmt"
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
	// outstanding holds the modules with a switch away that was neither answered nor seen to land.
	outstanding map[string]bool
}

// note takes account of what a call may have done to a module.
func (m *moduleStates) note(c *call) {
	was, switched := m.original[c.id]
	if !switched || !c.request.Lasting || !strings.HasPrefix(c.endpoint.ID, "modules.") || !c.Sent() || c.Status()/100 == 4 {
		return
	}
	m.touched, m.dirty[c.id] = true, true
	if c.outstanding() && (c.endpoint.ID == "modules.enable") != was.on {
		m.outstanding[c.id] = true
	}
}

// originalState finds out whether a module is on: from the list, its details or the user. Its being
// served proves nothing, since the standard never says that a disabled module goes away.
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
	return moduleState{}
}

func toSwitch(id string, on bool, p *engine.Probe, step string) *call {
	if on {
		return to("modules.enable", id, p, step)
	}
	return to("modules.disable", id, p, step)
}

// restoreModules puts every module back, or reports what is left and returns false.
func (d *driver) restoreModules() bool {
	if !d.module.touched {
		return true
	}
	const attempts = 3
	changed, now := d.changedModules(1)
	for attempt := 1; attempt <= attempts && len(changed) > 0; attempt++ {
		for _, it := range changed {
			// For a status that we do not understand, both switches are tried.
			was := d.wasState(it)
			c := toSwitch(it.id, was.on || !was.understood && attempt != 2, probeRestore, fmt.Sprint("attempt ", attempt))
			if attempt == attempts {
				c.withJSON(object{})
			}
			d.module.dirty[it.id] = !d.done(d.send(c)) && !c.saysAlready()
		}
		changed, now = d.changedModules(attempt + 1)
	}
	restored := true
	for _, it := range d.modules.items {
		var is string
		switch stillChanged := slices.Contains(changed, it); {
		case stillChanged && now[it.id].shown():
			is = "is " + now[it.id].String()
		case stillChanged:
			is = "was switched and could not be read since"
		case d.module.outstanding[it.id]:
			is = "may yet be switched by a request that got no answer"
		default:
			continue
		}
		was := d.wasState(it)
		d.LeftChanged(fmt.Sprintf("The module %s %s; it was %s.", engine.Show(it.id), is, was),
			d.undo(toSwitch(it.id, was.on || !was.understood, probeRestore, "")))
		restored = false
	}
	return restored
}

// changedModules compares the whole list with the first, because switching one module may switch
// those that depend on it. At the first reading a list may be stale, so what we switched counts too.
func (d *driver) changedModules(reading int) (changed []*item, now map[string]moduleState) {
	listed := newListing(d.send(to("modules.list", "", probeRestore, fmt.Sprint("reading ", reading))), "modules", "id", "name")
	now = make(map[string]moduleState, len(listed.items))
	for _, it := range listed.items {
		now[it.id] = it.state
	}
	for _, it := range d.modules.items {
		readable := it.state.shown() && now[it.id].shown()
		differs := readable && !now[it.id].same(it.state)
		if differs && reading == 1 {
			delete(d.module.outstanding, it.id)
		}
		if (differs || d.module.dirty[it.id] && (reading == 1 || !readable)) && len(changed) < d.Plan.MaxItems {
			changed = append(changed, it)
		}
	}
	return changed, now
}

func (d *driver) wasState(it *item) moduleState {
	if state, switched := d.module.original[it.id]; switched {
		return state
	}
	return it.state
}
