package rest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	calculator   = "calculator"
	stepBadInput = "bad-input"
)

// explainUncalled keeps a run from passing when it was to call tools, and could call none of those listed.
func (d *driver) explainUncalled() {
	const shown = 5
	var names []string
	for _, it := range d.tools.items[:min(len(d.tools.items), shown)] {
		names = append(names, engine.Show(it.id))
	}
	if more := len(d.tools.items) - shown; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	reason := "none of the listed tools was called (" + strings.Join(names, ", ") +
		"); give one an input under tools in the --config file, or leave tools out with --allow inference,state"
	switch {
	case len(names) == 0:
	case d.Corrected(2):
		d.Cannot(reason, probeTools)
	default:
		d.Exclude(reason, probeTools)
	}
}

// callTools calls the calculator and the tools that the user gave an input for, and no other.
// They go one at a time, since nothing is known of what they share.
func (d *driver) callTools() {
	if d.tools.unusable {
		d.Blocked(d.tools.call.Exchange, probeCalculator)
		return
	}
	var called []*call
	if d.tools.find(calculator) != nil {
		d.calculation = d.send(to("tools.call", calculator, probeCalculator, "2 + 2").withJSON(object{"expression": "2 + 2"}))
		called = append(called, d.calculation)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Plan.Tools)) {
		if d.tools.find(name) == nil {
			d.Cannot(fmt.Sprintf("the configuration names the tool %q, which the server does not list", name), probeTools)
			continue
		}
		input := object{}
		maps.Copy(input, d.Plan.Tools[name])
		called = append(called, d.send(to("tools.call", name, probeTools, "").withJSON(input)))
	}
	d.expect(called...)
	if len(called) == 0 {
		d.explainUncalled()
		return
	}
	if left := len(d.tools.items) - len(called); left > 0 && d.Wants(probeTools) {
		d.Note(words.Count(left, "listed tool") + " had no input under tools in the --config file, and went uncalled.")
	}

	// Only the calculator's input is known well enough to get it wrong in more than syntax.
	bodies := []string{`{"expression":`}
	if d.calculation != nil {
		bodies = append(bodies, `{}`, `{"expression":"2 + * )"}`)
	}
	for i, body := range bodies {
		c := to("tools.call", called[0].id, probeBadTool, stepBadInput).withBody("application/json", body).invalid().after(called[0]).numbered(i)
		d.mistaken(d.send(c))
	}
}
