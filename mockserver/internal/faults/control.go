package faults

import (
	"net/http"
	"strings"
)

// A condition picks requests, and an action answers them.
type (
	condition = func(*Call) bool
	action    = func(http.ResponseWriter, *Call)
)

// controlFaults are the deviations of the REST protocol, a file to each theme.
func controlFaults() []Fault {
	var all []Fault
	for _, theme := range []struct {
		name   string
		faults []Fault
	}{
		{"Outages", outageFaults()},
		{"Streams", streamFaults()},
		{"Text", textFaults()},
		{"Images", imageFaults()},
		{"Speech", speechFaults()},
		{"Encodings", encodingFaults()},
		{"Errors", errorFaults()},
		{"Server information", serverFaults()},
		{"Models", modelFaults()},
		{"Activation", activationFaults()},
		{"Identifiers", identifierFaults()},
		{"Tools and resources", toolFaults()},
		{"Modules", moduleFaults()},
		{"Authentication", authenticationFaults()},
		{"Throttling", throttlingFaults()},
	} {
		for _, fault := range theme.faults {
			fault.Theme = theme.name
			all = append(all, fault)
		}
	}
	return all
}

// must makes a fault that breaks a must. trips holds check ids, with spaces between them.
func must(name, trips, description string, when condition, do action) Fault {
	return Fault{Name: name, Legality: BreaksMust, Trips: strings.Fields(trips), Description: description, When: when, Do: do}
}

// should makes a fault that breaks a should, and no must.
func should(name, trips, description string, when condition, do action) Fault {
	return Fault{Name: name, Legality: BreaksShould, Trips: strings.Fields(trips), Description: description, When: when, Do: do}
}

// legal makes a fault that no check may report.
func legal(name, description string, when condition, do action) Fault {
	return Fault{Name: name, Legality: Legal, Description: description, When: when, Do: do}
}
