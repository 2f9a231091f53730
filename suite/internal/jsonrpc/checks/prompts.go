package checks

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// promptGet is a listed prompt, as it was fetched.
type promptGet struct {
	*call
	// needsArguments is set when the prompt requires some, and guessed when the user gave none.
	needsArguments, guessed bool
}

var (
	promptGets = prompts.served.Probe("prompt-gets", engine.Read, func(s *engine.Step, l *client.Listing) []promptGet {
		c, named := l.Conversation.For(s), l.Conversation.Server.Plan.Prompts
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if !slices.Contains(l.Names, name) {
				s.NotRun("the configuration names the prompt " + Show(name) + ", which the server does not list")
			}
		}
		return s.Map(c.Sample(l, named), func(prompt client.Item) promptGet {
			guesses := guessArguments(prompt)
			if arguments, given := named[prompt.Name]; given || len(guesses) == 0 {
				return promptGet{call: getPrompt(c, "get", prompt.Name, arguments), needsArguments: len(guesses) > 0}
			}
			got := getPrompt(c, "get with guessed arguments", prompt.Name, guesses)
			if got.Failed() {
				s.Note("Some prompts refused made-up arguments, so their messages were not checked. To check them, give their arguments in the configuration.")
			}
			return promptGet{got, true, true}
		})
	})
	allPromptGets = promptGets.Part(callsOf)
)

func callsOf(gets []promptGet) (calls []*call) {
	for _, get := range gets {
		calls = append(calls, get.call)
	}
	return calls
}

func getPrompt(c *client.Client, step, name string, arguments object) *call {
	// A prompt's arguments are strings, however YAML read them.
	texts := map[string]string{}
	for key, value := range arguments {
		text, isText := value.(string)
		if !isText {
			text = string(client.Encode(value))
		}
		texts[key] = text
	}
	return c.Send(request{Step: step, Subject: name, Method: client.MethodGetPrompt, Params: object{"name": name, "arguments": texts}})
}

// guessArguments fills a prompt's required arguments with "1", which passes for text and for a number.
func guessArguments(prompt client.Item) object {
	arguments := object{}
	for _, argument := range client.ListAt(prompt.Value, "arguments") {
		if client.ObjectAt(argument)["required"] == true {
			arguments[engine.Text(argument, "name")] = "1"
		}
	}
	return arguments
}

func promptChecks() []engine.Check {
	unknown := prompts.served.Probe("prompt-gets", engine.Read, func(s *engine.Step, l *client.Listing) mistake {
		correct := slices.Concat(allPromptGets.Results(s)...)
		return mistake{getPrompt(l.Conversation.For(s), "unknown prompt", "mcpconform-no-such-prompt", nil), correct, one(client.Prompts)}
	}).Beside(promptGets)
	incomplete := promptGets.Probes("prompt-gets", engine.Read, func(s *engine.Step, gets []promptGet) []mistake {
		needing := callsOf(keep(gets, func(get promptGet) bool { return get.needsArguments }))
		if len(needing) == 0 {
			s.NotApplicable("no prompt has a required argument")
			return nil
		}
		// A refusal says most of a prompt that was served with its arguments.
		correct := needing[max(0, slices.IndexFunc(needing, func(c *call) bool { return c.Succeeded() && s.Sends(2) }))]
		return one(mistake{call: getPrompt(correct.Conversation.For(s), "missing argument", correct.Ask.Subject, nil), correct: one(correct)})
	})
	errors := page("server/prompts#error-handling")

	return engine.About{Endpoint: client.MethodGetPrompt, Page: "server/prompts#getting-a-prompt"}.Checks(
		engine.All(prompts.declared).Must("context.prompts.list", "A server that declares prompts lists them, each with a name and with named arguments.", listReason,
			func(g *engine.G, listings []*client.Listing) { judgeListings(g, listings, client.Prompts) }).
			Blocking().With(engine.About{Endpoint: prompts.Method, Page: "server/prompts#listing-prompts"}),
		allPromptGets.Must("context.prompts.get", "A prompt is a list of messages, each from the user or the assistant, with one block of content.",
			"Clients reject a result of another shape, and images and audio MUST be in base64.",
			func(g *engine.G, made []*call) {
				g.NotApplicable("the server has no prompt that could be fetched")
				expectFinalResults(g, made, "getPromptResult")
				requireSuccess(g, made, always)
			}).Blocking(),
		promptGets.Should("context.prompts.available", "A listed prompt can be fetched when it requires no arguments, or with those from the configuration.",
			"The list is of the prompts that are available. What a prompt draws on may fail, so this is no MUST.",
			func(g *engine.G, gets []promptGet) {
				g.NotApplicable("the server lists no such prompt")
				g.ExpectEach(callsOf(keep(gets, func(get promptGet) bool { return !get.guessed })), haveNoError())
			}),
		unknown.Should("context.prompts.unknown", "A prompt that does not exist gets the error -32602.",
			"The server SHOULD return this code for an invalid name.", refused(haveError(client.CodeInvalidParams))).With(errors),
		incomplete.Should("context.prompts.missing-argument", "A prompt that is asked for without a required argument gets the error -32602.",
			"The server SHOULD validate the arguments and return this code.",
			func(g *engine.G, wrong mistake) {
				// A stateless server may ask for what is missing.
				if !wrong.Interim() {
					wrong.expect(g, haveError(client.CodeInvalidParams))
				}
			}).With(errors),
	)
}
