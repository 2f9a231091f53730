package jsonrpc

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"sync"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/dialect"
)

const (
	stepListAgain = "list again"
	// maxSchemas bounds how many different schemas are compiled. A larger cap on items raises it.
	maxSchemas = 10_000

	noTools = "the server declares or lists no tools"
)

var toolNamePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`) })

func (c *conversation) probeToolOrder(tools *listing) {
	if c.stateless() && len(tools.names) > 1 {
		c.send(ask{probe: probeTools, step: stepListAgain, method: tools.kind.method})
	}
}

// defaultDialect is the dialect of a schema without $schema.
func (c *conversation) defaultDialect() dialect.Fallback {
	if c.since(wire.V20251125) {
		return dialect.Draft2020
	}
	return dialect.Unstated
}

func toolChecks() []engine.Check {
	kind, listed := toolList(), probes(probeTools)
	names := cite(wire.V20260728, "server/tools#tool-names")
	return []engine.Check{{
		ID: "context.tools.list", Level: must, Endpoint: kind.method, Gate: true,
		Requirement: "A server that declares tools lists them, each with a name and an inputSchema of type object.",
		Reason:      "The capability is a promise to serve the method, and clients reject a list of another shape.",
		Source:      cite(wire.V20260728, "server/tools#listing-tools"), Probes: listed, Absent: "the server does not declare tools",
		Judge: judgeListing(kind),
	}, {
		ID: "context.tools.schemas", Level: must, Endpoint: kind.method,
		Requirement: "Each inputSchema and outputSchema is valid in its own dialect.",
		Reason: "Schemas MUST be valid in the dialect that they declare, or else in 2020-12. " +
			"Revisions before 2025-11-25 name no default, so draft-07 and draft-04 pass there too, and have no such MUST, so a fault there is a warning.",
		Source: cite(wire.V20260728, "basic#json-schema-usage"), Probes: listed, Absent: noTools,
		Judge: mustSince(wire.V20251125, judgeToolSchemas),
	}, {
		ID: "context.tools.names", Level: should, Endpoint: kind.method,
		Requirement: "A tool's name is 1 to 128 ASCII letters, digits, underscores, hyphens and dots.",
		Reason:      "From 2025-11-25 these SHOULD be the only characters. Model providers reject others.",
		Source:      names, Probes: listed, Absent: noTools + " in a revision from 2025-11-25 on",
		Judge: onItems(kind, wire.V20251125, func(t trial, tool item) {
			if t.judged(); !toolNamePattern().MatchString(tool.name) {
				t.fault(tool.pointer+"/name", "1 to 128 of A-Z, a-z, 0-9, _, - and .", engine.Show(tool.name))
			}
		}),
	}, {
		ID: "context.tools.unique", Level: should, Endpoint: kind.method,
		Requirement: "No two tools have the same name.",
		Reason:      "The name is all that a call has to say which tool it means, and SHOULD be unique.",
		Source:      names, Probes: listed, Absent: noTools,
		Judge: func(j *engine.Judge) {
			type key struct {
				conv *conversation
				name string
			}
			taken := map[key]bool{}
			onItems(kind, wire.V20241105, func(t trial, tool item) {
				if t.judged(); taken[key{t.conv, tool.name}] {
					t.fault(tool.pointer+"/name", "a name that no other tool has", engine.Show(tool.name))
				}
				taken[key{t.conv, tool.name}] = true
			})(j)
		},
	}, {
		ID: "context.tools.order", Level: should, Endpoint: kind.method,
		Requirement: "A stateless server lists the same tools in the same order each time.",
		Reason:      "It SHOULD, so that clients and models can cache the list.",
		Source:      cite(wire.V20260728, "server/tools#capabilities"), Probes: listed, Absent: notStateless + ", or lists fewer than two tools",
		Judge: onStep(stepListAgain, judgeToolOrder),
	}, {
		ID: "context.tools.header-annotations", Level: must, Endpoint: kind.method,
		Requirement: "Each x-mcp-header is a unique header name, on a string, integer or boolean that is reached through properties alone.",
		Reason:      "Each constraint is a MUST, and an HTTP client drops a tool that breaks one.",
		Source:      cite(wire.V20260728, "server/tools#x-mcp-header"), Probes: listed, Absent: "no stateless tool has an x-mcp-header",
		Judge: onItems(kind, wire.V20260728, func(t trial, tool item) {
			if mirrors, violations := findMirrors(tool.value["inputSchema"]); len(mirrors)+len(violations) > 0 {
				t.faults(tool.pointer+"/inputSchema", violations)
			}
		}),
	}}
}

func judgeToolSchemas(j *engine.Judge) {
	// Most schemas come again in each revision. The newest is judged first, and is the strictest.
	judged := map[[sha256.Size]byte]bool{}
	limit := max(maxSchemas, j.Plan().MaxItems)
	onItems(toolList(), wire.V20241105, func(t trial, tool item) {
		t.judged()
		for _, member := range []string{"inputSchema", "outputSchema"} {
			schema, digest := objectAt(tool.value, member), sha256.Sum256(encode(tool.value[member]))
			if schema == nil || judged[digest] || member == "outputSchema" && !t.conv.since(wire.V20250618) {
				continue
			}
			if len(judged) == limit {
				j.Cannot(fmt.Sprintf("the server has more than %d different schemas; --max-items raises the cap", limit))
				return
			}
			judged[digest] = true
			violations, err := dialect.CheckSchema(schema, t.conv.defaultDialect())
			if err != nil {
				j.Cannot(fmt.Sprintf("the %s of %s cannot be judged: %v", member, engine.Show(tool.name), err))
			}
			t.faults(tool.pointer+"/"+member, violations)
		}
	})(j)
}

func judgeToolOrder(t trial) {
	if !t.succeeded() && t.judge.Corrected(2) {
		t.judge.Cannot("the second tools/list got " + t.outcome())
	}
	// The stateless listing is the newest, and so the first.
	l := t.conv.run.listingsOf(toolList())[0]
	first, second := l.kind.namesIn(l.pages[0]), l.kind.namesIn(t.call)
	// The set of tools may change at any time; only the order of those in both answers counts.
	first, second = keepCommon(first, second), keepCommon(second, first)
	if t.judged(); !slices.Equal(first, second) {
		t.fault("/result/tools", "the order of the first listing, "+engine.Show(first), engine.Show(second))
	}
}

func keepCommon(names, others []string) []string {
	common := make(map[string]bool, len(others))
	for _, name := range others {
		common[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !common[name] })
}
