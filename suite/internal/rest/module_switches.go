package rest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// listBudget is how many bytes of the module list are read again after switches.
// Reading all of a long list for each of its modules would be quadratic.
const listBudget = 4 << 20

// declining holds the statuses that say that a valid switch is not allowed.
var declining = []int{http.StatusForbidden, http.StatusConflict, http.StatusLocked}

// moduleSwitch is one module switched away from its state and back.
type moduleSwitch struct {
	module          *item
	enable, disable switched
	// repeats are the switches that had nothing to change.
	repeats []*call
}

// switched is one switch and the list that followed it, if that was read.
type switched struct {
	post, list *call
	// listed is the module in that list, or nil when it is left out.
	listed *item
}

// switchedModules is the modules that were switched.
type switchedModules struct {
	switches []*moduleSwitch
	// declined are the switches that were refused by a server that switches other modules.
	declined []*call
}

var moduleSwitches = probe(moduleDetails, "switch-modules", engine.State, client.switchModules).In(phaseModules)

func (c client) switchModules(modules *listing) *switchedModules {
	all := &switchedModules{}
	if !c.CanSend() {
		return all
	}
	var unsure []string
	var declined []*call
	for _, it := range c.capped(modules) {
		was := c.originalState(it)
		if !was.shown() || !was.understood && isFailure(was.word) {
			unsure = append(unsure, it.id)
		} else if refusal := c.switchModule(all, it, was); refusal != nil {
			declined = append(declined, refusal)
		} else if stuck := c.stuck(all, it, was); stuck != nil {
			// One module that does not come back is enough to know.
			c.BlockedBy(stuck)
			break
		}
	}

	// A server may keep some modules from being switched.
	for _, refusal := range declined {
		switch {
		case len(all.switches) > 0:
			c.Note("The server declined to switch the module " + Show(refusal.id) + ".")
			all.declined = append(all.declined, refusal)
		case refusal.hasStatus(declining...):
			c.NotRun(fmt.Sprintf("the server declined to switch any module, with %d", refusal.Status()))
		default:
			c.expectSuccess(refusal)
			c.BlockedBy(refusal)
		}
	}
	if len(unsure) > 0 {
		reason := "the server does not show whether the module " + some(unsure) + " is enabled, so it could not be put back; say which under modules in the --config file"
		if len(all.switches) == 0 {
			c.NotRun(reason)
		} else {
			c.Note("Not switched: " + reason + ".")
		}
	}
	return all
}

// stuck returns the answer that shows that a module did not come back from its switch, if it did not.
func (c client) stuck(all *switchedModules, it *item, was moduleState) *call {
	if len(all.switches) == 0 || all.switches[len(all.switches)-1].module != it {
		return nil
	}
	last := all.switches[len(all.switches)-1]
	back := last.enable
	if was.understood && !was.on {
		back = last.disable
	}
	switch {
	case !back.post.OK():
		return back.post
	case was.understood && back.listed != nil && back.listed.state.understood && back.listed.state.on != was.on && !c.DryRun():
		return back.list
	}
	return nil
}

func isFailure(status string) bool {
	return slices.ContainsFunc([]string{"err", "fail", "crash", "broken"}, func(word string) bool { return strings.Contains(status, word) })
}

// switchModule returns the answer with which the server declined, if it did.
func (c client) switchModule(all *switchedModules, it *item, was moduleState) (declined *call) {
	home := was.on || !was.understood
	m := &moduleSwitch{module: it}
	c.module.original[it.id] = was
	post := func(on bool, step string) *call { return c.send(toSwitch(it.id, on, step)) }

	// The way back is tried first, while it has nothing to change.
	back := post(home, "as it is")
	if !back.OK() && !back.saysAlready() {
		if was.understood {
			c.module.dirty[it.id] = false
		}
		if back.hasStatus(http.StatusForbidden) {
			return back
		}
		if !back.rejected() || back.missing() {
			c.expectSuccess(back)
			c.BlockedBy(back)
			return nil
		}
	}
	away := post(!home, "")
	if !away.OK() {
		if away.hasStatus(declining...) || away.rejected() && !away.missing() {
			return away
		}
		c.expectSuccess(away)
		c.BlockedBy(away)
		return nil
	}
	m.repeats = append(m.repeats, back)
	there := c.listAfter(all, away, !home)
	if len(all.switches) == 0 {
		m.repeats = append(m.repeats, post(!home, "again"))
	}
	again := c.listAfter(all, post(home, ""), home)
	if again.post.OK() && was.understood {
		c.module.dirty[it.id] = false
	}
	if m.enable, m.disable = again, there; !home {
		m.enable, m.disable = there, again
	}
	all.switches = append(all.switches, m)
	return nil
}

func (c client) listAfter(all *switchedModules, post *call, on bool) switched {
	c.expectSuccess(post)
	if affordable := max(1, listBudget/(2*len(c.modules.call.Body()))); len(all.switches) >= affordable {
		c.Note("The list of modules is so long that it was read again for only the first " + words.Count(affordable, "module") + " switched.")
		return switched{post: post}
	}
	list := to("modules.list", "", "after "+post.request.Subject)
	list.request.Follows = post.Exchange
	find := func(x *engine.Exchange) *item {
		listed := newListing(&call{Exchange: x}, "modules", "id", "name")
		return listed.find(post.id)
	}
	if post.hasStatus(http.StatusAccepted) {
		list.request.Settled = func(x *engine.Exchange) bool {
			it := find(x)
			return it == nil || it.state.understood && it.state.on == on
		}
	}
	c.expectSuccess(c.send(list))
	return switched{post, list, find(list.Exchange)}
}
