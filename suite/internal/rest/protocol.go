// Package rest holds the probes and checks of the REST Model Control Protocol.
// The probe_ files talk to the server; the check_ files judge what they saw.
package rest

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	sectionServer     = "Server Information"
	sectionModels     = "Model Management"
	sectionInference  = "Inference"
	sectionTools      = "Tools and Resources"
	sectionModules    = "Module Management"
	sectionMonitoring = "Health and Monitoring"
	sectionWire       = "JSON and Errors"
	sectionAccess     = "Authentication and Rate Limits"

	profileCore      = "core"
	profileText      = "text"
	profileStreaming = "streaming"
	profileImage     = "image"
	profileSpeech    = "speech"
	profileTools     = "tools"
	profileResources = "resources"
	profileModules   = "modules"

	must   = reports.Must
	should = reports.Should
)

// Protocol is the REST Model Control Protocol.
var Protocol = sync.OnceValue(func() *engine.Protocol {
	return &engine.Protocol{
		Name: reports.Control,
		Sections: []string{
			sectionServer, sectionModels, sectionInference, sectionTools,
			sectionModules, sectionMonitoring, sectionWire, sectionAccess,
		},
		// From the wire inwards, so that a fault is reported by the first check that can see it.
		Checks: withOccasions(slices.Concat(
			in(sectionAccess, credentialsAccepted()),
			in("", answerChecks()...),
			in(sectionInference, inferenceAnswerChecks()...),
			in(sectionWire, wireChecks()...),
			in("", shapeChecks()...),
			in(sectionServer, serverChecks()...),
			in(sectionModels, modelChecks()...),
			in(sectionInference, slices.Concat(textChecks(), streamChecks(), imageChecks(), speechChecks(), routingChecks())...),
			in(sectionTools, toolChecks()...),
			in(sectionModules, moduleChecks()...),
			in(sectionMonitoring, monitoringChecks()...),
			in("", unknownChecks()...),
			in(sectionWire, routeChecks()...),
			in(sectionAccess, accessChecks()...),
		)),
		Essential: []*engine.Probe{probeDiscover},
		Drive:     drive,
	}
})

// in fills in what the checks of a section have in common.
func in(section string, checks ...engine.Check) []engine.Check {
	for i := range checks {
		c := &checks[i]
		c.Section, c.Profile = cmp.Or(c.Section, section), cmp.Or(c.Profile, profileCore)
		heading := c.Section
		if heading == sectionWire || heading == sectionAccess {
			heading = "Implementation Notes"
		}
		c.Source = "MCP Standard Methods, " + heading
	}
	return checks
}

// with gives a check's body the observations of the run.
func with(body func(*engine.Judge, *observations)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		seen, _ := j.Seen.(*observations)
		body(j, seen)
	}
}

func probes(list ...*engine.Probe) []*engine.Probe { return list }
