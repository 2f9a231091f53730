package checks

import (
	"crypto/sha256"
	"fmt"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/dialect"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// maxSchemas bounds how many different schemas are compiled. A larger cap on items raises it.
const maxSchemas = 10_000

var toolName = pattern(`^[A-Za-z0-9_.-]{1,128}$`)

func toolChecks() []engine.Check {
	listedAgain := tools.declared.Where(func(l *client.Listing) bool { return l.Conversation.Stateless() && len(l.Names) > 1 },
		"the server offers no stateless revision, or lists fewer than two tools").
		Probe("tools", engine.Read, func(s *engine.Step, l *client.Listing) *call {
			return l.Conversation.For(s).Send(request{Step: "list again", Method: l.Method})
		})
	unknown := tools.served.Probe("unknown-tool", engine.Tools, func(s *engine.Step, l *client.Listing) mistake {
		var correct []*call
		for _, use := range toolUses.Results(s) {
			correct = append(correct, use.call)
		}
		params := object{"name": "mcpconform-no-such-tool", "arguments": object{}}
		return mistake{l.Conversation.For(s).Send(request{Step: "unknown tool", Method: client.MethodCallTool, Params: params}), correct, one(client.Tools)}
	}).In(phaseToolCalls).Select(func(s *engine.Step, wrong mistake) []mistake {
		for _, use := range capableUses.Results(s) {
			wrong.correct = append(wrong.correct, when(use.call.Revision() == wrong.Revision(), use.call)...)
		}
		return one(wrong)
	}).Beside(capableUses.Optional())

	return engine.About{Endpoint: tools.Method, Page: "server/tools#tool-names"}.Checks(
		engine.All(tools.listed).Must("context.tools.list", "A server that declares tools lists them, each with a name and an inputSchema of type object.",
			listReason, judgeToolLists).Blocking().With(page("server/tools#listing-tools")),
		engine.All(tools.filled).Must("context.tools.schemas", "Each inputSchema and outputSchema is valid in its own dialect.",
			"Schemas MUST be valid in the dialect that they declare, or else in 2020-12. "+
				"Revisions before 2025-11-25 name no default, so draft-07 and draft-04 pass there too, and have no such MUST, so a finding there is a warning.",
			judgeToolSchemas).ShouldBefore(november2025).With(page("basic#json-schema-usage")),
		tools.filled.Should("context.tools.names", "A tool's name is 1 to 128 ASCII letters, digits, underscores, hyphens and dots.",
			"From 2025-11-25 these SHOULD be the only characters. Model providers reject others.",
			expect(tools.spellNames(spell(toolName, "1 to 128 of A-Z, a-z, 0-9, _, - and .")))).With(engine.About{From: november2025}),
		tools.declared.Should("context.tools.unique", "No two tools have the same name.",
			"The name is all that a call has to say which tool it means, and SHOULD be unique.",
			func(g *engine.G, l *client.Listing) {
				g.NotApplicable(l.Empty())
				taken := map[string]bool{}
				g.Each(l.Filled, func(page *call) {
					for tool := range l.ItemsIn(page) {
						g.Expect(page).To(Have(tool.Pointer+"/name", tool.Name, Provided(!taken[tool.Name], "a name that no other tool has")))
						taken[tool.Name] = true
					}
				})
			}),
		listedAgain.Should("context.tools.order", "A stateless server lists the same tools in the same order each time.",
			"It SHOULD, so that clients and models can cache the list.",
			judgeToolOrder).With(engine.About{Page: "server/tools#capabilities", From: firstStateless}),
		tools.filled.Must("context.tools.header-annotations",
			"Each x-mcp-header is a unique header name, on a string, integer or boolean that is reached through properties alone.",
			"Each constraint is a MUST, and an HTTP client drops a tool that breaks one.",
			func(g *engine.G, page *call) {
				g.NotApplicable("no stateless tool has an x-mcp-header")
				for tool := range tools.ItemsIn(page) {
					if mirrors, violations := findMirrors(tool.Value["inputSchema"]); len(mirrors)+len(violations) > 0 {
						g.Expect(page).To(violate(tool.Pointer+"/inputSchema", violations))
					}
				}
			}).With(engine.About{Page: "server/tools#x-mcp-header", From: firstStateless}),
		unknown.Should("context.tools.unknown", "A call of a tool that does not exist gets a JSON-RPC error, and not a result with isError.",
			"The specification lists unknown tools among the protocol errors, without a MUST.",
			refused(haveError())).With(engine.About{Endpoint: client.MethodCallTool, Page: "server/tools#error-handling"}),
	)
}

// judgeToolLists also speaks for a server with nothing at all, which has not been seen to work.
func judgeToolLists(g *engine.G, listings []*client.Listing) {
	g.NotApplicable("the server does not declare tools")
	judgeListings(g, keep(listings, (*client.Listing).Declared), client.Tools)
	offers := func(l *client.Listing) bool { return !l.Conversation.ListsNothing(client.Kinds...) }
	if g.Corrected(2) && !g.Narrowed() && !slices.ContainsFunc(listings, offers) {
		g.NotRun("the server lists no tool, resource, template or prompt, as one that was started without its keys may; " +
			"if that is meant, add --skip context.tools.list")
	}
}

// defaultDialect is the dialect of a schema without $schema.
func defaultDialect(c *call) dialect.Fallback {
	if c.Conversation.Version.DefaultDialect() {
		return dialect.Draft2020
	}
	return dialect.Unstated
}

func judgeToolSchemas(g *engine.G, pages []*call) {
	// Most schemas come again in each revision. The newest is judged first, and is the strictest.
	judged := map[[sha256.Size]byte]bool{}
	limit := max(maxSchemas, pages[0].Conversation.Server.Plan.MaxItems)
	g.Each(pages, func(page *call) {
		for tool := range tools.ItemsIn(page) {
			for _, member := range append(one("inputSchema"), when(page.Conversation.Version.StructuredContent(), "outputSchema")...) {
				schema := client.ObjectAt(tool.Value, member)
				digest := sha256.Sum256(client.Encode(schema))
				if schema == nil || judged[digest] {
					continue
				}
				if len(judged) == limit {
					g.NotRun(fmt.Sprintf("the server has more than %d different schemas; --max-items raises the cap", limit))
					return
				}
				judged[digest] = true
				violations, err := dialect.CheckSchema(schema, defaultDialect(page))
				if err != nil {
					g.NotRun(fmt.Sprintf("the %s of %s cannot be judged: %v", member, Show(tool.Name), err))
				}
				g.Expect(page).To(violate(tool.Pointer+"/"+member, violations))
			}
		}
	})
}

func judgeToolOrder(g *engine.G, again *call) {
	if !again.Succeeded() && g.Corrected(2) {
		g.NotRun("the second tools/list got " + again.Outcome())
	}
	first, second := tools.NamesIn(again.Conversation.Listed(client.Tools).Pages[0]), tools.NamesIn(again)
	// The set of tools may change at any time; only the order of those in both answers counts.
	first, second = alsoIn(first, second), alsoIn(second, first)
	g.Expect(again).To(Have("/result/tools", second, Noting(Equal(first), "as in the first listing")))
}

func alsoIn(names, others []string) []string {
	common := make(map[string]bool, len(others))
	for _, name := range others {
		common[name] = true
	}
	return append([]string{}, keep(names, func(name string) bool { return common[name] })...)
}
