// Package jsonrpc holds the probes and checks for the JSON-RPC Model Context Protocol.
//
// Each section of the specification has a file with its probes and its checks.
// The suite holds one conversation with the server for each revision that it offers.
package jsonrpc

import (
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

type revision = wire.Revision

// Shorthands for the tables of checks.
const (
	must   = reports.Must
	should = reports.Should
)

const (
	profileCore          = "core"
	profileAuthorization = "authorization"
	profileTools         = "tools"
	profileToolCalls     = "tool-calls"
	profileResources     = "resources"
	profilePrompts       = "prompts"
	profileSubscriptions = "subscriptions"
	profileCompletion    = "completion"
	profileLogging       = "logging"
)

// Messages for checks that had nothing to judge.
const (
	notStateless     = "the server does not offer revision 2026-07-28"
	notHandshake     = "the server offers no revision with a handshake"
	notHTTP          = "the server is not reached over HTTP"
	notStatelessHTTP = "the server does not offer revision 2026-07-28 over HTTP"
	notHandshakeHTTP = "the server offers no revision with a handshake over HTTP"
)

var (
	probeConnect       = &engine.Probe{Name: "connect"}
	probeAuthorization = &engine.Probe{Name: "authorization"}
	probeNextClient    = newProbe("next-client", engine.Read, probeConnect)
	probeMessages      = newProbe("messages", engine.Read, probeConnect)
	probeUnknown       = newProbe("unknown", engine.Read, probeConnect)
	probeNotification  = newProbe("notification", engine.Read, probeConnect)
	probeBatches       = newProbe("batch", engine.Read, probeConnect)
	probeTransport     = newProbe("transport", engine.Read, probeConnect)
	probeGet           = newProbe("get", engine.Read, probeConnect)
	probeUndeclared    = newProbe("undeclared", engine.Read, probeConnect)
	probeCursors       = newProbe("cursors", engine.Read, probeConnect)
	probeListen        = newProbe("listen", engine.Read, probeConnect)
	probeLogLevel      = newProbe("log-level", engine.State, probeConnect)
	probeTools         = newProbe("tools", engine.Read, probeConnect)
	probeToolCalls     = newProbe("tool-calls", engine.Tools, probeTools)
	probeUnknownTool   = newProbe("unknown-tool", engine.Tools, probeTools)
	probeResources     = newProbe("resources", engine.Read, probeConnect)
	probeTemplates     = newProbe("templates", engine.Read, probeConnect)
	probeReads         = newProbe("reads", engine.Read, probeResources)
	probeSubscribe     = newProbe("subscribe", engine.State, probeResources)
	probePrompts       = newProbe("prompts", engine.Read, probeConnect)
	probePromptGets    = newProbe("prompt-gets", engine.Read, probePrompts)
	probeCompletion    = newProbe("completion", engine.Read, probePrompts, probeTemplates)
)

func newProbe(name string, effect engine.Effect, needs ...*engine.Probe) *engine.Probe {
	return &engine.Probe{Name: name, Effect: effect, Needs: needs}
}

func probes(list ...*engine.Probe) []*engine.Probe { return list }

// Protocol returns the Model Context Protocol's probes and checks.
func Protocol() *engine.Protocol { return protocol() }

var protocol = sync.OnceValue(func() *engine.Protocol {
	return &engine.Protocol{
		Name:      reports.Context,
		Essential: probes(probeConnect),
		Drive:     drive,
		Checks: slices.Concat(
			section("Connection", profileCore, framingChecks(), []engine.Check{offeredCheck()}),
			section("Messages", profileCore, messageChecks(), resultChecks()),
			section("Lifecycle", profileCore, lifecycleChecks(), discoveryChecks(), capabilityChecks()),
			section("Metadata", profileCore, metaChecks()),
			section("Transports", profileCore, httpChecks(), headerChecks(), sessionChecks(), shutdownChecks()),
			section("Authorization", profileAuthorization, authorizationChecks()),
			section("Tools", profileTools, ifListed(append(toolChecks(), unknownToolCheck()), toolList())),
			section("Tools", profileToolCalls, toolCallChecks()),
			section("Resources", profileResources, ifListed(resourceChecks(), resourceList(), templateList())),
			section("Prompts", profilePrompts, ifListed(promptChecks(), promptList())),
			section("Subscriptions", profileSubscriptions, subscriptionChecks()),
			section("Utilities", profileCore, paginationChecks(), cachingChecks()),
			section("Utilities", profileCompletion, completionChecks()),
			section("Utilities", profileLogging, loggingChecks()),
		),
	}
})

func section(name, profile string, groups ...[]engine.Check) []engine.Check {
	checks := slices.Concat(groups...)
	for i := range checks {
		checks[i].Section, checks[i].Profile = name, profile
	}
	return checks
}

// cite is the address of a section in the latest revision that has it.
func cite(r revision, page string) string {
	return "https://modelcontextprotocol.io/specification/" + string(r) + "/" + page
}
