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
	source := cite(wire.V20260728, "server/utilities/completion")
	const nothingToComplete = "the server does not declare completions, or has no argument that it completes"
	return []engine.Check{{
		ID: "context.completion.served", Level: should, Endpoint: methodComplete,
		Requirement: "A server that declares completions has completion/complete.",
		Reason:      "The capability tells a client that it may ask, though no MUST says so.",
		Source:      source, Probes: probes(probeCompletion), Absent: nothingToComplete,
		Judge: judgeOptional(stepComplete),
	}, {
		ID: "context.completion.result", Level: must, Endpoint: methodComplete,
		Requirement: "The result of completion/complete has at most 100 strings.",
		Reason:      "Clients reject a result of another shape, and the list must not exceed 100 items.",
		Source:      source, Probes: probes(probeCompletion), Absent: nothingToComplete,
		Judge: func(j *engine.Judge) {
			onStep(stepComplete, judgeFinalResult("completeResult"))(j)
			expectSuccess(j, func(c *call) bool { return !c.methodMissing() }, stepComplete)
		},
	}}
}
