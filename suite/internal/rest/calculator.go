package rest

import (
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// sum is a question to the calculator, and its answer.
type sum struct {
	*call
	expression string
	result     float64
}

// calculatorChecks vary the standard's own call. It costs nothing, so each habit goes alone and a finding names its cause.
func calculatorChecks(example engine.Probe[*call]) []engine.Check {
	sums := probes(example, "other-sums", engine.Tools, func(c client, plain *call) []sum {
		if !plain.worked() {
			return []sum{{call: plain}}
		}
		sums := []sum{
			{nil, "17 + 25", 42}, {nil, "0 + 0", 0}, {nil, "1200+34", 1234}, {nil, "1.5 + 2.25", 3.75}, {nil, "10 - 14", -4},
			{nil, "6 * 7", 42}, {nil, "7 / 2", 3.5}, {nil, "2 + 3 * 4", 14}, {nil, "(9 - 4 - 2) * 5", 15},
		}
		for i := range sums {
			sums[i].call = plain.again(sums[i].expression).withJSON(object{"expression": sums[i].expression}).after(plain)
			sums[i].request.Repeatable = true
		}
		// They go at once, so that answers which mix show too.
		c.sendAll(lists.Map(sums, sum.asked)...)
		return sums
	})
	varied := probes(example, "calculator-habits", engine.Tools, func(c client, plain *call) []*call {
		return lists.Map([]habit{withCharset, inCapitals, acceptingJSON, indented, escaped, chunked, expecting, queried}, func(h habit) *call {
			return c.vary(plain.again(h.name), []habit{h}, plain)
		})
	})
	wrong := func(step string, bodies ...body) engine.Probe[*call] {
		return probes(example, "calculator-mistakes", engine.Tools, func(c client, plain *call) (calls []*call) {
			for i, b := range bodies {
				calls = append(calls, c.send(plain.again(step).numbered(i).withBody(b.contentType, b.text).invalid().alone().after(plain)))
			}
			return calls
		})
	}
	exampleRight := example.Must("tools.call.calculator", "A listed `calculator` gives the `result` 4 for the expression 2 + 2.",
		"It is the one tool whose input and output the standard gives.",
		expect(HaveJSON("/result", BeTheNumber(4))))

	return []engine.Check{
		exampleRight,
		sums.Must("tools.call.other-sums", "The `calculator` gives the right `result` for other sums, asked at the same time.",
			"One answer may be hard-coded. The standard shows only the addition of whole numbers, so anything but that may be refused with a 4xx.",
			func(g *engine.G, s sum) {
				if !s.rejected() || s.expression == "17 + 25" {
					g.Expect(s.call).To(Noting(And(succeed(), HaveJSON("/result", BeTheNumber(s.result))), "for "+s.expression))
				}
			}).After(exampleRight),
		spellingCheck(varied, "tools.call.spelling", "A call to the `calculator`",
			"a charset or capitals in its Content-Type, `Accept`, `Expect`, a query string, and an indented, escaped or chunked body"),
		clientMistake("tools.call.mistyped-input", "A body that is no object, or an `expression` that is null or an object,",
			wrong("mistyped", jsonBody(`null`), jsonBody(`[]`), jsonBody(`true`), jsonBody(`{"expression":null}`), jsonBody(`{"expression":{"left":2}}`))),
		oddInput("tools.call.odd-input", "An empty or numeric `expression`, a division by zero, an unknown member, a byte order mark or a wrong Content-Type",
			wrong("odd", jsonBody(`"2 + 2"`), jsonBody(`{"expression":""}`), jsonBody(`{"expression":4}`), jsonBody(`{"expression":"1 / 0"}`),
				jsonBody(`{"expression":"2 × \"π\""}`), jsonBody(`{"expression":"2 + 2","requestId":7}`), jsonBody("\ufeff"+`{"expression":"2 + 2"}`),
				body{"text/plain;charset=UTF-8", `{"expression":"2 + 2"}`}, body{formType, `expression=2+%2B+2`})),
	}
}

type body struct{ contentType, text string }

func jsonBody(text string) body { return body{"application/json", text} }

// formType is what curl -d says of any body.
const formType = "application/x-www-form-urlencoded"
