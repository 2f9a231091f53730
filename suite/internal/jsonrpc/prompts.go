package jsonrpc

import (
	"maps"
	"slices"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodGetPrompt = "prompts/get"

	stepGetPrompt       = "get"
	stepGuessedPrompt   = "get with guessed arguments"
	stepUnknownPrompt   = "unknown prompt"
	stepMissingArgument = "missing argument"
)

func (c *conversation) probePrompts(prompts *listing) {
	if !c.newest || !prompts.served() || !c.run.Wants(probePromptGets) {
		return
	}
	get := func(step, name string, arguments object) *call {
		// A prompt's arguments are strings, however YAML read them.
		texts := map[string]string{}
		for key, value := range arguments {
			text, isText := value.(string)
			if !isText {
				text = string(encode(value))
			}
			texts[key] = text
		}
		return c.send(ask{
			probe: probePromptGets, step: step, subject: name, method: methodGetPrompt,
			params: object{"name": name, "arguments": texts},
		})
	}
	named := c.run.Plan.Prompts
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !slices.Contains(prompts.names, name) {
			c.run.Cannot("the configuration names the prompt "+engine.Show(name)+", which the server does not list", probePromptGets)
		}
	}
	sample := prompts.sample(named)
	sendEach(c.run, sample, func(prompt item) {
		arguments, given := named[prompt.name]
		if guessed := guessArguments(prompt); given || len(guessed) == 0 {
			get(stepGetPrompt, prompt.name, arguments)
		} else if get(stepGuessedPrompt, prompt.name, guessed).response().failed() {
			c.run.Note("Some prompts refused made-up arguments, so their messages were not checked. To check them, give their arguments in the configuration.")
		}
	})
	get(stepUnknownPrompt, "mcpconform-no-such-prompt", nil)
	sample = slices.DeleteFunc(sample, func(prompt item) bool { return len(guessArguments(prompt)) == 0 })
	if len(sample) == 0 {
		return
	}
	// A refusal says most of a prompt that was served with its arguments.
	made := c.made(stepGetPrompt, stepGuessedPrompt)
	served := slices.IndexFunc(sample, func(prompt item) bool {
		return c.run.Sends(2) && slices.ContainsFunc(made, func(got *call) bool { return got.ask.subject == prompt.name && got.succeeded() })
	})
	get(stepMissingArgument, sample[max(served, 0)].name, nil)
}

// guessArguments fills a prompt's required arguments with "1", which passes for text and for a number.
func guessArguments(prompt item) object {
	arguments := object{}
	for _, argument := range listAt(prompt.value, "arguments") {
		if objectAt(argument)["required"] == true {
			arguments[engine.Text(argument, "name")] = "1"
		}
	}
	return arguments
}

func promptChecks() []engine.Check {
	kind, gets := promptList(), probes(probePromptGets)
	const page, undeclared = "server/prompts", "the server does not declare prompts"
	return []engine.Check{{
		ID: "context.prompts.list", Level: must, Endpoint: kind.method, Gate: true,
		Requirement: "A server that declares prompts lists them, each with a name and with named arguments.",
		Reason:      "The capability is a promise to serve the method, and clients reject a list of another shape.",
		Source:      cite(wire.V20260728, page+"#listing-prompts"), Probes: probes(probePrompts), Absent: undeclared,
		Judge: judgeListing(kind),
	}, {
		ID: "context.prompts.get", Level: must, Endpoint: methodGetPrompt, Gate: true,
		Requirement: "A prompt is a list of messages, each from the user or the assistant, with one block of content.",
		Reason:      "Clients reject a result of another shape, and images and audio MUST be in base64.",
		Source:      cite(wire.V20260728, page+"#getting-a-prompt"), Probes: gets, Absent: "the server has no prompt that could be fetched",
		Judge: func(j *engine.Judge) {
			onStep(stepGetPrompt, judgeFinalResult("getPromptResult"))(j)
			onStep(stepGuessedPrompt, judgeFinalResult("getPromptResult"))(j)
			expectSuccess(j, anyCall, stepGetPrompt, stepGuessedPrompt)
		},
	}, {
		ID: "context.prompts.available", Level: should, Endpoint: methodGetPrompt,
		Requirement: "A listed prompt can be fetched when it requires no arguments, or with those from the configuration.",
		Reason:      "The list is of the prompts that are available. What a prompt draws on may fail, so this is no MUST.",
		Source:      cite(wire.V20260728, page+"#getting-a-prompt"), Probes: gets, Absent: "the server lists no such prompt",
		Judge: onStep(stepGetPrompt, expectNoError),
	}, {
		ID: "context.prompts.unknown", Level: should, Endpoint: methodGetPrompt,
		Requirement: "A prompt that does not exist gets the error -32602.",
		Reason:      "The server SHOULD return this code for an invalid name.",
		Source:      cite(wire.V20260728, page+"#error-handling"), Probes: gets, Absent: undeclared,
		Judge: onRefusal(stepUnknownPrompt, expectInvalidParams),
	}, {
		ID: "context.prompts.missing-argument", Level: should, Endpoint: methodGetPrompt,
		Requirement: "A prompt that is asked for without a required argument gets the error -32602.",
		Reason:      "The server SHOULD validate the arguments and return this code.",
		Source:      cite(wire.V20260728, page+"#error-handling"), Probes: gets, Absent: "no prompt has a required argument",
		Judge: onRefusal(stepMissingArgument, func(t trial) {
			// A stateless server may ask for what is missing.
			if !t.interim() {
				t.expectError(codeInvalidParams)
			}
		}),
	}}
}
