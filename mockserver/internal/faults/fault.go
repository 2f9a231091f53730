// Package faults is the catalogue of named deviations from the reference
// server. The same entries prove each check of the suite and let a client's
// developer see what a real server may do.
package faults

import (
	"net/http"
	"slices"
	"sync"
)

// Protocol names the protocol whose requests a fault acts on.
type Protocol string

const (
	// Control is the REST Model Control Protocol.
	Control Protocol = "control"
	// Context is the JSON-RPC Model Context Protocol, served at /mcp.
	Context Protocol = "context"
)

// Legality says whether a conformant server may behave as a fault does.
type Legality string

const (
	// Legal behaviour is unusual, but every client has to cope with it.
	Legal Legality = "legal"
	// BreaksShould behaviour earns a warning, or fails a strict run.
	BreaksShould Legality = "breaks-should"
	// BreaksMust behaviour fails a run.
	BreaksMust Legality = "breaks-must"
)

// Fault is one named deviation.
type Fault struct {
	Name        string   `json:"name"`
	Protocol    Protocol `json:"protocol"`
	Theme       string   `json:"theme"`
	Description string   `json:"description"`
	Legality    Legality `json:"legality"`
	// Trips holds the ids of the checks that report the fault.
	Trips []string `json:"trips,omitempty"`
	// When picks the requests to act on; nil picks all of the protocol's.
	// It sees only the request: the call has no Next and no Memory yet.
	When func(*Call) bool `json:"-"`
	// Do answers a request that When picked.
	Do func(http.ResponseWriter, *Call) `json:"-"`
}

// Applies reports whether the fault acts on r, whose path is relative to the
// server's root. It leaves r.Body ready to be read from the start.
func (f *Fault) Applies(r *http.Request) bool {
	if (r.URL.Path == "/mcp") != (f.Protocol == Context) {
		return false
	}
	return f.When == nil || f.When(&Call{Request: r})
}

// Wrap returns next with the fault in front of it, for requests to which the fault applies.
func (f *Fault) Wrap(next http.Handler, memory *Memory) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.Do(w, &Call{Request: r, Next: next, Memory: memory})
	})
}

// Catalogue returns every fault, theme by theme, those of the REST protocol first.
func Catalogue() []*Fault { return slices.Clone(catalogue()) }

// Lookup finds a fault by name.
func Lookup(name string) (*Fault, bool) {
	fault, found := byName()[name]
	return fault, found
}

var catalogue = sync.OnceValue(func() []*Fault {
	var all []*Fault
	add := func(protocol Protocol, faults []Fault) {
		for i := range faults {
			faults[i].Protocol = protocol
			all = append(all, &faults[i])
		}
	}
	add(Control, controlFaults())
	add(Context, contextFaults())
	return all
})

var byName = sync.OnceValue(func() map[string]*Fault {
	index := map[string]*Fault{}
	for _, fault := range catalogue() {
		index[fault.Name] = fault
	}
	return index
})
