package rest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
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

func (d *driver) switchModules() {
	if !d.Wants(probeSwitch) {
		return
	}
	var unsure []string
	var declined []*call
	for _, it := range d.capped(&d.modules, probeSwitch) {
		was := d.originalState(it)
		if !was.shown() || !was.understood && isFailure(was.word) {
			unsure = append(unsure, it.id)
		} else if refusal := d.switchModule(it, was); refusal != nil {
			declined = append(declined, refusal)
		} else if stuck := d.stuck(it, was); stuck != nil {
			// One module that does not come back is enough to know.
			d.Blocked(stuck.Exchange, probeSwitch)
			break
		}
	}

	// A server may keep some modules from being switched.
	for _, c := range declined {
		switch {
		case len(d.switches) > 0:
			d.Note("The server declined to switch the module " + engine.Show(c.id) + ".")
			d.declinedSwitches = append(d.declinedSwitches, c)
		case c.hasStatus(declining...):
			d.Cannot(fmt.Sprintf("the server declined to switch any module, with %d", c.Status()), probeSwitch)
		default:
			d.expect(c)
			d.Blocked(c.Exchange, probeSwitch)
		}
	}
	if len(unsure) > 0 {
		reason := "the server does not show whether the module " + some(unsure) + " is enabled, so it could not be put back; say which under modules in the --config file"
		if len(d.switches) == 0 {
			d.Cannot(reason, probeSwitch)
		} else {
			d.Note("Not switched: " + reason + ".")
		}
	}
}

// stuck returns the answer that shows that a module did not come back from its switch, if it did not.
func (d *driver) stuck(it *item, was moduleState) *call {
	if len(d.switches) == 0 || d.switches[len(d.switches)-1].module != it {
		return nil
	}
	last := d.switches[len(d.switches)-1]
	back := last.enable
	if was.understood && !was.on {
		back = last.disable
	}
	switch {
	case !back.post.OK():
		return back.post
	case was.understood && back.listed != nil && back.listed.state.understood && back.listed.state.on != was.on && !d.DryRun():
		return back.list
	}
	return nil
}

func isFailure(status string) bool {
	return slices.ContainsFunc([]string{"err", "fail", "crash", "broken"}, func(word string) bool { return strings.Contains(status, word) })
}

// switchModule returns the answer with which the server declined, if it did.
func (d *driver) switchModule(it *item, was moduleState) (declined *call) {
	home := was.on || !was.understood
	m := &moduleSwitch{module: it}
	d.module.original[it.id] = was
	post := func(on bool, step string) *call { return d.send(toSwitch(it.id, on, probeSwitch, step)) }

	// The way back is tried first, while it has nothing to change.
	back := post(home, "as it is")
	if !back.OK() && !back.saysAlready() {
		if was.understood {
			d.module.dirty[it.id] = false
		}
		if back.hasStatus(http.StatusForbidden) {
			return back
		}
		if !back.rejected() || back.missing() {
			d.expect(back)
			d.Blocked(back.Exchange, probeSwitch)
			return nil
		}
	}
	away := post(!home, "")
	if !away.OK() {
		if away.hasStatus(declining...) || away.rejected() && !away.missing() {
			return away
		}
		d.expect(away)
		d.Blocked(away.Exchange, probeSwitch)
		return nil
	}
	m.repeats = append(m.repeats, back)
	there := d.listAfter(away, !home)
	if len(d.switches) == 0 {
		m.repeats = append(m.repeats, post(!home, "again"))
	}
	again := d.listAfter(post(home, ""), home)
	if again.post.OK() && was.understood {
		d.module.dirty[it.id] = false
	}
	if m.enable, m.disable = again, there; !home {
		m.enable, m.disable = there, again
	}
	d.switches = append(d.switches, m)
	return nil
}

func (d *driver) listAfter(post *call, on bool) switched {
	d.expect(post)
	if affordable := max(1, listBudget/(2*len(d.modules.call.Body()))); len(d.switches) >= affordable {
		d.Note("The list of modules is so long that it was read again for only the first " + words.Count(affordable, "module") + " switched.")
		return switched{post: post}
	}
	list := to("modules.list", "", probeSwitch, "after "+post.request.Subject)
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
	d.expect(d.send(list))
	return switched{post, list, find(list.Exchange)}
}
