package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// mistake is a request that is wrong on purpose, beside those that differ from it in being right.
type mistake struct {
	*call
	correct []*call
	// about holds the lists that the request is about, if any.
	about []client.Kind
}

// mistakes is a probe for requests that are a conversation's plainest one but for a mistake.
func mistakes(in engine.Probe[*conversation], name string, compose func(*conversation) []request) engine.Probe[mistake] {
	return send(in, name, engine.Read, func(c *client.Client) []mistake {
		return sendMistakes(c, plainest(c), compose(c.Conversation)...)
	})
}

func plainest(c *client.Client) []*call {
	if c.Stateless() {
		return one(c.Opening)
	}
	return pings.Results(c.Step)
}

func sendMistakes(c *client.Client, correct []*call, requests ...request) []mistake {
	return c.Map(requests, func(r request) mistake {
		r.Malformed = true
		return mistake{call: c.Send(r), correct: correct}
	})
}

// refused is the whole of a check that holds each mistake to one matcher.
func refused(m Matcher) func(*engine.G, mistake) {
	return func(g *engine.G, wrong mistake) { wrong.expect(g, m) }
}

// expect lets a refusal pass only where the same request, made correctly, succeeded.
func (wrong mistake) expect(g *engine.G, m Matcher) {
	if provesNothing(g, wrong.call, m, wrong.about) {
		g.NotApplicable(wrong.about[0].Empty())
		return
	}
	g.Expect(wrong.call).To(m)
	method := wrong.Ask.Method
	switch correct := keep(wrong.correct, (*call).Sent); {
	case !g.Corrected(2) || slices.ContainsFunc(correct, (*call).Succeeded):
	case wrong.Conversation.Opening.Result() == nil:
		g.BlockedBy(wrong.Conversation.Opening)
	case len(correct) == 0:
		g.NotRun("a refusal proves nothing, since no correct " + method + " was made beside it" + wayOn(method))
	case method == client.MethodPing:
		g.BlockedBy(correct[0])
	default:
		explainFailure(g, correct[0], "a refusal proves nothing, since a correct "+method)
	}
}

// provesNothing reports whether a call is right only about lists that are empty, which must not earn their profile.
func provesNothing(g *engine.G, c *call, m Matcher, about []client.Kind) bool {
	if len(about) == 0 || !g.Corrected(2) || !c.Usable() || !c.Conversation.ListsNothing(about...) {
		return false
	}
	right, _ := m.Match(c)
	return right
}

// requireSuccess leaves a check not run unless one of a conversation's calls succeeded, or none is owed.
func requireSuccess(g *engine.G, calls []*call, owed func(*call) bool) {
	failures := keep(calls, func(c *call) bool { return c.Sent() && owed(c) })
	if g.Corrected(2) && len(failures) > 0 && !slices.ContainsFunc(calls, (*call).Succeeded) {
		first := failures[0]
		explainFailure(g, first, "no "+first.Ask.Method+" succeeded: "+Show(cmp.Or(first.Ask.Subject, first.Ask.Step)))
	}
}

func always(*call) bool { return true }

// explainFailure leaves a check not run for a call that did not succeed, which what names.
func explainFailure(g *engine.G, c *call, what string) {
	if c.FoundWrong() || !c.Usable() {
		g.BlockedBy(c)
	} else {
		g.NotRun(what + " got " + failure(c) + wayOn(c.Ask.Method))
	}
}

// failure describes the answer to a call that did not succeed, in the server's own words.
func failure(c *call) string {
	if c.Result()["isError"] != true {
		return c.Outcome()
	}
	var texts []string
	for _, block := range client.ListAt(c.Result(), "content") {
		texts = append(texts, engine.Text(block, "text"))
	}
	return "isError with " + Show(strings.TrimSpace(strings.Join(texts, " ")))
}

// wayOn tells the user what to do about a method that was not seen to work.
func wayOn(method string) string {
	return map[string]string{
		client.MethodCallTool:     "; give a tool's input under tools in --config, or leave tool calls out with --allow state",
		client.MethodGetPrompt:    "; give a prompt's arguments under prompts in --config, or leave prompts out with --skip context.prompts",
		client.MethodReadResource: "; --max-items raises how many are tried, and --skip context.resources leaves them out",
	}[method]
}

// expectFinalResults holds results to their shape. An error breaks no MUST, and is left to other checks.
func expectFinalResults(g *engine.G, calls []*call, definition string) {
	g.Each(calls, func(c *call) {
		if !c.Declined() || c.MethodMissing() && !g.Corrected(2) {
			g.Expect(c).To(haveResult(definition))
		}
	})
}

// expectServed demands the method that a capability promises. One that is there has to succeed once.
func expectServed(g *engine.G, calls []*call) {
	g.ExpectEach(calls, respond("a result", func(c *call) bool { return !c.MethodMissing() }))
	requireSuccess(g, calls, always)
}

// formerMust is the level of a should that the first edition took for a must.
func formerMust(s *engine.Session) reports.Level {
	if s.Corrected(2) {
		return reports.Should
	}
	return reports.Must
}
