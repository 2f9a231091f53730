// Package checks checks the JSON-RPC Model Context Protocol. Each file is one
// part of the specification: its requests beside its checks.
package checks

import (
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// The phases of a conversation. What has an effect comes after the reads, so that it cannot change
// the lists under them. What a brittle server may die of comes after that.
const (
	phaseReads = iota
	phaseLogLevel
	phaseSubscribe
	phaseToolCalls
	phaseTasks
	phaseUnknown
	phaseHabits
	phaseListen
	phaseBatch
	phaseEnd
)

// The phases of a run. A server may have room for one session, so they do not overlap.
const (
	phaseConversations = iota
	phaseNextClient
	phaseOtherClients
	phaseApps
	phaseForeignStream
	phaseAuthorization
)

// The revisions between which requirements hold.
const (
	march2025      = string(wire.V20250326)
	june2025       = string(wire.V20250618)
	november2025   = string(wire.V20251125)
	lastHandshake  = november2025
	firstStateless = string(wire.V20260728)
)

// Protocol is the JSON-RPC Model Context Protocol.
var Protocol = sync.OnceValue(func() *engine.Protocol {
	section := func(name, profile string, checks ...[]engine.Check) []engine.Check {
		return engine.About{Section: name, Profile: profile}.Checks(slices.Concat(checks...)...)
	}
	return engine.NewProtocol(reports.Context, cite, slices.Concat(
		section("Connection", "core", connectionChecks()),
		section("Messages", "core", messageChecks(), batchChecks(), resultChecks(), notificationChecks()),
		section("Lifecycle", "core", lifecycleChecks(), discoveryChecks(), capabilityChecks()),
		section("Metadata", "core", metaChecks(), contentChecks()),
		section("Transports", "core", httpChecks(), headerChecks(), sessionChecks(), oldTransportChecks()),
		section("Clients", "core", habitChecks(), capableChecks(), overlapChecks()),
		section("Authorization", "authorization", authorizationChecks()),
		section("Tools", "tools", toolChecks()),
		section("Tools", "tool-calls", toolCallChecks(), one(oneStreamCheck())),
		section("Resources", "resources", resourceChecks()),
		section("Prompts", "prompts", promptChecks()),
		section("Subscriptions", "subscriptions", subscriptionChecks()),
		section("Extensions", "tasks", taskChecks()),
		section("Extensions", "apps", appChecks()),
		section("Utilities", "core", paginationChecks(), cachingChecks()),
		section("Utilities", "completion", completionChecks()),
		section("Utilities", "logging", loggingChecks()),
	))
})

// moved says where a page's subject stood before a revision, newest move first. A check names the newest page that has it.
var moved = []struct {
	page   string
	since  wire.Revision
	before string
}{
	{"basic/transports/stdio", wire.V20260728, "basic/transports#stdio"},
	{"basic/transports/streamable-http", wire.V20260728, "basic/transports#streamable-http"},
	{"basic/versioning", wire.V20260728, "basic/lifecycle"},
	{"basic/patterns/mrtr", wire.V20260728, "basic/lifecycle#operation"},
	{"basic/patterns/cancellation", wire.V20260728, "basic/utilities/cancellation"},
	{"basic/patterns/progress", wire.V20260728, "basic/utilities/progress"},
	{"basic/authorization/authorization-server-discovery", wire.V20260728, "basic/authorization#authorization-server-discovery"},
	{"basic#error-codes", wire.V20260728, "basic#responses"},
	{"basic", wire.V20250326, "basic/messages"},
}

// cite is the address of a page in a revision. One that does not exist was asked for in a handshake.
func cite(page, revision string) string {
	if strings.HasPrefix(page, "/") { // It names its own revision.
		revision, page, _ = strings.Cut(page[1:], "/")
	}
	r := wire.Revision(revision)
	if r == "" {
		r = wire.Latest()
	} else if !r.Known() {
		r = wire.LatestWithHandshake()
	}
	switch {
	case page == appsPage:
		return page
	case page == tasksPage && r.Stateless():
		return tasksExtensionPage
	}
	for _, move := range moved {
		if r < move.since && strings.HasPrefix(page+"#", move.page+"#") {
			page = move.before
		}
	}
	return "https://modelcontextprotocol.io/specification/" + string(r) + "/" + page
}

func page(name string) engine.About { return engine.About{Page: name} }
