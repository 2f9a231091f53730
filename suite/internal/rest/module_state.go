package rest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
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
		return Show(s.word)
	case s.on:
		return "enabled"
	}
	return "disabled"
}

// moduleStates is what the run must put back.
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
func (c client) originalState(it *item) moduleState {
	if on, told := c.plan.Modules[it.id]; told && !it.state.understood {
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

func toSwitch(id string, on bool, step string) *call {
	if on {
		return to("modules.enable", id, step)
	}
	return to("modules.disable", id, step)
}

// restoreModules puts every module back, or reports what is left and returns false.
func (c client) restoreModules() bool {
	if !c.module.touched {
		return true
	}
	const attempts = 3
	changed, now := c.changedModules(1)
	for attempt := 1; attempt <= attempts && len(changed) > 0; attempt++ {
		for _, it := range changed {
			// For a status that we do not understand, both switches are tried.
			was := c.wasState(it)
			back := toSwitch(it.id, was.on || !was.understood && attempt != 2, fmt.Sprint("attempt ", attempt))
			if attempt == attempts {
				back.withJSON(object{})
			}
			c.module.dirty[it.id] = !c.done(c.send(back)) && !back.saysAlready()
		}
		changed, now = c.changedModules(attempt + 1)
	}
	restored := true
	for _, it := range c.modules.items {
		var is string
		switch stillChanged := slices.Contains(changed, it); {
		case stillChanged && now[it.id].shown():
			is = "is " + now[it.id].String()
		case stillChanged:
			is = "was switched and could not be read since"
		case c.module.outstanding[it.id]:
			is = "may yet be switched by a request that got no answer"
		default:
			continue
		}
		was := c.wasState(it)
		c.leftChanged(fmt.Sprintf("The module %s %s; it was %s.", Show(it.id), is, was),
			toSwitch(it.id, was.on || !was.understood, ""))
		restored = false
	}
	return restored
}

// changedModules compares the whole list with the first, because switching one module may switch
// those that depend on it. At the first reading a list may be stale, so what we switched counts too.
func (c client) changedModules(reading int) (changed []*item, now map[string]moduleState) {
	listed := newListing(c.send(to("modules.list", "", fmt.Sprint("reading ", reading))), "modules", "id", "name")
	now = make(map[string]moduleState, len(listed.items))
	for _, it := range listed.items {
		now[it.id] = it.state
	}
	for _, it := range c.modules.items {
		readable := it.state.shown() && now[it.id].shown()
		differs := readable && !now[it.id].same(it.state)
		if differs && reading == 1 {
			delete(c.module.outstanding, it.id)
		}
		if (differs || c.module.dirty[it.id] && (reading == 1 || !readable)) && len(changed) < c.plan.MaxItems {
			changed = append(changed, it)
		}
	}
	return changed, now
}

func (c client) wasState(it *item) moduleState {
	if state, switched := c.module.original[it.id]; switched {
		return state
	}
	return it.state
}
