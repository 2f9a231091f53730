// Package rest has the faults of the Model Control Protocol, a file to each theme.
package rest

import (
	"slices"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

// Faults lists the faults, theme by theme.
func Faults() []Fault {
	return slices.Concat(
		Theme(REST, "Outages", outageFaults()),
		Theme(REST, "Streams", brokenStreams(), unusualStreams()),
		Theme(REST, "Text", textFaults()),
		Theme(REST, "Images", imageFaults()),
		Theme(REST, "Speech", speechFaults()),
		Theme(REST, "Encodings", encodingFaults()),
		Theme(REST, "Client habits", spellingFaults(), inputFaults(), deliveryFaults()),
		Theme(REST, "Errors", envelopeFaults(), unknownThingFaults(), mistakeFaults()),
		Theme(REST, "Server information", informationFaults(), monitoringFaults()),
		Theme(REST, "Models", modelFaults()),
		Theme(REST, "Activation", activateFaults(), deactivateFaults(), activeModelFaults(), servingFaults()),
		Theme(REST, "Identifiers", identifierFaults()),
		Theme(REST, "Tools and resources", toolFaults()),
		Theme(REST, "Modules", moduleShapeFaults(), moduleStateFaults()),
		Theme(REST, "Authentication", authenticationFaults()),
		Theme(REST, "Throttling", throttlingFaults()),
	)
}
