package checks

import (
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const methodComplete = "completion/complete"

var firstVariable = pattern(`\{[+#./;?&]?([^,:*}]+)`)

func completionChecks() []engine.Check {
	completions := prompts.listed.Probes("completion", engine.Read, func(s *engine.Step, l *client.Listing) [][]*call {
		s.NotApplicable("the server does not declare completions, or has no argument that it completes")
		if !l.Conversation.Newest || !l.Conversation.Declares("completions") {
			return nil
		}
		made := l.Conversation.For(s).SendAll(completionRequests(l, templates.listed.Results(s)[0])...)
		return when(len(made) > 0, made)
	}).Beside(templates.listed)

	undeclared := prompts.served.Probes("undeclared-completion", engine.Read, func(s *engine.Step, l *client.Listing) []*call {
		s.NotApplicable("the server declares completions, or has no prompt with an argument")
		if l.Conversation.Declares("completions") {
			return nil
		}
		return s.Map(completionRequests(l, &client.Listing{}), func(r request) *call {
			r.Unusual = true
			return l.Conversation.For(s).Send(r)
		})
	})

	return engine.About{Endpoint: methodComplete, Page: "server/utilities/completion"}.Checks(
		completions.Should("context.completion.served", "A server that declares completions has completion/complete.",
			"The capability tells a client that it may ask, though no MUST says so.", expectServed),
		undeclared.Must("context.completion.declared", "A server that completes an argument declares completions.",
			"It MUST, or clients never ask. An empty list shows no support.",
			func(g *engine.G, c *call) {
				values := client.ListAt(c.Result(), "completion", "values")
				g.Expect(c).To(Have("/result/completion/values", values, Provided(len(values) == 0, "none, since the capability is not declared")))
			}).With(engine.About{From: march2025, Page: "server/utilities/completion#capabilities"}),
		completions.Must("context.completion.result", "The result of completion/complete has at most 100 strings.",
			"Clients reject a result of another shape, and the list must not exceed 100 items.",
			func(g *engine.G, made []*call) {
				g.NotApplicable("the server has no " + methodComplete)
				expectFinalResults(g, made, "completeResult")
				requireSuccess(g, made, func(c *call) bool { return !c.MethodMissing() })
			}),
	)
}

// completionRequests ask about the first prompt and the first template that take an argument.
func completionRequests(prompts, templates *client.Listing) (requests []request) {
	complete := func(subject string, ref object, argument string) {
		requests = append(requests, request{
			Step: "complete", Subject: subject, Method: methodComplete, Params: object{"ref": ref, "argument": object{"name": argument, "value": ""}},
		})
	}
	for prompt := range prompts.ItemsIn(prompts.Filled...) {
		if arguments := client.ListAt(prompt.Value, "arguments"); len(arguments) > 0 {
			complete(prompt.Name, object{"type": "ref/prompt", "name": prompt.Name}, engine.Text(arguments[0], "name"))
			break
		}
	}
	for _, template := range templates.Names {
		if variable := firstVariable().FindStringSubmatch(template); variable != nil {
			complete(template, object{"type": "ref/resource", "uri": template}, variable[1])
			break
		}
	}
	return requests
}
