package rest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

// server is what a run knows of its target.
type server struct {
	plan plan.Plan
	// clips is set for evidence of edition 1, which went by the start of an id or a refusal.
	clips bool
	// opening holds the first reads, by endpoint id.
	opening                           map[string]*call
	models, tools, resources, modules *listing
	// kinds holds, by id, what the capabilities of the models tell.
	kinds map[string]kindSet
	// resting is the active model as it was shown before anything was changed.
	resting reading

	mu     sync.Mutex
	model  modelState
	module moduleStates
	// spellings remembers how the server wants each id written.
	spellings map[string]string
	// calls is every call but those of the clean-up.
	calls []*call
	// valid holds, by endpoint id, the calls that a conforming server answers with a success.
	valid map[string][]*call
	// setAside holds answers that are no evidence: not the server's own, or disturbed by another request.
	setAside map[*engine.Exchange]bool
	// hardText holds the first text model's calls with the hardest values, which the other models get too.
	hardText []*call
}

// client sends the requests of one probe.
type client struct {
	*engine.Step
	*server
}

// probe is Probe.Probe with a client.
func probe[P, T any](parent engine.Probe[P], name string, effect engine.Effect, send func(client, P) T) engine.Probe[T] {
	return probes(parent, name, effect, func(c client, in P) []T { return []T{send(c, in)} })
}

// probes is Probe.Probes with a client.
func probes[P, T any](parent engine.Probe[P], name string, effect engine.Effect, send func(client, P) []T) engine.Probe[T] {
	return parent.Probes(name, effect, func(s *engine.Step, in P) []T { return send(clientFor(s), in) })
}

// noted is what one probe, or several, noted of the server. A check that finds nothing there does not apply, for the reason given.
func noted[P, T any](by engine.Probe[P], none string, pick func(*server) []T) engine.Probe[T] {
	return discovered.Select(func(s *engine.Step, target *server) []T {
		s.NotApplicable(none)
		return pick(target)
	}).Beside(by)
}

func clientFor(s *engine.Step) client { return client{s, discovered.Results(s)[0]} }

func (c client) as(name string, effect engine.Effect) client {
	return client{c.As(name, effect), c.server}
}

// send makes one call.
func (c client) send(one *call) *call { return c.sendAll(one)[0] }

// sendAll makes the calls at once.
func (c client) sendAll(calls ...*call) []*call {
	c.Map(calls, c.reach)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, sent := range calls {
		// A visit's requests overlap, and what one of them learnt would steer the others by chance.
		if sent.visit == nil {
			c.learnSpelling(sent)
		}
		if !sent.request.Cleanup {
			c.model.note(sent)
			c.module.note(sent)
			c.calls = append(c.calls, sent)
		}
	}
	return calls
}

// expectSuccess hands a call to the checks of its endpoint.
func (s *server) expectSuccess(c *call) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.valid[c.endpoint.ID] = append(s.valid[c.endpoint.ID], c)
	return c
}

func (s *server) learnSpelling(c *call) {
	if c.OK() && c.id != "" {
		s.spellings[c.item()] = c.spelling
	}
}

// spellingsFor is the ways to write a call's id, with the one that is known to work first.
func (s *server) spellingsFor(c *call) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	forms := spellings(c.id)
	if known := slices.Index(forms, cmp.Or(c.spelling, s.spellings[c.item()])); known > 0 {
		forms[0], forms[known] = forms[known], forms[0]
	}
	return forms
}

// reach sends a call with its id in each legal spelling until one is recognised.
// When none is, the first attempt is the one that counts.
func (c client) reach(one *call) *call {
	one.server, one.request.Cleanup = c.server, c.Name() == cleanup
	if one.endpoint.ID == activeRoute {
		one.request.Follows = c.model.change
	}
	forms := c.spellingsFor(one)
	for i, spelling := range forms {
		request := one.request
		request.Path = fill(one.endpoint.Path, spelling) + one.query
		if Clip(one.id) != one.id && !c.clips {
			// Ids that begin alike must not share a key in the replay.
			request.Subject += " " + one.id
		}
		if i > 0 {
			request.Step += " (spelling " + strconv.Itoa(i+1) + ")"
		}
		x := c.Send(request)
		if len(forms) > 1 && spelling == spellings(one.id)[0] {
			one.encoded = x
		}
		if i == 0 || x.OK() || x.Refused() {
			one.Exchange, one.spelling = x, spelling
		}
		if request.Invalid || !unrecognised(x, request.Method) {
			break
		}
	}
	return one
}

// done reports whether a change back succeeded. Headers alone do not show it.
func (c client) done(back *call) bool { return back.OK() && (back.Trouble == nil || !c.Corrected(2)) }

// leftChanged reports state that could not be put back, with the call that would do it.
func (c client) leftChanged(what string, undo *call) {
	request := undo.request
	request.Path = fill(undo.endpoint.Path, c.spellingsFor(undo)[0])
	c.LeftChanged(what, request)
}

// cleanup names the requests that put the server back. They are sent even after the run has stopped.
const cleanup = "restore"

func (c client) restore() {
	c = c.as(cleanup, engine.State)
	// Modules come first, since a model may depend on one.
	modules := c.restoreModules()
	if c.restoreModel() && modules && c.Stopped() != "" && (c.model.touched || c.module.touched) {
		c.Note("The active model and the modules are as they were before the run.")
	}
}

// linkCauses makes each call depend on the plainer ones beside it. For an invalid call that
// failed just as every valid one to its endpoint did, that is the first of those.
func (s *server) linkCauses() {
	for _, c := range s.calls {
		if c.request.Invalid && c.basis == nil && (c.Trouble != nil || c.Status() >= http.StatusInternalServerError) {
			valid := s.sentValid(c.endpoint.ID)
			if len(valid) == 0 && c.request.Inference && c.TimedOut() && !s.clips {
				// A model that hung on one route was not asked on the other.
				valid = append(s.sentValid(namedRoute), s.sentValid(activeRoute)...)
			}
			if len(valid) > 0 && !slices.ContainsFunc(valid, func(v *call) bool { return v.OK() && v.Whole() }) {
				c.after(valid[0])
			}
		}
		for _, plainer := range c.basis {
			c.DependsOn(plainer)
		}
	}
}

// sentValid is the valid calls to an endpoint that were sent, or that a dry run would send.
func (s *server) sentValid(endpointID string) []*call {
	return slices.DeleteFunc(slices.Clone(s.valid[endpointID]), func(c *call) bool { return !c.Sent() && !c.OK() })
}
