package mockserver

import (
	"slices"

	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
)

// Fault describes something that the mock does on purpose, which [Options], a session or a request can switch on.
type Fault struct {
	Name string `json:"name"`
	// Protocol is "control" for REST, or "context" for JSON-RPC.
	Protocol    string `json:"protocol"`
	Theme       string `json:"theme"`
	Description string `json:"description"`
	// Legal is set if a conformant server may behave so.
	Legal bool `json:"legal"`
	// Legality is "legal", "breaks-should" or "breaks-must".
	Legality string `json:"legality"`
	// Trips holds the ids of the suite's checks that report the fault.
	Trips []string `json:"trips,omitempty"`
}

// Faults lists every fault, theme by theme.
func Faults() []Fault {
	var all []Fault
	for _, f := range faults.Catalogue() {
		all = append(all, Fault{f.Name, f.Protocol, f.Theme, f.Description, f.Legality == "legal", f.Legality, slices.Clone(f.Trips)})
	}
	return all
}
