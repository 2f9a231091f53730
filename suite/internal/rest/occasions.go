package rest

import (
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// withOccasions has a check say "blocked", and not "not applicable", when a fault took its occasion away.
func withOccasions(checks []engine.Check) []engine.Check {
	for i, c := range checks {
		checks[i].Judge = with(func(j *engine.Judge, o *observations) {
			c.Judge(j)
			if !j.Idle() || !j.Corrected(2) {
				return
			}
			if cause := o.spoiler(c.ID); cause != nil {
				j.BlockedBy(cause.Exchange)
			}
		})
	}
	return checks
}

// spoiler returns the answer whose fault left a check with nothing to judge, if there is one.
func (o *observations) spoiler(id string) *call {
	switch {
	case among(id, "inference", "models.activate") && o.models.partial:
		return o.models.call
	case among(id, "tools.call") && o.tools.partial:
		return o.tools.call
	}
	for _, c := range o.occasions(id) {
		// An error that gave errors.not-empty nothing to judge has no envelope.
		if c != nil && (c.Faulted() || id == "errors.not-empty" && c.rejected()) {
			return c
		}
	}
	return nil
}

func among(id string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return engine.Matches(pattern, id) })
}

// occasions are the calls whose answers decide whether a check has anything to judge.
func (o *observations) occasions(id string) (calls []*call) {
	where := func(keep func(*call) bool) []*call {
		return slices.DeleteFunc(slices.Clone(o.calls), func(c *call) bool { return !keep(c) })
	}
	switch {
	case among(id, "json.body", "errors.not-under-2xx"):
		calls = o.calls
	case among(id, "errors.envelope", "errors.not-empty", "errors.no-stack-trace"):
		calls = where(func(c *call) bool { return c.request.Invalid })
	case among(id, "routes.encoded-ids"):
		calls = where(func(c *call) bool { return c.encoded != nil && !c.request.Invalid })
	case among(id, "server.status.uptime-rises"):
		calls = o.expected["server.status"]
	case among(id, "metrics.read.requests-grow"):
		calls = o.expected["metrics.read"]
	case among(id, "models.active.agrees-with-status"):
		calls = []*call{o.resting.status, o.resting.active}
	case among(id, "models.activate.refusal-changes-nothing"):
		calls = []*call{o.unknown["models.activate"]}
	case among(id, "models.deactivate.none-active", "inference.active.none-active*"):
		calls = slices.Concat(o.expected["server.status"], o.expected["models.active"])
	case among(id, "inference.stream.refuses-early"):
		calls = where(func(c *call) bool { return c.request.Probe == probeText || c.Step == stepNoPrompt })
	case among(id, "inference.image"):
		for _, i := range o.inferences {
			if i.kind == schemas.Image {
				calls = append(calls, i.call)
			}
		}
	case among(id, "modules.switch.list-follows"):
		calls = o.expected["modules.list"]
	}
	return calls
}
