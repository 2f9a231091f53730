package rest

import (
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

func toolChecks() []engine.Check {
	const endpoint = "POST /tools/{toolName}"
	badInput := clientMistake("tools.call.bad-input", "Bad input to a tool", profileTools, "the server lists no tool", stepBadInput, probeBadTool)
	badInput.Endpoint = endpoint
	return []engine.Check{
		uniqueCheck("tools.list", "name", func(o *observations) *listing { return &o.tools }),
		{
			ID: "tools.call.calculator", Level: must, Profile: profileTools, Endpoint: endpoint, Probes: probes(probeCalculator),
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
