// Package rest checks the REST Model Control Protocol. The client and the state that it puts
// back come first. After them each file is one part of the standard: its requests beside its checks.
package rest

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// The phases of a run. Changing the active model and using it alternate, so most cannot overlap.
const (
	phaseItems = iota
	phaseUnknown
	phaseHabits
	phaseReactivation
	phaseVisits
	phaseUnknownModel
	phaseOtherActivations
	phaseInactiveModel
	phaseRefusedActivations
	phaseVariedActivations
	phaseDeactivation
	phaseTools
	phaseModules
	phaseGuardedReads
	phaseGuardedWrites
	phaseClosing
)

// Checks are judged from the wire inwards, so that a mistake is reported by the first check that can see it.
// Most are in the layer between layerShape and layerMistakes, which is 0.
const (
	layerCredentials = iota - 4
	layerAnswer
	layerWire
	layerShape
	_
	layerMistakes
)

// Protocol is the REST Model Control Protocol.
var Protocol = sync.OnceValue(func() *engine.Protocol {
	const notes = "Implementation Notes"
	section := func(name, page string, checks ...[]engine.Check) []engine.Check {
		return engine.About{Section: name, Page: cmp.Or(page, name), Profile: "core"}.Checks(slices.Concat(checks...)...)
	}
	return engine.NewProtocol(reports.Control, func(page, _ string) string { return "MCP Standard Methods, " + page }, slices.Concat(
		section("Server Information", "", serverChecks()),
		section("Model Management", "", modelChecks(), activationChecks(), deactivationChecks()),
		section("Inference", "", textChecks(), streamChecks(), imageChecks(), speechChecks(), textHabitChecks(), mediaHabitChecks(), outputChecks(), routingChecks()),
		section("Tools and Resources", "", toolChecks(), resourceChecks()),
		section("Module Management", "", moduleChecks()),
		section("Health and Monitoring", "", monitoringChecks()),
		section("JSON and Errors", notes, wireChecks(), routeChecks(), requestChecks()),
		section("Authentication and Rate Limits", notes, authenticationChecks(), rateLimitChecks()),
	))
})
