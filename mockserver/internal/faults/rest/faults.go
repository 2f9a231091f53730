// Package rest has the faults of the Model Control Protocol, a file to each theme.
package rest

import (
	"slices"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

// Faults lists the faults, theme by theme.
func Faults() []Fault {
	return slices.Concat(
		Theme("Outages", outageFaults()),
		Theme("Streams", brokenStreams(), unusualStreams()),
		Theme("Text", textFaults()),
		Theme("Images", imageFaults()),
		Theme("Speech", speechFaults()),
		Theme("Encodings", encodingFaults()),
		Theme("Errors", envelopeFaults(), unknownThingFaults(), mistakeFaults()),
		Theme("Server information", informationFaults(), monitoringFaults()),
		Theme("Models", modelFaults()),
		Theme("Activation", activateFaults(), deactivateFaults(), activeModelFaults(), servingFaults()),
		Theme("Identifiers", identifierFaults()),
		Theme("Tools and resources", toolFaults()),
		Theme("Modules", moduleShapeFaults(), moduleStateFaults()),
		Theme("Authentication", authenticationFaults()),
		Theme("Throttling", throttlingFaults()),
	)
}
