// Package kit has the words in which the faults of both protocols are written.
// A fault is a condition, which picks requests, and an action, which answers them.
package kit

import (
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/oauth"
)

// Fault is one thing that the mock can do on purpose. The public mockserver.Fault explains the fields.
type Fault struct {
	Name, Protocol, Theme, Description, Legality string
	Trips                                        []string
	// When sees only the request: the call has no Next and no Memory yet.
	When Condition
	Do   Action
}

// Must makes a fault that breaks a must. trips holds the ids of the checks that report it, with spaces between them.
func Must(name, trips, description string, when Condition, do Action) Fault {
	return Fault{Name: name, Legality: "breaks-must", Trips: strings.Fields(trips), Description: description, When: when, Do: do}
}

// Should makes a fault that breaks a should, and no must.
func Should(name, trips, description string, when Condition, do Action) Fault {
	return Fault{Name: name, Legality: "breaks-should", Trips: strings.Fields(trips), Description: description, When: when, Do: do}
}

// Legal makes a fault that every client has to cope with, and that no check may report.
func Legal(name, description string, when Condition, do Action) Fault {
	return Fault{Name: name, Legality: "legal", Description: description, When: when, Do: do}
}

// Theme puts faults under one heading of the catalogue.
func Theme(protocol, name string, lists ...[]Fault) []Fault {
	faults := slices.Concat(lists...)
	for i := range faults {
		faults[i].Protocol, faults[i].Theme = protocol, name
	}
	return faults
}

// The protocols, as the control API names them.
const REST, JSONRPC = "control", "context"

// AuthorizationServer is the theme of the faults that act on that server's metadata, and on nothing else.
const AuthorizationServer = "Authorization server"

// Applies reports whether the fault acts on r, whose path is relative to its session's root. The server can still read r.Body.
func (f *Fault) Applies(r *http.Request) bool {
	if asked, meant := r.URL.Path == oauth.MetadataPath, f.Theme == AuthorizationServer; asked || meant {
		return asked && meant && f.When(&Call{Request: r})
	}
	return (r.URL.Path == "/mcp") == (f.Protocol == JSONRPC) && f.When(&Call{Request: r})
}

// A Condition picks requests.
type Condition = func(*Call) bool

func Always(*Call) bool { return true }

func Not(holds Condition) Condition { return func(c *Call) bool { return !holds(c) } }

func AllOf(conditions ...Condition) Condition {
	return func(c *Call) bool {
		return !slices.ContainsFunc(conditions, func(holds Condition) bool { return !holds(c) })
	}
}

func Method(names ...string) Condition {
	return func(c *Call) bool { return slices.Contains(names, c.Request.Method) }
}

func HasHeader(name string) Condition {
	return func(c *Call) bool { return c.Request.Header.Get(name) != "" }
}
