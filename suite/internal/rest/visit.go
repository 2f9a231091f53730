package rest

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// The two routes of inference, by endpoint id.
const (
	namedRoute  = "inference.named"
	activeRoute = "inference.active"
)

// stepPlain is the simplest valid request of each kind.
const stepPlain = "plain"

// The phases of a visit.
const (
	visitActivating = iota
	visitAsking
	visitLooking
	visitFollowingUp
	visitVarying
	visitLeaving
)

// visit is one model's turn: it is made the active one, and asked on both routes.
type visit struct {
	*subject
	// obstacle is the answer that shows why the model is not active, if it is not.
	obstacle *call
	routes   []string
	// twin is an inactive model of the same kind, to be asked at the same time: only
	// such a model could be served by the active one unnoticed.
	twin *subject

	mu    sync.Mutex
	calls []*call
	// disturbed is set when the answers count for nothing, and the visit was made again.
	disturbed bool
}

// visits goes through the chosen models in turn.
var visits = modelChoice.Scope("", engine.Read, func(s *engine.Step, chosen *choice, use func(*visit)) {
	c := clientFor(s)
	for n, model := range chosen.subjects {
		v := &visit{subject: model}
		if i := slices.IndexFunc(chosen.subjects[:n], func(earlier *subject) bool { return earlier.kinds[0] == model.kinds[0] }); i >= 0 && !c.model.askedInactive {
			v.twin = chosen.subjects[i]
		}
		use(v)
		if v.disturbed = len(v.calls) > 0 && c.mayHaveSwapped(v); v.disturbed {
			c.endVisit(v)
			v = &visit{subject: model}
			use(v)
		}
		c.endVisit(v)
	}
}).In(phaseVisits)

// mayHaveSwapped reports whether asking the twin may have changed the model under the other requests.
func (c client) mayHaveSwapped(v *visit) bool {
	return v.twin != nil && (c.model.current != v.id || slices.ContainsFunc(v.calls, func(asked *call) bool {
		return asked.Sent() && !asked.request.Invalid && (!asked.OK() || cmp.Or(asked.Text("modelId"), v.id) != v.id)
	}))
}

func (c client) endVisit(v *visit) {
	// The order of arrival is left to chance, and later probes choose among these calls.
	slices.SortStableFunc(v.calls, func(a, b *call) int { return slices.Index(v.kinds, a.kind) - slices.Index(v.kinds, b.kind) })
	for _, asked := range v.calls {
		c.learnSpelling(asked)
		if v.disturbed {
			c.setAside[asked.Exchange] = true
		} else if asked.isPlain() && !v.wantsActivation() {
			c.expectSuccess(asked)
		}
	}
}

// wantsActivation reports whether an inactive model refused. A server may ask for activation first, so that proves nothing.
func (v *visit) wantsActivation() bool {
	return v.obstacle != nil && slices.ContainsFunc(v.calls, func(c *call) bool { return c.isPlain() && c.rejected() })
}

func (c *call) isPlain() bool { return c.request.Step == stepPlain || c.request.Step == stepExample }

// readyVisits are visits whose model is active, if the run could make it so.
var readyVisits = visits.Select(func(s *engine.Step, v *visit) []*visit {
	visitActivation.Results(s)
	c := clientFor(s)
	if v.routes = []string{namedRoute}; !c.model.canSwitch && (!c.model.known || c.model.current != v.id) {
		v.obstacle = c.resting.status
	}
	if v.obstacle == nil {
		v.routes = append(v.routes, activeRoute)
	}
	if v.obstacle != nil || !c.model.canSwitch || !c.Wants(askInactive) {
		v.twin = nil
	}
	return []*visit{v}
})

// asking is a client during a visit, for one kind of request.
type asking struct {
	client
	*visit
	kind schemas.Kind
	// leads is set for the first model of its kind, which gets every request and not only the plain ones.
	leads bool
}

// modelProbe sends requests to each chosen model of a kind.
func modelProbe[T any](kind schemas.Kind, name string, send func(asking) []T) engine.Probe[T] {
	return probes(readyVisits, name, engine.Inference, func(c client, v *visit) []T {
		if !slices.Contains(v.kinds, kind) {
			return nil
		}
		chosen := c.chosen().byKind[kind]
		for _, note := range chosen.notes {
			c.Note(note)
		}
		return send(asking{c, v, kind, chosen.ids[0] == v.id})
	}).In(visitAsking)
}

// to prepares a request to the visited model.
func (a asking) to(route, step string) *call {
	c := to(namedRoute, a.id, step)
	if route == activeRoute {
		c = to(activeRoute, "", step)
		c.request.Subject += " " + Clip(a.id)
	}
	c.visit, c.kind, c.request.Group = a.visit, a.kind, a.id
	return c
}

// onRoutes prepares a request for each route that the model can be asked on.
func (a asking) onRoutes(prepare func(route string) *call) []*call {
	return lists.Map(a.routes, prepare)
}

// ask sends requests to the visited model.
func (a asking) ask(calls ...*call) []*call {
	a.sendAll(calls...)
	a.visit.mu.Lock()
	defer a.visit.mu.Unlock()
	a.visit.calls = append(a.visit.calls, calls...)
	return calls
}

// askBeside is ask for requests that vary a plainer one, and show nothing where that fails on their route.
// The plainer one goes first, so that a model that hangs is found out on it.
func (a asking) askBeside(plainer engine.Probe[*call], calls ...*call) []*call {
	basis := plainer.Results(a.Step)
	a.ask(calls...)
	for _, c := range calls {
		if i := slices.IndexFunc(basis, func(plain *call) bool { return plain.endpoint.ID == c.endpoint.ID }); i >= 0 {
			c.after(basis[i])
		}
	}
	return calls
}

// mistakes sends the leading model of a kind requests that are wrong on purpose.
func mistakes(kind schemas.Kind, name string, plain engine.Probe[*call], prepare func(asking) []*call) engine.Probe[*call] {
	return kept(kind, modelProbe(kind, name, func(a asking) []*call {
		if !a.leads {
			return nil
		}
		return a.askBeside(plain, lists.Map(prepare(a), func(c *call) *call { return c.invalid().alone() })...)
	}))
}

// asked is the call itself, also for a result that embeds one.
func (c *call) asked() *call { return c }

// kept is the results of a kind of model that count, for its checks.
func kept[T interface{ asked() *call }](kind schemas.Kind, asked engine.Probe[T]) engine.Probe[T] {
	return asked.Select(func(s *engine.Step, result T) []T {
		switch v := result.asked().visit; {
		case v.disturbed:
		case !v.wantsActivation():
			return []T{result}
		case s.Allows(engine.State):
			s.BlockedBy(v.obstacle)
		default:
			s.NotRun(Show(v.id) + " refuses inference while it is not active; add state to --allow")
		}
		return nil
	}).Beside(askable("the server lists no "+string(kind)+" model", kind))
}

// served is the check that a kind of request is served at all.
func served(calls engine.Probe[*call], id, requirement, reason string, matcher Matcher) engine.Check {
	return calls.Must(id, requirement, reason, expect(matcher)).
		Blocking().With(engine.About{Layer: layerAnswer})
}

// responseShape is the check of a kind's answers against its schema, an inactive model's too.
func responseShape(kind schemas.Kind, calls engine.Probe[*call], requirement, reason string) engine.Check {
	inactive := servedInactive.Where(func(c *call) bool { return c.kind == kind }, "")
	return engine.Merge(calls, inactive.Optional()).Must("inference."+string(kind)+".shape", requirement, reason,
		func(g *engine.G, c *call) { g.Expect(c).To(fit(g, c.endpoint.Responses[kind], schemas.Must)) })
}

const neverJudged = " What a model says is never judged."
