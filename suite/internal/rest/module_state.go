package rest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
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

func stateOf(entry any) moduleState {
	state := moduleState{word: strings.ToLower(engine.Text(entry, "status"))}
	state.on, state.understood = meaning(state.word)
	for _, flag := range []string{"enabled", "active"} {
		if on, isFlag := jsonvalue.Object(entry)[flag].(bool); isFlag && !state.understood {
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

// module is a module as a list shows it.
type module struct {
	item
	name  string
	state moduleState
	// was is the state to put back. Once the module is switched, it may come from elsewhere than the list.
	was      moduleState
	switched bool
	// dirty is set while it may not be in that state, whatever the list shows.
	dirty bool
	// outstanding is set by a switch away that was neither answered nor seen to land.
	outstanding bool
}

func modulesIn(list *call) (*listing, map[string]*module) {
	l, byID := newListing(list, "modules", "id", "name"), map[string]*module{}
	entries := l.entries()
	for _, it := range l.items {
		state := stateOf(entries[it.index])
		byID[it.id] = &module{item: it, name: engine.Text(entries[it.index], "name"), state: state, was: state}
	}
	return l, byID
}

// moduleStates is what the run knows of the modules, and did to them.
type moduleStates struct {
	touched  bool
	byID     map[string]*module
	switches []*moduleSwitch
	// declined are the switches that were refused by a server that switches other modules.
	declined []*call
}

// note takes account of what a call may have done to a module.
func (s *moduleStates) note(c *call) {
	m := s.byID[c.id]
	if m == nil || !m.switched || !c.request.Lasting || !strings.HasPrefix(c.endpoint.ID, "modules.") || !c.Sent() || c.Status()/100 == 4 {
		return
	}
	s.touched, m.dirty = true, true
	m.outstanding = m.outstanding || c.outstanding() && (c.endpoint.ID == "modules.enable") != m.was.on
}

// originalState finds out whether a module is on: from the list, its details or the user. Its being
// served proves nothing, since the standard never says that a disabled module goes away.
func (c client) originalState(m *module, details *call) moduleState {
	if on, told := c.plan.Modules[m.id]; told && !m.state.understood {
		return moduleState{on: on, understood: true}
	}
	if state := stateOf(details.Value()); state.understood && !m.state.shown() {
		return state
	}
	return m.state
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
		for _, m := range changed {
			// For a status that we do not understand, both switches are tried.
			back := toSwitch(m.id, m.was.on || !m.was.understood && attempt != 2, fmt.Sprint("attempt ", attempt))
			if attempt == attempts {
				back.withJSON(object{})
			}
			m.dirty = !c.done(c.send(back)) && !back.saysAlready()
		}
		changed, now = c.changedModules(attempt + 1)
	}
	restored := true
	for _, it := range c.modules.items {
		m := c.module.byID[it.id]
		var is string
		switch stillChanged := slices.Contains(changed, m); {
		case stillChanged && now[m.id] != nil && now[m.id].state.shown():
			is = "is " + now[m.id].state.String()
		case stillChanged:
			is = "was switched and could not be read since"
		case m.outstanding:
			is = "may yet be switched by a request that got no answer"
		default:
			continue
		}
		c.leftChanged(fmt.Sprintf("The module %s %s; it was %s.", Show(m.id), is, m.was), toSwitch(m.id, m.was.on || !m.was.understood, ""))
		restored = false
	}
	return restored
}

// changedModules compares the whole list with the first, because switching one module may switch
// those that depend on it. At the first reading a list may be stale, so what we switched counts too.
func (c client) changedModules(reading int) (changed []*module, now map[string]*module) {
	_, now = modulesIn(c.send(to("modules.list", "", fmt.Sprint("reading ", reading))))
	for _, it := range c.modules.items {
		m, listed := c.module.byID[it.id], now[it.id]
		readable := m.state.shown() && listed != nil && listed.state.shown()
		differs := readable && !listed.state.same(m.state)
		if differs && reading == 1 {
			m.outstanding = false
		}
		if (differs || m.dirty && (reading == 1 || !readable)) && len(changed) < c.plan.MaxItems {
			changed = append(changed, m)
		}
	}
	return changed, now
}
