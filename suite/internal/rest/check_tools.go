package rest

import (
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// excuseUncalledTools tells tools that the user gave no input for from a server that has none.
func (o *observations) excuseUncalledTools(j *engine.Judge) {
	if len(o.tools.items) > 0 {
		j.Excluded("no listed tool may be called; give one an input under tools in the --config file")
	}
}

func toolChecks() []engine.Check {
	const endpoint = "POST /tools/{toolName}"
	badInput := clientMistake("tools.call.bad-input", "Bad input to a tool", profileTools, "the server lists no tool", stepBadInput, probeBadTool)
	judgeBadInput := badInput.Judge
	badInput.Endpoint, badInput.Judge = endpoint, with(func(j *engine.Judge, o *observations) {
		o.excuseUncalledTools(j)
		judgeBadInput(j)
	})
	return []engine.Check{
		uniqueCheck("tools.list", "name", func(o *observations) *listing { return &o.tools }),
		{
			ID: "tools.call.calculator", Level: must, Profile: profileTools, Endpoint: endpoint, Probes: probes(probeTools),
			Absent:      "the server lists no tool called calculator",
			Requirement: "A listed `calculator` gives the `result` 4 for the expression 2 + 2.",
			Reason:      "It is the one tool whose input and output the standard gives.",
			Judge: with(func(j *engine.Judge, o *observations) {
				each(j, []*call{o.calculation}, func(a *engine.Answer, c *call) {
					if result, isNumber := number(c, "result"); isNumber {
						a.Expect("/result", result).To(BeNumerically("==", 4), "the number 4")
					} else {
						a.ExpectField("result").To(BeNumerically("==", 4), "the number 4")
					}
				})
			}),
		},
		badInput,
		uniqueCheck("resources.list", "uri", func(o *observations) *listing { return &o.resources }),
	}
}
