package jsonrpc

import (
	"regexp"
	"sync"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodComplete = "completion/complete"
	stepComplete   = "complete"
)

var firstVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[+#./;?&]?([^,:*}]+)`) })

// probeCompletion asks about the first prompt and the first template that take an argument.
func (c *conversation) probeCompletion(prompts, templates *listing) {
	if !c.newest || !c.declares("completions") {
		return
	}
	complete := func(subject string, ref object, argument string) {
		c.send(ask{
			probe: probeCompletion, step: stepComplete, subject: subject, method: methodComplete,
			params: object{"ref": ref, "argument": object{"name": argument, "value": ""}},
		})
	}
	for prompt := range prompts.items() {
		if arguments := listAt(prompt.value, "arguments"); len(arguments) > 0 {
			complete(prompt.name, object{"type": "ref/prompt", "name": prompt.name}, engine.Text(arguments[0], "name"))
			break
		}
	}
	for _, template := range templates.names {
		if variable := firstVariable().FindStringSubmatch(template); variable != nil {
			complete(template, object{"type": "ref/resource", "uri": template}, variable[1])
			break
		}
	}
}

func completionChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.completion.result", Level: must, Endpoint: methodComplete,
		Requirement: "A server that declares completions serves completion/complete, with at most 100 strings.",
		Reason:      "The capability is a promise to serve the method, and the list must not exceed 100 items.",
		Source:      cite(wire.Stateless, "server/utilities/completion"), Probes: probes(probeCompletion),
		Absent: "the server does not declare completions, or has no argument that it completes",
		Judge:  onStep(stepComplete, judgeFinalResult("completeResult")),
	}}
}
