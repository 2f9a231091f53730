// Package jsonrpc has the faults of the Model Context Protocol. They are all written against HTTP.
// The stdio bridge sends each line through them too, so those that only edit messages work over both transports.
package jsonrpc

import (
	"slices"

	"github.com/mcpconform/mcpconform/internal/lists"
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

// Faults lists the faults, theme by theme. It puts "rpc-" before each name, and "context." before each check's id.
func Faults() []Fault {
	faults := slices.Concat(
		Theme(JSONRPC, "Messages", messageFaults()),
		Theme(JSONRPC, "Revisions", revisionFaults()),
		Theme(JSONRPC, "Metadata", metadataFaults()),
		Theme(JSONRPC, "Pagination", paginationFaults()),
		Theme(JSONRPC, "Tools", toolFaults()),
		Theme(JSONRPC, "Resources", resourceFaults()),
		Theme(JSONRPC, "Prompts", promptFaults()),
		Theme(JSONRPC, "Notifications", notificationFaults()),
		Theme(JSONRPC, "Clients", habitFaults(), inputFaults()),
		Theme(JSONRPC, "Tasks", taskFaults()),
		Theme(JSONRPC, "Apps", appFaults()),
		over(Not(stdio), Theme(JSONRPC, "HTTP", httpFaults(), headerFaults(), sessionFaults(), httpHabitFaults())),
		over(Not(stdio), Theme(JSONRPC, "HTTP+SSE", oldTransportFaults())),
		over(Not(stdio), Theme(JSONRPC, "Authorization", authFaults())),
		Theme(JSONRPC, AuthorizationServer, issuerFaults()),
		over(stdio, Theme(JSONRPC, "Standard input and output", stdioFaults())),
	)
	for i, fault := range faults {
		faults[i].Name, faults[i].Trips = "rpc-"+fault.Name, lists.Map(fault.Trips, func(id string) string { return "context." + id })
	}
	return faults
}

func over(transport Condition, faults []Fault) []Fault {
	for i := range faults {
		faults[i].When = AllOf(transport, faults[i].When)
	}
	return faults
}
