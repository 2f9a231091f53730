package checks

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// listCapabilities are those that promise a list of the same name.
var listCapabilities = []string{"tools", "prompts", "resources"}

func capabilityChecks() []engine.Check {
	return []engine.Check{
		engine.Merge(tools.undeclared, resources.undeclared, prompts.undeclared).Must("context.capabilities.declared",
			"A server that lists tools, resources or prompts declares that capability.",
			"A server that supports one MUST declare it, or clients never ask. An empty list shows no support.",
			func(g *engine.G, c *call) { g.Expect(c).To(New(undeclaredItems)) }).With(page("server/tools#capabilities")),
		discoveries.Must("context.capabilities.extension-names", "Each extension is named as a key of _meta is, with a prefix.",
			"An extension's identifier MUST have that form.",
			func(g *engine.G, c *call) {
				g.NotApplicable("the server declares no extension")
				expectKeys(g, c, "/result/capabilities/extensions", client.ObjectAt(c.Conversation.Capabilities, "extensions"),
					And(Described("a name with a prefix, such as com.example/name", ContainSubstring("/")), beAMetaKey()))
			}).With(engine.About{Page: "basic/versioning#extension-negotiation", From: firstStateless}),
		onTheNewerWire().Must("context.capabilities.respected",
			"The server uses no capability that was not negotiated, and a stateless one sends no request at all.",
			"From 2025-06-18 both sides MUST keep to what was negotiated. The bare client declares no sampling, elicitation or roots.",
			expect(inEachMessage(beNegotiated))).With(engine.About{Page: "basic/patterns/mrtr", From: june2025}),
	}
}

func undeclaredItems(c *call) []Mismatch {
	member := c.Ask.Subject
	if items := client.ListAt(c.Result(), member); len(items) > 0 {
		return Differs("/result/"+member, "none, since the "+member+" capability is not declared", items)
	}
	return nil
}

func beNegotiated(c *call, m client.Message) Matcher {
	feature, rest, _ := strings.Cut(m.Method(), "/")
	changed, isChange := strings.CutSuffix(rest, "/list_changed")
	var expected string
	switch in := c.Conversation; {
	case m.IsRequest() && in.Stateless():
		expected = "no request from a stateless server"
	case m.IsRequest() && slices.Contains([]string{"sampling", "elicitation", "roots"}, feature) && in.Handlers[m.Method()].Answer == nil:
		expected = "no such request to a client without the " + feature + " capability"
	case feature == "notifications" && isChange && slices.Contains(listCapabilities, changed) && in.Capabilities != nil && !in.Enables(changed, "listChanged"):
		expected = "no such notification without " + changed + ".listChanged"
	default:
		return nil
	}
	return Mismatching("/method", expected, Show(m.Method()))
}
