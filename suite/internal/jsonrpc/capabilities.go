package jsonrpc

import (
	"strings"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const stepUndeclared = "undeclared"

func (c *conversation) probeUndeclared() {
	if c.capabilities == nil {
		return
	}
	for _, kind := range []listKind{toolList(), resourceList(), promptList()} {
		if c.declares(kind.capability) {
			continue
		}
		made := c.send(ask{probe: probeUndeclared, step: stepUndeclared, subject: kind.member, method: kind.method})
		if made.listsUndeclared() && c.run.Corrected(2) {
			c.run.Blocked(made.Exchange, kind.probe)
			if kind == toolList() {
				c.run.Blocked(made.Exchange, probeToolCalls)
			}
		}
	}
}

func (c *call) listsUndeclared() bool {
	return c.ask.step == stepUndeclared && len(listAt(c.result(), c.ask.subject)) > 0
}

func capabilityChecks() []engine.Check {
	source := cite(wire.V20251125, "basic/lifecycle#capability-negotiation")
	return []engine.Check{{
		ID: "context.capabilities.declared", Level: must,
		Requirement: "A server that lists tools, resources or prompts declares that capability.",
		Reason:      "A server that supports one MUST declare it, or clients never ask. An empty list shows no support.",
		Source:      source, Probes: probes(probeUndeclared), Absent: "the server declares tools, resources and prompts",
		Judge: onStep(stepUndeclared, func(t trial) {
			member := t.ask.subject
			if t.judged(); t.listsUndeclared() {
				t.fault("/result/"+member, "none, since the "+member+" capability is not declared", engine.Show(t.result()[member]))
			}
		}),
	}, {
		ID: "context.capabilities.respected", Level: must,
		Requirement: "The server uses no capability that was not negotiated, and a stateless one sends no request at all.",
		Reason: "From 2025-06-18 both sides MUST keep to what was negotiated. " +
			"The suite declares no sampling, elicitation or roots.",
		Source: cite(wire.V20251125, "basic/lifecycle#operation"), Probes: probes(probeMessages),
		Absent: "the server offers no revision from 2025-06-18 on",
		Judge: wherever(wire.V20250618, func(t trial) {
			t.judged()
			for _, m := range t.messages() {
				if expected := t.conv.forbids(m); expected != "" {
					t.fault("/method", expected, engine.Show(m.method()))
				}
			}
		}),
	}}
}

// forbids says what was expected in place of a message that the server may not send, or is empty.
func (c *conversation) forbids(m message) string {
	feature, rest, _ := strings.Cut(m.method(), "/")
	changed, isChange := strings.CutSuffix(rest, "/list_changed")
	switch {
	case m.isRequest() && c.stateless():
		return "no request from a stateless server"
	case m.isRequest() && (feature == "sampling" || feature == "elicitation" || feature == "roots"):
		return "no such request to a client without the " + feature + " capability"
	case feature == "notifications" && isChange && c.capabilities != nil && !c.enables(changed, "listChanged") &&
		(changed == "tools" || changed == "resources" || changed == "prompts"):
		return "no such notification without " + changed + ".listChanged"
	}
	return ""
}
