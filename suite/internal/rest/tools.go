package rest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	calculator = "calculator"
	noTools    = "the server lists no tool"
)

var listedTools = usableList(func(s *server) *listing { return s.tools })

func toolChecks() []engine.Check {
	sum := probes(listedTools, "calculator", engine.Tools, func(c client, tools *listing) []*call {
		if tools.find(calculator) == nil {
			c.NotApplicable("the server lists no tool called calculator", tools.omissions()...)
			return nil
		}
		post := c.send(to("tools.call", calculator, "2 + 2").withJSON(object{"expression": "2 + 2"}))
		c.expectSuccess(post)
		return []*call{post}
	}).In(phaseTools)
	// No tool is called but the calculator and those that the user gave an input for.
	called := probes(listedTools, "tools", engine.Tools, func(c client, tools *listing) [][]*call {
		calls := sum.Results(c.Step)
		for _, name := range slices.Sorted(maps.Keys(c.plan.Tools)) {
			if tools.find(name) == nil {
				c.NotRun(fmt.Sprintf("the configuration names the tool %q, which the server does not list", name))
				continue
			}
			input := object{}
			maps.Copy(input, c.plan.Tools[name])
			post := c.send(to("tools.call", name, "").withJSON(input))
			c.expectSuccess(post)
			calls = append(calls, post)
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
			calls = append(calls, c.send(to("tools.call", valid[0].id, "bad-input").withBody("application/json", body).invalid().after(valid[0]).numbered(i)))
		}
		return calls
	})
	unknown := probe(discovered, "unknown-tool", engine.Tools, func(c client, _ *server) *call {
		return c.send(to("tools.call", noTool, "").withJSON(object{}).invalid())
	}).In(phaseUnknown)

	list, post := endpointOf("tools.list", discovered), endpointOf("tools.call", called)
	return slices.Concat([]engine.Check{
		list.answers(""),
		list.shape("`tools`, each with a `name`"),
		list.fields("a `description` for each tool"),
		list.unique("name", func(s *server) *listing { return s.tools }),
	}, engine.About{Profile: profileTools, Endpoint: post.String()}.Checks(
		post.answers(""),
		sum.Must("tools.call.calculator", "A listed `calculator` gives the `result` 4 for the expression 2 + 2.",
			"It is the one tool whose input and output the standard gives.",
			func(g *engine.G, c *call) { g.Expect(c).To(HaveJSON("/result", BeTheNumber(4))) }),
		clientMistake("tools.call.bad-input", "Bad input to a tool", badInput),
	), unknownChecks("tools.call", "tool", unknown))
}

// explainUncalled keeps a run from passing when it was to call tools, and could call none of those listed.
func (c client) explainUncalled(tools *listing) {
	const shown = 5
	var names []string
	for _, it := range tools.items[:min(len(tools.items), shown)] {
		names = append(names, Show(it.id))
	}
	if more := len(tools.items) - shown; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	reason := "none of the listed tools was called (" + strings.Join(names, ", ") +
		"); give one an input under tools in the --config file, or leave tools out with --allow inference,state"
	switch {
	case len(names) == 0:
		c.NotApplicable(noTools, tools.omissions()...)
	case c.Corrected(2):
		c.NotRun(reason)
	default:
		c.Excluded(reason)
	}
}
