package rest

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// bothSwitches judges each module whose two switches succeeded.
func bothSwitches(body func(*engine.Judge, *observations, *moduleSwitch)) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		for _, m := range o.switches {
			if usable(j, m.enable.post, m.disable.post) {
				body(j, o, m)
			}
		}
	})
}

func moduleChecks() []engine.Check {
	checks := []engine.Check{{
		ID: "modules.get.right-module", Level: must, Gate: true, Endpoint: "GET /modules/{moduleId}", Probes: probes(probeModules),
		Requirement: "A module's details are not those of another listed module.",
		Reason:      "The route returns information about that specific module. Its `name` may still be spelt differently from its id.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, o.expected["modules.get"], o.notAnotherModule)
		}),
	}, {
		ID: "modules.switch.right-module", Level: must, Probes: probes(probeSwitch),
		Requirement: "Enabling or disabling a module does not answer for another listed module.",
		Reason:      "The routes return that module's status.",
		Judge: bothSwitches(func(j *engine.Judge, o *observations, m *moduleSwitch) {
			each(j, []*call{m.enable.post, m.disable.post}, o.notAnotherModule)
		}),
	}, {
		ID: "modules.switch.statuses-differ", Level: must, Probes: probes(probeSwitch),
		Requirement: "Enabling and disabling a module give different statuses, neither of which means the opposite.",
		Reason:      "The words are the server's own, but the status is all that the routes return.",
		Judge: bothSwitches(func(j *engine.Judge, _ *observations, m *moduleSwitch) {
			on, off := j.On(m.enable.post.Exchange), j.On(m.disable.post.Exchange)
			followsSwitch(on, off, "/status", "/status", on.Text("status"), off.Text("status"))
		}),
	}, {
		ID: "modules.switch.list-follows", Level: must, Endpoint: "GET /modules", Probes: probes(probeSwitch), Absent: "the list shows no module's status",
		Requirement: "Where the list shows a module's `status`, it follows enabling and disabling.",
		Reason:      "Otherwise the switch did nothing, or the list is stale. The standard's own examples use `active` and `enabled` for the same thing.",
		Judge: bothSwitches(func(j *engine.Judge, o *observations, m *moduleSwitch) {
			if !usable(j, m.enable.list, m.disable.list) {
				return
			}
			on, off := o.listedStatus(m.enable), o.listedStatus(m.disable)
			if on.word != "" || off.word != "" {
				followsSwitch(j.On(m.enable.list.Exchange), j.On(m.disable.list.Exchange), on.pointer, off.pointer, on.word, off.word)
			}
		}),
	}, {
		ID: "modules.switch.repeat", Level: should, Probes: probes(probeSwitch),
		Requirement: "Enabling an enabled module, or disabling a disabled one, succeeds.",
		Reason:      "A client that lost the first answer will retry.",
		Judge: bothSwitches(func(j *engine.Judge, _ *observations, m *moduleSwitch) {
			each(j, m.repeats, func(a *engine.Answer, _ *call) { succeeds(a) })
		}),
	}, {
		ID: "modules.switch.declines", Level: should, Probes: probes(probeSwitch), Absent: "the server declined no switch",
		Requirement: "A module that may not be switched, while others may, is refused with 403, 409 or 423.",
		Reason:      "The standard does not say that every module can be switched, but any other 4xx tells the client that its valid request was wrong.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, c := range o.declinedSwitches {
				j.On(c.Exchange).ExpectStatus().To(BeElementOf(declining), "403, 409 or 423")
			}
		}),
	}}
	for i := range checks {
		checks[i].Profile = profileModules
		if checks[i].Absent == "" {
			checks[i].Absent = noModules
		}
	}
	return checks
}

func (o *observations) notAnotherModule(a *engine.Answer, c *call) {
	asked, name := o.modules.find(c.id), a.Text("name")
	if name != "" && name != asked.name && name != asked.id && slices.ContainsFunc(o.modules.items, func(it *item) bool { return it.name == name }) {
		a.ExpectField("name").To(Equal(asked.name), engine.Show(asked.name))
	}
}

type listedStatus struct{ word, pointer string }

// listedStatus prefers a flag beside a status in words of the server's own, which may be about health.
func (o *observations) listedStatus(s switched) listedStatus {
	if s.listed == nil || s.listed.state.word == "" {
		return listedStatus{}
	}
	word := s.listed.state.word
	if _, understood := meaning(word); !understood && s.listed.state.understood {
		word = s.listed.state.String()
	}
	return listedStatus{word, o.modules.pointer(s.listed, "status")}
}

// followsSwitch judges the statuses seen after enabling and after disabling. An empty one was not shown.
func followsSwitch(on, off *engine.Answer, onPointer, offPointer, onWord, offWord string) {
	enabled, onUnderstood := meaning(onWord)
	stillEnabled, offUnderstood := meaning(offWord)
	switch {
	case offUnderstood && stillEnabled:
		off.Fault(offPointer, "a status that means disabled", engine.Show(offWord))
	case onUnderstood && !enabled:
		on.Fault(onPointer, "a status that means enabled", engine.Show(onWord))
	default:
		off.Expect(offPointer, strings.ToLower(offWord)).To(Not(Equal(strings.ToLower(onWord))), "a different status from the one after enabling")
	}
}
