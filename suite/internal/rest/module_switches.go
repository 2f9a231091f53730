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
	enable, disable switched
	// repeats are the switches that had nothing to change.
	repeats []*call
}

// switched is one switch and the list that followed it, if that was read.
type switched struct {
	post, list *call
	// listed is the module in that list, or nil when it is left out.
	listed *module
}

var moduleSwitches = probes(moduleDetails, "switch-modules", engine.State, client.switchModules).In(phaseModules)

func (c client) switchModules(modules *listing) []*moduleSwitch {
	if c.NotApplicable(noModules); !c.CanSend() {
		return nil
	}
	var unsure []string
	var declined []*call
	for _, details := range c.capped(modules) {
		m := c.module.byID[details.id]
		if was := c.originalState(m, details); !was.shown() || !was.understood && isFailure(was.word) {
			unsure = append(unsure, m.id)
		} else if refusal, stuck := c.switchModule(m, was); refusal != nil {
			declined = append(declined, refusal)
		} else if stuck != nil {
			// One module that does not come back is enough to know.
			c.BlockedBy(stuck)
			break
		}
	}

	// A server may keep some modules from being switched.
	for _, refusal := range declined {
		switch {
		case len(c.module.switches) > 0:
			c.Note("The server declined to switch the module " + Show(refusal.id) + ".")
			c.module.declined = append(c.module.declined, refusal)
		case refusal.hasStatus(declining...):
			c.NotRun(fmt.Sprintf("the server declined to switch any module, with %d", refusal.Status()))
		default:
			c.BlockedBy(c.expectSuccess(refusal))
		}
	}
	if len(unsure) > 0 {
		reason := "the server does not show whether the module " + some(unsure) + " is enabled, so it could not be put back; say which under modules in the --config file"
		if len(c.module.switches) == 0 {
			c.NotRun(reason)
		} else {
			c.Note("Not switched: " + reason + ".")
		}
	}
	return c.module.switches
}

func isFailure(status string) bool {
	return slices.ContainsFunc([]string{"err", "fail", "crash", "broken"}, func(word string) bool { return strings.Contains(status, word) })
}

// switchModule returns the answer with which the server declined, or the one that shows that the module did not come back.
func (c client) switchModule(m *module, was moduleState) (declined, stuck *call) {
	home := was.on || !was.understood
	m.was, m.switched = was, true
	post := func(on bool, step string) *call { return c.send(toSwitch(m.id, on, step)) }

	// The way back is tried first, while it has nothing to change.
	back := post(home, "as it is")
	if !back.OK() && !back.saysAlready() {
		m.dirty = m.dirty && !was.understood
		if back.hasStatus(http.StatusForbidden) {
			return back, nil
		}
		if !back.rejected() || back.missing() {
			c.BlockedBy(c.expectSuccess(back))
			return nil, nil
		}
	}
	away := post(!home, "")
	if away.hasStatus(declining...) || away.rejected() && !away.missing() {
		return away, nil
	}
	if !away.OK() {
		c.BlockedBy(c.expectSuccess(away))
		return nil, nil
	}
	repeats, there := []*call{back}, c.listAfter(away, !home)
	if len(c.module.switches) == 0 {
		repeats = append(repeats, post(!home, "again"))
	}
	again := c.listAfter(post(home, ""), home)
	if home {
		c.module.switches = append(c.module.switches, &moduleSwitch{again, there, repeats})
	} else {
		c.module.switches = append(c.module.switches, &moduleSwitch{there, again, repeats})
	}
	if !again.post.OK() {
		return nil, again.post
	}
	m.dirty = m.dirty && (!was.understood || !c.done(again.post))
	if was.understood && again.listed != nil && again.listed.state.understood && again.listed.state.on != was.on && !c.DryRun() {
		return nil, again.list
	}
	return nil, nil
}

func (c client) listAfter(post *call, on bool) switched {
	c.expectSuccess(post)
	if affordable := max(1, listBudget/(2*len(c.modules.call.Body()))); len(c.module.switches) >= affordable {
		c.Note("The list of modules is so long that it was read again for only the first " + words.Count(affordable, "module") + " switched.")
		return switched{post: post}
	}
	list := to("modules.list", "", "after "+post.request.Subject)
	list.request.Follows = post.Exchange
	find := func(x *engine.Exchange) *module {
		_, listed := modulesIn(&call{Exchange: x})
		return listed[post.id]
	}
	if post.hasStatus(http.StatusAccepted) {
		list.request.Settled = func(x *engine.Exchange) bool {
			m := find(x)
			return m == nil || m.state.understood && m.state.on == on
		}
	}
	c.expectSuccess(c.send(list))
	return switched{post, list, find(list.Exchange)}
}
