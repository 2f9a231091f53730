package rest

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const noModules = "the server lists no module"

var moduleDetails = readDetails("modules", func(s *server) *listing { return s.modules })

func moduleChecks() []engine.Check {
	unknown := func(endpointID, name string, effect engine.Effect) []engine.Check {
		return unknownChecks(endpointID, "module", mistaken(name, effect, to(endpointID, noModule, "")))
	}
	declined := noted(moduleSwitches, "the server declined no switch", func(s *server) []*call { return s.module.declined })
	listed := detailsOf(moduleDetails, noModules)
	list, get := endpointOf("modules.list", moduleSwitches.Optional()), endpointOf("modules.get", listed)
	enable, disable := endpointOf("modules.enable", moduleSwitches), endpointOf("modules.disable", moduleSwitches)

	return slices.Concat([]engine.Check{
		list.answers(""),
		list.shape("`modules`, each with a `name`"),
		list.fields("a `version` and `status` for each module"),
	}, engine.About{Profile: "modules"}.Checks(
		get.answers(""),
		get.shape("`name`"),
		get.fields("`version`, `description` and `endpoints`, whose items are strings"),
		listed.Must("modules.get.right-module", "A module's details are not those of another listed module.",
			"The route returns information about that specific module. Its `name` may still be spelt differently from its id.",
			expect(New(anotherModule))).Blocking().With(get.about()),

		enable.answers(""),
		enable.shape("`name` and `status`"),
		disable.answers(""),
		disable.shape("`name` and `status`"),
		moduleSwitches.Must("modules.switch.right-module", "Enabling or disabling a module does not answer for another listed module.",
			"The routes return that module's status.",
			func(g *engine.G, m *moduleSwitch) {
				g.Require(m.enable.post, m.disable.post)
				g.Expect(m.enable.post).To(New(anotherModule))
				g.Expect(m.disable.post).To(New(anotherModule))
			}),
		moduleSwitches.Must("modules.switch.statuses-differ", "Enabling and disabling a module give different statuses, neither of which means the opposite.",
			"The words are the server's own, but the status is all that the routes return.",
			func(g *engine.G, m *moduleSwitch) {
				g.Require(m.enable.post, m.disable.post)
				expectToFollow(g, m.enable.answered(), m.disable.answered())
			}),
		moduleSwitches.Must("modules.switch.list-follows", "Where the list shows a module's `status`, it follows enabling and disabling.",
			"Otherwise the switch did nothing, or the list is stale. The standard's own examples use `active` and `enabled` for the same thing.",
			func(g *engine.G, m *moduleSwitch) {
				g.Require(m.enable.post, m.disable.post)
				if m.enable.list == nil || m.disable.list == nil {
					return
				}
				g.Require(m.enable.list, m.disable.list)
				g.NotApplicable("the list shows no module's status", m.enable.list, m.disable.list)
				if on, off := m.enable.inList(), m.disable.inList(); on.word != "" || off.word != "" {
					expectToFollow(g, on, off)
				}
			}).With(list.about()),
		moduleSwitches.Should("modules.switch.repeat", "Enabling an enabled module, or disabling a disabled one, succeeds.",
			"A client that lost the first answer will retry.",
			func(g *engine.G, m *moduleSwitch) {
				g.Require(m.enable.post, m.disable.post)
				for _, repeat := range m.repeats {
					g.Expect(repeat).To(succeed())
				}
			}),
		declined.Refusals().Should("modules.switch.declines", "A module that may not be switched, while others may, is refused with 403, 409 or 423.",
			"The standard does not say that every module can be switched, but any other 4xx tells the client that its valid request was wrong.",
			expect(HaveStatus(BeElementOf(declining)))),
	),
		unknown("modules.get", "unknown", engine.Read),
		unknown("modules.enable", "unknown-module", engine.State),
		unknown("modules.disable", "unknown-module", engine.State),
	)
}

// anotherModule finds an answer that has the name of another listed module.
func anotherModule(c *call) []Mismatch {
	name, asked := c.Text("name"), c.server.module.byID[c.id]
	if name == "" || name == asked.name || name == asked.id {
		return nil
	}
	for _, other := range c.server.module.byID {
		if other.name == name {
			return Differs("/name", Show(asked.name), name)
		}
	}
	return nil
}

// shownStatus is a module's status as an answer gave it. The word is empty where it gave none.
type shownStatus struct {
	in            *call
	pointer, word string
}

func (s switched) answered() shownStatus {
	return shownStatus{s.post, "/status", s.post.Text("status")}
}

// inList prefers a flag beside a status in words of the server's own, which may be about health.
func (s switched) inList() shownStatus {
	if s.listed == nil || s.listed.state.word == "" {
		return shownStatus{in: s.list}
	}
	word := s.listed.state.word
	if _, understood := meaning(word); !understood && s.listed.state.understood {
		word = s.listed.state.String()
	}
	return shownStatus{s.list, fmt.Sprintf("/modules/%d/status", s.listed.index), word}
}

// expectToFollow judges the statuses seen after enabling and after disabling.
func expectToFollow(g *engine.G, on, off shownStatus) {
	isOn, understood := meaning(on.word)
	stillOn, _ := meaning(off.word)
	if understood && !isOn && !stillOn {
		g.Expect(on.in).To(Mismatching(on.pointer, "a status that means enabled", Show(on.word)))
		return
	}
	g.Expect(off.in).To(Have(off.pointer, strings.ToLower(off.word), And(
		Provided(!stillOn, "a status that means disabled"),
		Provided(!strings.EqualFold(on.word, off.word), "a different status from the one after enabling"),
	)))
}
