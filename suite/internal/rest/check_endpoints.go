package rest

import (
	"fmt"
	"net/http"
	"sync"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// coverage is how the checks made from the endpoint table reach one endpoint.
type coverage struct {
	probe   *engine.Probe
	profile string
	absent  string
	// must and should put the schema's two levels in words. Where one is empty, the schema asks nothing at that level.
	must, should string
	// unknown is the probe that names something which does not exist, and noun is what.
	unknown *engine.Probe
	noun    string
}

const (
	noModels    = "the server lists no model"
	noResources = "the server lists no resource"
	noModules   = "the server lists no module"
)

// coverages is keyed by endpoint id.
var coverages = sync.OnceValue(func() map[string]coverage {
	return map[string]coverage{
		"server.info":   {probe: probeDiscover, must: "`name`, `version` and `status`"},
		"server.status": {probe: probeDiscover, must: "`status`, `activeModel` (a string or null), `uptime` (0 or more) and an ISO 8601 `timestamp`", should: "an offset in its `timestamp`"},
		"models.list":   {probe: probeDiscover, must: "`models`, each with a non-empty `id`", should: "a `name` and `version` for each model"},
		"models.get": {
			probe: probeModels, absent: noModels, must: "`id`", should: "`name`, `version` and `capabilities`",
			unknown: probeUnknown, noun: "model",
		},
		"models.activate":   {probe: probeActivate, absent: noModels, must: "`activeModel` and `status`", unknown: probeUnknownModel, noun: "model"},
		"models.deactivate": {probe: probeDeactivate, absent: noModels, must: "`status`", should: "`previousModel`"},
		"models.active":     {probe: probeDiscover, absent: "no model was active", must: "`activeModel`", should: "`modelInfo` while a model is active"},
		named:               {unknown: probeUnknownInfer, noun: "model"},
		"tools.list":        {probe: probeDiscover, must: "`tools`, each with a `name`", should: "a `description` for each tool"},
		"tools.call":        {probe: probeTools, profile: profileTools, absent: "the server lists no tool", unknown: probeUnknownTool, noun: "tool"},
		"resources.list":    {probe: probeDiscover, must: "`resources`, each with a `uri`", should: "a `description` for each resource"},
		"resources.read":    {probe: probeResources, profile: profileResources, absent: noResources, unknown: probeUnknown, noun: "resource"},
		"modules.list":      {probe: probeDiscover, must: "`modules`, each with a `name`", should: "a `version` and `status` for each module"},
		"modules.get": {
			probe: probeModules, profile: profileModules, absent: noModules, must: "`name`", should: "`version`, `description` and `endpoints`, whose items are strings",
			unknown: probeUnknown, noun: "module",
		},
		"modules.enable":  {probe: probeSwitch, profile: profileModules, absent: noModules, must: "`name` and `status`", unknown: probeUnknownModule, noun: "module"},
		"modules.disable": {probe: probeSwitch, profile: profileModules, absent: noModules, must: "`name` and `status`", unknown: probeUnknownModule, noun: "module"},
		"health.check":    {probe: probeDiscover, must: "`status`", should: "`checks`"},
		"metrics.read":    {probe: probeDiscover, must: "no negative `requests`, `averageResponseTime` or `errorRate`", should: "`requests`, `averageResponseTime` and an `errorRate` of at most 1"},
	}
})

// forEndpoints makes checks from each row of the endpoint table.
func forEndpoints(build func(schemas.Endpoint, coverage) []engine.Check) (all []engine.Check) {
	for _, endpoint := range schemas.Endpoints() {
		for _, c := range build(endpoint, coverages()[endpoint.ID]) {
			c.ID, c.Section, c.Endpoint = endpoint.ID+"."+c.ID, endpoint.Section, endpoint.String()
			all = append(all, c)
		}
	}
	return all
}

func beSuccess() types.GomegaMatcher { return And(BeNumerically(">=", 200), BeNumerically("<", 300)) }

func beClientError() types.GomegaMatcher {
	return And(BeNumerically(">=", 400), BeNumerically("<", 500))
}

// succeeds faults anything but a whole 2xx, and quotes what the server said instead.
func succeeds(a *engine.Answer) bool { return a.Complete() && began(a, "a 2xx") }

func began(a *engine.Answer, expected string) bool {
	if a.OK() {
		return true
	}
	said := a.Text("error", "message") + a.Text("error")
	if said == "" {
		return a.ExpectStatus().To(beSuccess(), expected)
	}
	a.Fault("status", expected, fmt.Sprintf("%d, saying %s", a.Status(), engine.Show(said)))
	return false
}

func answerChecks() []engine.Check {
	return forEndpoints(func(endpoint schemas.Endpoint, cover coverage) []engine.Check {
		if cover.probe == nil {
			return nil
		}
		outcome := map[string]string{
			"health.check":  ", or with 503 when unhealthy",
			"models.active": ", or with a 4xx when no model is active",
		}[endpoint.ID]
		return []engine.Check{{
			ID: "answers", Level: must, Profile: cover.profile, Gate: true, Probes: probes(cover.probe), Absent: cover.absent,
			Requirement: fmt.Sprintf("%s answers a valid request in time with a 2xx%s.", endpoint, outcome),
			Reason:      "The standard lists the route. Whatever a list names has to be reachable there, percent-encoded as one segment or raw.",
			Judge: with(func(j *engine.Judge, o *observations) {
				each(j, o.expected[endpoint.ID], func(a *engine.Answer, c *call) {
					switch {
					case !a.Complete(), isUnhealthy(a.Exchange):
					case c.encoded != nil && unrecognised(c.Exchange, endpoint.Method):
						began(a, "a 2xx with the id either percent-encoded or raw")
					default:
						began(a, "a 2xx")
					}
				})
			}),
		}}
	})
}

func shapeChecks() []engine.Check {
	return forEndpoints(func(endpoint schemas.Endpoint, cover coverage) (checks []engine.Check) {
		atLevel := func(level schemas.Level) func(*engine.Judge) {
			return with(func(j *engine.Judge, o *observations) {
				each(j, o.expected[endpoint.ID], func(a *engine.Answer, c *call) {
					conforms(j, a, endpoint.Response, level)
					// The schema cannot know that a model was active, and so allows null.
					if _, present := c.Field("previousModel"); level == schemas.Should && c.endpoint.ID == "models.deactivate" && present && !shows(j, c, "previousModel") {
						a.Fault("/previousModel", "the model that was active", "null")
					}
				})
			})
		}
		if cover.must != "" {
			checks = append(checks, engine.Check{
				ID: "shape", Level: must, Profile: cover.profile, Probes: probes(cover.probe), Absent: cover.absent,
				Requirement: fmt.Sprintf("%s returns an object with %s, and any member from the standard's example has that JSON type or is null.", endpoint, cover.must),
				Reason:      "The standard's \"Returns\" line names these members, or a client needs them to address a thing. Extra members and other values are legal.",
				Judge:       atLevel(schemas.Must),
			})
		}
		if cover.should != "" {
			checks = append(checks, engine.Check{
				ID: "fields", Level: should, Profile: cover.profile, Probes: probes(cover.probe), Absent: cover.absent,
				Requirement: fmt.Sprintf("%s has %s.", endpoint, cover.should),
				Reason:      "Only the standard's example shows this, but clients are written from the example.",
				Judge:       atLevel(schemas.Should),
			})
		}
		return checks
	})
}

// unknownChecks are in the core profile, because they apply to a server with empty lists too.
func unknownChecks() []engine.Check {
	return forEndpoints(func(endpoint schemas.Endpoint, cover coverage) []engine.Check {
		if cover.unknown == nil {
			return nil
		}
		pair := notFoundChecks(endpoint.String()+" for an unknown "+cover.noun, cover.unknown, func(o *observations) []*call {
			return []*call{o.unknown[endpoint.ID]}
		})
		pair[0].ID, pair[1].ID = "unknown", "unknown-404"
		pair[0].Absent, pair[1].Absent = cover.absent, cover.absent
		return pair
	})
}

func notFoundChecks(what string, p *engine.Probe, calls func(*observations) []*call) []engine.Check {
	return []engine.Check{{
		Level: must, Gate: true, Probes: probes(p),
		Requirement: what + " is not a success.",
		Reason:      "A client cannot tell what exists if everything succeeds.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, calls(o), func(a *engine.Answer, _ *call) { a.ExpectStatus().To(Not(beSuccess()), "an error") })
		}),
	}, {
		Level: should, Probes: probes(p),
		Requirement: what + " is a 404.",
		Reason:      "The standard names no status, but any other tells the client to fix or retry the wrong thing.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, calls(o), func(a *engine.Answer, _ *call) { a.ExpectStatus().To(Equal(http.StatusNotFound), "404") })
		}),
	}}
}

// uniqueCheck is for the lists whose items are addressed by one member.
func uniqueCheck(endpointID, field string, list func(*observations) *listing) engine.Check {
	endpoint := schemas.EndpointByID(endpointID)
	return engine.Check{
		ID: endpointID + ".unique", Level: must, Endpoint: endpoint.String(), Probes: probes(probeDiscover),
		Requirement: fmt.Sprintf("No two items of %s have the same `%s`.", endpoint, field),
		Reason:      "It is the item's address, so a second item with the same one cannot be reached.",
		Judge: with(func(j *engine.Judge, o *observations) {
			l := list(o)
			if l.unusable {
				j.BlockedBy(l.call.Exchange)
			}
			each(j, []*call{l.call}, func(a *engine.Answer, _ *call) {
				for _, it := range l.repeated {
					a.Fault(l.pointer(it, field), "a value that no earlier item has", engine.Show(it.id))
				}
			})
		}),
	}
}

// clientMistake is a check that requests which are wrong on purpose get a 4xx.
func clientMistake(id, what, profile, absent, step string, p *engine.Probe) engine.Check {
	return engine.Check{
		ID: id, Level: should, Profile: profile, Probes: probes(p), Absent: absent,
		Requirement: what + " gets a 4xx.",
		Reason:      "The standard names no status for it, but a 2xx hides the client's mistake and a 5xx blames the server and invites a retry.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, o.mistakes[step], func(a *engine.Answer, _ *call) { a.ExpectStatus().To(beClientError(), "a 4xx") })
		}),
	}
}
