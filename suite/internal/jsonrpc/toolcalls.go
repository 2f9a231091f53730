package jsonrpc

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/words"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/dialect"
)

const (
	methodCallTool = "tools/call"

	stepCall          = "call"
	stepUnknownTool   = "unknown tool"
	stepWrongType     = "argument of the wrong type"
	stepParamMismatch = "parameter header mismatch"
)

func (c *conversation) probeToolCalls(tools *listing) {
	if tools.served() {
		c.send(ask{probe: probeUnknownTool, step: stepUnknownTool, method: methodCallTool, params: object{"name": "mcpconform-no-such-tool", "arguments": object{}}})
	}
	if !c.run.Wants(probeToolCalls) || c.capabilitiesUnknown() {
		return
	}
	named := c.run.Plan.Tools
	// Tools may depend on one another's effects, so they are called in turn.
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if tool, listed := tools.find(name); listed {
			c.callTool(tool, named[name])
		} else if tools.served() || len(tools.pages) == 0 {
			c.run.Cannot("the configuration names the tool "+engine.Show(name)+", which the server does not list", probeToolCalls)
		}
	}
}

func (c *conversation) callTool(tool item, arguments object) {
	var mirrors []mirror
	if c.stateless() && !c.run.stdio() {
		mirrors, _ = findMirrors(tool.value["inputSchema"])
	}
	with := func(step string, arguments object) ask {
		return ask{
			probe: probeToolCalls, step: step, subject: tool.name, method: methodCallTool, tool: tool.value,
			params: object{"name": tool.name, "arguments": arguments}, header: mirrorHeaders(mirrors, arguments),
			meta: object{"progressToken": "mcpconform " + step + " " + tool.name},
		}
	}
	if arguments == nil {
		arguments = object{}
	}
	parameter, wrong := scalarParameter(tool.value["inputSchema"]), maps.Clone(arguments)
	wrong[parameter] = object{"mcpconform": "wrong type"}
	// The wrong call is made twice and ahead of the right one, so that a busy or spent server is not taken to validate.
	if parameter != "" && c.run.Sends(2) && (c.send(with(stepWrongType, wrong)).Whole() || c.run.DryRun()) {
		c.send(with(stepWrongType, wrong))
	}
	first := c.send(with(stepCall, arguments))
	if !c.run.DryRun() && (first.result() == nil || first.interim()) {
		return
	}
	if parameter != "" && !c.run.Sends(2) && first.result()["isError"] != true {
		c.send(with(stepWrongType, wrong))
	}
	// A replay has the arguments only as they were recorded.
	if sent := mirrorHeaders(mirrors, objectAt(first.sent.value, "params", "arguments")); len(sent) > 0 {
		for _, value := range []string{"mcpconform-other", ""} {
			mismatch := with(stepParamMismatch, arguments)
			mismatch.header[slices.Min(slices.Collect(maps.Keys(sent)))], mismatch.malformed = value, true
			c.send(mismatch)
		}
	}
}

// scalarParameter is a required parameter for which an object is certainly invalid, or empty.
func scalarParameter(schema any) string {
	for _, required := range listAt(schema, "required") {
		name, _ := required.(string)
		parameter := objectAt(schema, "properties", name)
		// Before 2019-09, a reference overrides the keywords beside it.
		if types := typesOf(parameter); len(types) > 0 && !slices.Contains(types, "object") && parameter["$ref"] == nil {
			return name
		}
	}
	return ""
}

func unknownToolCheck() engine.Check {
	return engine.Check{
		ID: "context.tools.unknown", Level: should, Endpoint: methodCallTool,
		Requirement: "A call of a tool that does not exist gets a JSON-RPC error, and not a result with isError.",
		Reason:      "The specification lists unknown tools among the protocol errors, without a MUST.",
		Source:      cite(wire.V20260728, "server/tools#error-handling"), Probes: probes(probeUnknownTool), Also: probes(probeToolCalls), Absent: "the server does not declare tools",
		Judge: onRefusal(stepUnknownTool, func(t trial) { t.expectError() }),
	}
}

func toolCallChecks() []engine.Check {
	called := probes(probeToolCalls)
	checks := []engine.Check{{
		ID: "context.tools.call", Level: must, Gate: true,
		Requirement: "A tool's result has a list of content, each block of a kind that the revision defines.",
		Reason:      "Clients reject a result of another shape.",
		Source:      cite(wire.V20260728, "server/tools#tool-result"), Absent: "no named tool gave a final result",
		Judge: onStep(stepCall, func(t trial) {
			judgeFinalResult("callToolResult")(t)
			if t.declined() {
				t.judge.Cannot(t.toolFailure())
			}
		}),
	}, {
		ID: "context.tools.structured", Level: must,
		Requirement: "A tool with an outputSchema returns structuredContent that conforms to it.",
		Reason:      "The server MUST provide structured results that conform. A result with isError is exempt.",
		Source:      cite(wire.V20260728, "server/tools#output-schema"), Absent: "no named tool has an outputSchema",
		Judge: onStepWhere(stepCall, hasOutputSchema, judgeStructured),
	}, {
		ID: "context.tools.structured-text", Level: should,
		Requirement: "A result with structuredContent has the same JSON in a text block.",
		Reason:      "It SHOULD, for clients that know only content.",
		Source:      cite(wire.V20260728, "server/tools#structured-content"), Absent: "no named tool returned structuredContent",
		Judge: onStep(stepCall, judgeStructuredText),
	}, {
		ID: "context.tools.validates-input", Level: must,
		Requirement: "A call with an object in place of a required string, number, boolean or array gets an error or a result with isError.",
		Reason:      "Servers MUST validate all tool inputs.",
		Source:      cite(wire.V20260728, "server/tools#security-considerations"), Absent: "no named tool has such a parameter",
		Judge: onStep(stepWrongType, func(t trial) {
			if t.judged(); !t.declined() && t.result()["isError"] != true {
				t.fault("response", "an error, or a result with isError", t.outcome())
			}
		}),
	}, {
		ID: "context.tools.progress", Level: must,
		Requirement: "Progress notifications carry the token of a request in progress, and a value that increases.",
		Reason:      "Both are a MUST. A server is free to send none.",
		Source:      cite(wire.V20260728, "basic/patterns/progress"), Absent: "no named tool reported progress",
		Judge: onStep(stepCall, judgeProgress),
	}, {
		ID: "context.headers.param", Level: must,
		Requirement: "A stateless call whose Mcp-Param header is missing or differs from its argument gets 400 and the error -32020.",
		Reason:      "The server MUST reject it, or a gateway that routes on the header and the tool would disagree.",
		Source:      cite(wire.V20260728, "basic/transports/streamable-http#server-behavior-for-custom-headers"),
		Absent:      "no named tool has an argument with an x-mcp-header, over stateless HTTP",
		Judge:       onStep(stepParamMismatch, expectMismatch),
	}}
	for i := range checks {
		judge := checks[i].Judge
		checks[i].Endpoint, checks[i].Probes = methodCallTool, called
		checks[i].Judge = func(j *engine.Judge) {
			switch {
			case len(j.Plan().Tools) > 0:
			case !slices.ContainsFunc(seen(j).listingsOf(toolList()), func(l *listing) bool { return len(l.names) > 0 }):
				j.Absent(noTools)
			case j.Corrected(2):
				j.Cannot("the server lists " + seen(j).someTools() + ", and none was called" + wayOn(methodCallTool))
			default:
				j.Excluded("no tool was called: name one, with its arguments, under tools in --config")
			}
			// Nothing is known of a tool that was not seen to work.
			onStepWhere(stepCall, func(c *call) bool { return j.Corrected(2) && (!c.succeeded() || !c.usable()) }, func(t trial) { j.Cannot(t.toolFailure()) })(j)
			judge(j)
		}
	}
	return checks
}

// someTools names the first few tools of the newest list that has any.
func (r *run) someTools() string {
	const shown = 5
	for _, l := range r.listingsOf(toolList()) {
		var names []string
		for _, name := range l.names[:min(len(l.names), shown)] {
			names = append(names, engine.Show(name))
		}
		if len(l.names) > shown {
			names = append(names, "and others")
		}
		if len(names) > 0 {
			return words.Count(len(l.names), "tool") + " (" + strings.Join(names, ", ") + ")"
		}
	}
	return "no tool"
}

// toolFailure says why a named tool was not seen to work.
func (c *call) toolFailure() string {
	tool := "the tool " + engine.Show(c.ask.subject)
	if c.methodMissing() && engine.Text(c.ask.tool, "execution", "taskSupport") == "required" {
		return tool + " runs only as a task, which the suite does not start; name another under tools in --config"
	}
	return tool + " did not succeed with the input in the configuration: it gave " + c.failure()
}

func hasOutputSchema(c *call) bool {
	return objectAt(c.ask.tool, "outputSchema") != nil && c.conv.since(wire.V20250618)
}

func judgeStructured(t trial) {
	const pointer = "/result/structuredContent"
	schema, result := objectAt(t.ask.tool, "outputSchema"), t.result()
	content, present := result["structuredContent"]
	tool := "the tool " + engine.Show(t.ask.subject)
	switch {
	case t.declined() || result["isError"] == true:
		t.judge.Cannot(t.toolFailure())
	case !present:
		t.fault(pointer, "a value that fits the outputSchema", string(engine.Nothing))
	default:
		violations, err := dialect.CheckValue(schema, content, t.conv.defaultDialect())
		if err != nil {
			t.judge.Cannot(fmt.Sprintf("the result of %s cannot be judged: %v", tool, err))
		}
		t.faults(pointer, violations)
	}
}

func judgeStructuredText(t trial) {
	result := t.result()
	content, present := result["structuredContent"]
	if !present && hasOutputSchema(t.call) && t.judge.Corrected(2) {
		t.judge.BlockedBy(t.Exchange)
	}
	if !present || !t.conv.since(wire.V20250618) {
		return
	}
	// Decoding both again makes 1.0 and 1 the same number.
	var structured any
	if json.Unmarshal(encode(content), &structured) != nil {
		return
	}
	if t.judged(); !slices.ContainsFunc(listAt(result, "content"), func(block any) bool {
		var text any
		return json.Unmarshal([]byte(engine.Text(block, "text")), &text) == nil && reflect.DeepEqual(text, structured)
	}) {
		t.fault("/result/content", "a text block with the structuredContent as JSON", engine.Show(result["content"]))
	}
}

func judgeProgress(t trial) {
	token := idKey(t.sent.field("params", "_meta", "progressToken"))
	var last json.Number
	for _, m := range t.notifications("notifications/progress") {
		if !t.conforms("/params", m.field("params"), "progressParams") {
			return
		}
		if got := idKey(m.field("params", "progressToken")); got != token {
			t.fault("/params/progressToken", token, engine.Clip(got))
			return
		}
		progress, _ := m.field("params", "progress").(json.Number)
		before, first := last.Float64()
		if now, _ := progress.Float64(); first == nil && now <= before {
			t.fault("/params/progress", "more than "+engine.Show(last), engine.Show(progress))
			return
		}
		last = progress
	}
}
