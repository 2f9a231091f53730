package rest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const calculator = "calculator"

func toolChecks() []engine.Check {
	listedTools := usableList(func(s *server) *listing { return s.tools })
	sum := probes(listedTools, "calculator", engine.Tools, func(c client, tools *listing) []*call {
		if !tools.has(calculator) {
			c.NotApplicable("the server lists no tool called calculator", tools.omissions...)
			return nil
		}
		return []*call{c.expectSuccess(c.send(to("tools.call", calculator, "2 + 2").withJSON(object{"expression": "2 + 2"})))}
	}).In(phaseTools)
	// No tool is called but the calculator and those that the user gave an input for.
	called := probes(listedTools, "tools", engine.Tools, func(c client, tools *listing) [][]*call {
		calls := sum.Results(c.Step)
		for _, name := range slices.Sorted(maps.Keys(c.plan.Tools)) {
			if !tools.has(name) {
				c.NotRun(fmt.Sprintf("the configuration names the tool %q, which the server does not list", name))
				continue
			}
			input := object{}
			maps.Copy(input, c.plan.Tools[name])
			calls = append(calls, c.expectSuccess(c.send(to("tools.call", name, "").withJSON(input))))
		}
		if len(calls) == 0 {
			c.explainUncalled(tools)
			return nil
		}
		if left := len(tools.items) - len(calls); left > 0 {
			c.Note(words.Count(left, "listed tool") + " had no input under tools in the --config file, and went uncalled.")
		}
		return [][]*call{calls}
	}).In(phaseTools)
	badInput := probes(called, "bad-tool", engine.Tools, func(c client, valid []*call) (calls []*call) {
		bodies := []string{`{"expression":`}
		// Only the calculator's input is known well enough to get it wrong in more than syntax.
		if valid[0].id == calculator {
			bodies = append(bodies, `{}`, `{"expression":"2 + * )"}`)
		}
		for i, body := range bodies {
			calls = append(calls, c.send(to("tools.call", valid[0].id, "bad-input").withBody("application/json", body).invalid().alone().after(valid[0]).numbered(i)))
		}
		return calls
	})
	unknown := mistaken("unknown-tool", engine.Tools, to("tools.call", noTool, "").withJSON(object{}))

	list, post := endpointOf("tools.list", discovered), endpointOf("tools.call", called)
	return slices.Concat([]engine.Check{
		list.answers(""),
		list.shape("`tools`, each with a `name`"),
		list.fields("a `description` for each tool"),
		list.unique("name", func(s *server) *listing { return s.tools }),
	}, engine.About{Profile: "tools", Endpoint: post.String()}.Checks(slices.Concat(
		[]engine.Check{post.answers("")}, calculatorChecks(sum), []engine.Check{clientMistake("tools.call.bad-input", "Bad input to a tool", badInput)},
	)...), unknownChecks("tools.call", "tool", unknown))
}

// explainUncalled keeps a run from passing when it was to call tools, and could call none of those listed.
func (c client) explainUncalled(tools *listing) {
	const shown = 5
	names := lists.Map(tools.items, func(it item) string { return Show(it.id) })
	reason := "none of the listed tools was called (" + words.Some(names, shown) +
		"); give one an input under tools in the --config file, or leave tools out with --allow inference,state"
	switch {
	case len(names) == 0:
		c.NotApplicable("the server lists no tool", tools.omissions...)
	case c.Corrected(2):
		c.NotRun(reason)
	default:
		c.Excluded(reason)
	}
}
