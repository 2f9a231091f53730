package checks

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/dialect"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const structuredContent = "/result/structuredContent"

// toolUse is the calls of one tool: with the user's input, with an argument of the wrong type, and with a wrong header.
type toolUse struct {
	tool                           client.Item
	call                           *call
	mistyped, mismatched, misnamed []*call
	// meanwhile is the GET stream that was open during the call, if any.
	meanwhile *call
	// request is the call with the user's input, and tasks are the calls that had to be made as one.
	request request
	tasks   []*client.Task
}

var newestTools = tools.listed.Where(func(l *client.Listing) bool { return l.Conversation.Newest }, "")

// Tools may depend on one another's effects, so they are called in turn.
var toolUses = newestTools.
	Probes("tool-calls", engine.Tools, func(s *engine.Step, l *client.Listing) (uses []toolUse) {
		named := l.Conversation.Server.Plan.Tools
		if len(named) == 0 {
			explainUncalled(s, l)
		}
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if tool, listed := l.Find(name); listed {
				uses = append(uses, useTool(l.Conversation.For(s), tool, named[name]))
			}
		}
		return uses
	}).In(phaseToolCalls)

// bestUses has one use of each named tool: the capable client's where that got further than the bare one's.
var bestUses = engine.Merge(toolUses.Select(func(s *engine.Step, bare toolUse) []toolUse {
	if better := capableUseOf(s, bare.call.Conversation, bare.tool.Name); len(better) > 0 && better[0].call.Succeeded() {
		return better
	}
	return one(bare)
}), newestTools.Select(func(s *engine.Step, l *client.Listing) (uses []toolUse) {
	for _, name := range slices.Sorted(maps.Keys(l.Conversation.Server.Plan.Tools)) {
		if !slices.Contains(l.Names, name) {
			shown := capableUseOf(s, l.Conversation, name)
			if uses = append(uses, shown...); len(shown) == 0 && (l.Served() || !l.Declared()) {
				s.NotRun("the configuration names the tool " + Show(name) + ", which the server does not list")
			}
		}
	}
	return uses
})).Beside(capableUses.Optional())

func capableUseOf(s *engine.Step, bare *conversation, name string) []toolUse {
	return keep(capableUses.Results(s), func(use toolUse) bool { return use.tool.Name == name && use.call.Revision() == bare.Revision() })
}

// explainUncalled keeps a run from passing when it was to call tools, and could call none of those listed.
func explainUncalled(s *engine.Step, l *client.Listing) {
	const shown = 5
	var names []string
	for _, name := range l.Names[:min(len(l.Names), shown)] {
		names = append(names, Show(name))
	}
	switch {
	case len(names) == 0:
		s.NotApplicable("the server declares or lists no tools")
	case s.Corrected(2):
		some := strings.Join(append(names, when(len(l.Names) > shown, "and others")...), ", ")
		s.NotRun("the server lists " + words.Count(len(l.Names), "tool") + " (" + some + "), and none was called" + wayOn(client.MethodCallTool))
	default:
		s.Excluded("no tool was called: name one, with its arguments, under tools in --config")
	}
}

func useTool(c *client.Client, tool client.Item, input object) toolUse {
	var mirrors []mirror
	if c.Stateless() && !c.Shared() {
		mirrors, _ = findMirrors(tool.Value["inputSchema"])
	}
	with := func(step string, changes object) request {
		arguments := object{}
		maps.Copy(arguments, input)
		maps.Copy(arguments, changes)
		return request{
			Step: step, Subject: tool.Name, Method: client.MethodCallTool, Params: object{"name": tool.Name, "arguments": arguments},
			Header: mirrorHeaders(mirrors, arguments), Meta: object{"progressToken": "mcpconform " + step + " " + tool.Name},
		}
	}
	use, parameter := toolUse{tool: tool, request: with("call", nil)}, scalarParameter(tool.Value["inputSchema"])
	mistype := func() {
		use.mistyped = append(use.mistyped, callTool(c, &use, with("argument of the wrong type", object{parameter: object{"mcpconform": "wrong type"}})))
	}
	// The wrong call is made twice and ahead of the right one, so that a busy or spent server is not taken to validate.
	if parameter != "" && c.Sends(2) {
		if mistype(); use.mistyped[0].Whole() || c.DryRun() {
			mistype()
		}
	}
	correct := func() { use.call = callTool(c, &use, use.request) }
	if c.Sends(2) && !c.Stateless() && !c.Shared() && !c.DryRun() {
		use.meanwhile = c.WhileListening(client.MethodCallTool, correct)
	} else {
		correct()
	}
	if !c.DryRun() && (!hasResult(use.call) || use.call.Interim()) {
		return use
	}
	if parameter != "" && !c.Sends(2) && use.call.Result()["isError"] != true {
		mistype()
	}
	if c.Sends(2) && c.Stateless() && !c.Shared() {
		misnamed := with("name header mismatch", nil)
		misnamed.Header[client.HeaderName], misnamed.Malformed = "mcpconform-other", true
		use.misnamed = c.SendAll(misnamed)
	}
	// A replay has the arguments only as they were recorded.
	if sent := mirrorHeaders(mirrors, client.ObjectAt(use.call.Outgoing.Value, "params", "arguments")); len(sent) > 0 {
		for _, value := range []string{"mcpconform-other", ""} {
			mismatch := with("parameter header mismatch", nil)
			mismatch.Header[slices.Min(slices.Collect(maps.Keys(sent)))], mismatch.Malformed = value, true
			use.mismatched = append(use.mismatched, callTool(c, &use, mismatch))
		}
	}
	return use
}

// scalarParameter is a required parameter for which an object is certainly invalid, or empty.
func scalarParameter(schema any) string {
	for _, required := range client.ListAt(schema, "required") {
		name, _ := required.(string)
		parameter := client.ObjectAt(schema, "properties", name)
		// Before 2019-09, a reference overrides the keywords beside it.
		if types := typesOf(parameter); len(types) > 0 && !slices.Contains(types, "object") && parameter["$ref"] == nil {
			return name
		}
	}
	return ""
}

func toolCallChecks() []engine.Check {
	// Nothing is known of a tool that was not seen to work.
	working := func(otherwise string, judge func(*engine.G, toolUse)) func(*engine.G, toolUse) {
		return func(g *engine.G, use toolUse) {
			g.NotApplicable(otherwise)
			g.Each(when(g.Corrected(2), use.call), func(c *call) {
				if !c.Succeeded() {
					g.NotRun(use.failure())
				}
			})
			judge(g, use)
		}
	}
	return engine.About{Endpoint: client.MethodCallTool}.Checks(
		bestUses.Must("context.tools.call", "A tool's result has a list of content, each block of a kind that the revision defines.",
			"Clients reject a result of another shape.",
			working("", func(g *engine.G, use toolUse) {
				if expectFinalResults(g, one(use.call), "callToolResult"); use.call.Declined() {
					g.NotRun(use.failure())
				}
			})).Blocking().With(page("server/tools#tool-result")),
		bestUses.Must("context.tools.structured", "A tool with an outputSchema returns structuredContent that conforms to it.",
			"The server MUST provide structured results that conform. A result with isError is exempt.",
			working("no named tool has an outputSchema", judgeStructured)).With(engine.About{Page: "server/tools#output-schema", From: june2025}),
		bestUses.Should("context.tools.structured-text", "A result with structuredContent has the same JSON in a text block.",
			"It SHOULD, for clients that know only content.",
			working("no named tool returned structuredContent", judgeStructuredText)).With(engine.About{Page: "server/tools#structured-content", From: june2025}),
		bestUses.Should("context.tools.structured-error", "The structuredContent of a result with isError fits the outputSchema too.",
			"No rule exempts it or demands it, but clients validate whatever structuredContent there is, and then hide the tool's own message.",
			func(g *engine.G, use toolUse) {
				g.NotApplicable("no failed call had structuredContent")
				g.Each(append(one(use.call), use.mistyped...), func(c *call) {
					if c.Result()["isError"] == true && c.Result()["structuredContent"] != nil && use.outputSchema() != nil {
						use.expectStructured(g, c)
					}
				})
			}).With(engine.About{Page: "server/tools#output-schema", From: june2025}),
		bestUses.Must("context.tools.validates-input",
			"A call with an object in place of a required string, number, boolean or array gets an error or a result with isError.",
			"Servers MUST validate all tool inputs.",
			working("no named tool has such a parameter", func(g *engine.G, use toolUse) {
				g.ExpectEach(use.mistyped, respond("an error, or a result with isError", func(c *call) bool { return c.Declined() || c.Result()["isError"] == true }))
			})).With(page("server/tools#security-considerations")),
		bestUses.Must("context.tools.progress", "Progress notifications carry the token of a request in progress, and a value that increases.",
			"Both are a MUST. A server is free to send none.",
			working("no named tool reported progress", judgeProgress)).With(page("basic/patterns/progress")),
		bestUses.Must("context.headers.tool-name", "A stateless call whose Mcp-Name is not the tool's gets 400 and the error -32020.",
			"The server MUST reject it, or a gateway that allows one tool would let another through.",
			working("no named tool was called over stateless HTTP", func(g *engine.G, use toolUse) { g.ExpectEach(use.misnamed, reportMismatch()) })).
			With(engine.About{Page: httpPage + "#server-validation", From: firstStateless}),
		bestUses.Must("context.headers.param",
			"A stateless call whose Mcp-Param header is missing or differs from its argument gets 400 and the error -32020.",
			"The server MUST reject it, or a gateway that routes on the header and the tool would disagree.",
			working("no named tool has an argument with an x-mcp-header, over stateless HTTP", func(g *engine.G, use toolUse) {
				g.ExpectEach(use.mismatched, reportMismatch())
			})).With(engine.About{Page: httpPage + "#server-behavior-for-custom-headers", From: firstStateless}),
	)
}

// failure says why a named tool was not seen to work.
func (use toolUse) failure() string {
	tool := "the tool " + Show(use.tool.Name)
	if use.call.MethodMissing() && !use.call.Conversation.RunsTasks() && taskSupport(use.tool) == "required" {
		return tool + " runs only as a task, and the server declares no tasks in " + use.call.Revision() + "; name another under tools in --config"
	}
	return tool + " did not succeed with the input in the configuration: it gave " + failure(use.call)
}

func (use toolUse) outputSchema() object { return client.ObjectAt(use.tool.Value, "outputSchema") }

func judgeStructured(g *engine.G, use toolUse) {
	if use.outputSchema() == nil {
		return
	}
	g.Require(use.call)
	switch _, present := use.call.Result()["structuredContent"]; {
	case use.call.Declined() || use.call.Result()["isError"] == true:
		g.NotRun(use.failure())
	case !present:
		g.Expect(use.call).To(HaveJSON(structuredContent, BePresent("a value that fits the outputSchema")))
	default:
		use.expectStructured(g, use.call)
	}
}

func (use toolUse) expectStructured(g *engine.G, c *call) {
	violations, err := dialect.CheckValue(use.outputSchema(), c.Result()["structuredContent"], defaultDialect(c))
	if err != nil {
		g.NotRun(fmt.Sprintf("the result of the tool %s cannot be judged: %v", Show(use.tool.Name), err))
	}
	g.Expect(c).To(violate(structuredContent, violations))
}

func judgeStructuredText(g *engine.G, use toolUse) {
	g.Require(use.call)
	content, present := use.call.Result()["structuredContent"]
	if !present && use.outputSchema() != nil && g.Corrected(2) {
		g.BlockedBy(use.call)
	}
	// Decoding both again makes 1.0 and 1 the same number.
	var structured any
	if !present || json.Unmarshal(client.Encode(content), &structured) != nil {
		return
	}
	repeated := slices.ContainsFunc(client.ListAt(use.call.Result(), "content"), func(block any) bool {
		var text any
		return json.Unmarshal([]byte(engine.Text(block, "text")), &text) == nil && reflect.DeepEqual(text, structured)
	})
	g.Expect(use.call).To(HaveJSON("/result/content", Provided(repeated, "a text block with the structuredContent as JSON")))
}

func judgeProgress(g *engine.G, use toolUse) {
	c := use.call
	g.Require(c)
	token := beTheID(progressTokenOf(c))
	var last json.Number
	var inOrder []Matcher
	for _, m := range c.Notifications(methodProgress) {
		progress, _ := m.Field("params", "progress").(json.Number)
		before, unset := last.Float64()
		now, _ := progress.Float64()
		inOrder = append(inOrder, fit(c, "/params", m.Field("params"), "progressParams"),
			Have("/params/progressToken", m.Field("params", "progressToken"), token),
			Have("/params/progress", progress, Provided(unset != nil || now > before, "more than "+last.String())))
		last = progress
	}
	if len(inOrder) > 0 {
		g.Expect(c).To(And(inOrder...))
	}
}
