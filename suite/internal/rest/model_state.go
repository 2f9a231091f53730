package rest

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// reading is the active model as the two endpoints that show it answered at one time.
type reading struct{ status, active *call }

// activeIn reads an answer's activeModel, which is empty for none.
func activeIn(c *call) (id string, shown bool) {
	member, present := c.Field("activeModel")
	id, isString := member.(string)
	return id, c.OK() && present && (isString || member == nil) && len(id) <= maxID
}

// shown is what each readable endpoint says.
func (v reading) shown() []string {
	var ids []string
	for _, c := range []*call{v.status, v.active} {
		if id, ok := activeIn(c); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// says reports whether either endpoint shows the model.
func (v reading) says(id string) bool { return slices.Contains(v.shown(), id) }

// model is the active model, when the endpoints do not contradict each other.
func (v reading) model() (id string, known bool) {
	ids := slices.Compact(v.shown())
	if len(ids) != 1 {
		return "", false
	}
	return ids[0], true
}

// unreadable is the answer to blame when the active model is not known.
func (v reading) unreadable() *call {
	if _, shown := activeIn(v.status); !shown {
		return v.status
	}
	return v.active
}

func (v reading) is(id string) bool {
	model, known := v.model()
	return known && model == id
}

// modelState is what the run knows of the active model.
type modelState struct {
	// original is the model to put back, or empty for none. It means nothing unless known.
	original string
	known    bool
	// current is our best belief, and latest the reading that it rests on.
	current string
	latest  reading
	// change is the last request that was meant to change it.
	change *engine.Exchange
	// touched is set once we sent anything that might change it, and switched while we may have moved it off the original.
	switched, touched bool
	// outstanding holds the changes that were neither answered nor seen to land, oldest first.
	outstanding []*call
	// canSwitch is whether the run may activate other models, and irreversible is the
	// answer that showed that activation cannot be trusted to undo a deactivation.
	canSwitch    bool
	irreversible *call
	// activations are those that the checks judge, and repeats activated the model that was active already.
	activations []*change
	repeats     []*call
	// doubted is a failed activation of the original model, which only a switch to another can explain.
	doubted *call
	// askedInactive is set once an inactive model was asked for inference.
	askedInactive bool
}

// activated is the first activation that succeeded, of a model that wanted accepts or of any.
func (m *modelState) activated(wanted func(id string) bool) *call {
	for _, a := range m.activations {
		if a.post.OK() && (wanted == nil || wanted(a.post.id)) {
			return a.post
		}
	}
	return nil
}

// note takes account of what a call may have done to the active model.
func (m *modelState) note(c *call) {
	changes := c.endpoint.ID == "models.activate" || c.endpoint.ID == "models.deactivate"
	if !c.Sent() || c.Denied() || c.Refused() || !changes && !c.request.Inference {
		return
	}
	m.touched = true
	if !changes {
		return
	}
	m.change = c.Exchange
	if c.id != m.original && !c.rejected() {
		m.switched = true
		if c.outstanding() && c.request.Lasting {
			m.outstanding = append(m.outstanding, c)
		}
	}
}

// settleActiveModel takes the opening reading. Someone else may just have switched
// models, so a contradiction is read again before it is believed.
func (c client) settleActiveModel() {
	c.resting = c.keepReading(reading{c.opening["server.status"], c.opening["models.active"]}, true)
	if len(slices.Compact(c.resting.shown())) > 1 {
		c.resting = c.look("again", true, nil)
	}
	c.model.original, c.model.known = c.resting.model()
	c.model.current, c.model.latest = c.model.original, c.resting
}

// look reads the active model from both endpoints. mayBeActive is false straight after a deactivation.
func (c client) look(step string, mayBeActive bool, settled func(*engine.Exchange) bool) reading {
	m, v := &c.model, reading{to("server.status", "", step), to("models.active", "", step)}
	v.status.request.Settled, v.active.request.Settled = settled, settled
	v.status.request.Follows, v.active.request.Follows = m.change, m.change
	c.sendAll(v.status, v.active)
	// The latest change has landed if the reading shows what only it can have done.
	m.outstanding = slices.DeleteFunc(m.outstanding, func(post *call) bool { return post.Exchange == m.change && post.id != m.current && v.says(post.id) })
	if c.Name() == cleanup {
		return v
	}
	return c.keepReading(v, mayBeActive)
}

func (c client) keepReading(v reading, mayBeActive bool) reading {
	c.expectSuccess(v.status)
	// With no model active, a 4xx is one of the two legal answers.
	if id, _ := activeIn(v.status); !v.active.rejected() || id != "" && mayBeActive {
		c.expectSuccess(v.active)
	}
	if v.status.Sent() || v.active.Sent() {
		c.model.latest = v
	}
	if id, known := v.model(); known && !c.DryRun() {
		c.model.current = id
	}
	return v
}

// awaiting lets a server that answered 202 finish before its state is judged.
func awaiting(change *call, done func(active string) bool) func(*engine.Exchange) bool {
	if !change.hasStatus(http.StatusAccepted) {
		return nil
	}
	return func(x *engine.Exchange) bool { return done(x.Text("activeModel")) }
}

// restoreModel puts the active model back, or reports what is left and returns false.
func (c client) restoreModel() bool {
	m := &c.model
	if !m.known || !m.touched || c.DryRun() {
		return true
	}
	if !m.switched || len(m.outstanding) > 0 {
		// Some servers take inference as an activation.
		v := c.look("before", true, nil)
		if !m.switched && len(m.outstanding) == 0 && (v.says(m.original) || len(v.shown()) == 0 && m.current == m.original) {
			return true
		}
	}
	change, now := c.switchBack()
	if now == "" && len(m.outstanding) > 0 {
		now = "may yet become " + modelName(m.outstanding[0].id) + ", by a request that got no answer"
	}
	if now != "" {
		c.leftChanged(fmt.Sprintf("The active model %s; it was %s.", now, modelName(m.original)), change)
	}
	return now == ""
}

// switchBack sends its request whatever the server shows, since that may be stale. When it fails, now says how things stand.
func (c client) switchBack() (change *call, now string) {
	const attempts = 3
	original := c.model.original
	var v reading
	for i := range attempts {
		step := fmt.Sprint("attempt ", i+1)
		if change != nil && change.hasStatus(http.StatusConflict) && original != "" && c.model.irreversible == nil {
			c.send(to("models.deactivate", "", step))
		}
		change = c.changeBack(step, i)
		v = c.look(step, true, awaiting(change, func(active string) bool { return active == original }))
		if v.is(original) || c.done(change) && (v.says(original) || len(v.shown()) == 0) {
			return change, ""
		}
		if !change.Whole() || change.Refused() {
			break
		}
	}
	switch shown := v.shown(); {
	case len(shown) > 0:
		return change, "is " + modelName(shown[0])
	case c.model.current == original:
		return change, "may have been changed, and could not be read since"
	}
	return change, "could not be read, and was last known as " + modelName(c.model.current)
}

// changeBack varies the request between attempts, for a server that takes only one form.
func (c client) changeBack(step string, attempt int) *call {
	// The first attempt has the usual form: {} for an activation, and no body for a deactivation.
	change, withBody := to("models.activate", c.model.original, step), attempt%2 == 0
	if c.model.original == "" {
		change, withBody = to("models.deactivate", "", step), !withBody
	}
	if withBody {
		change.withJSON(object{})
	}
	return c.send(change)
}

func modelName(id string) string {
	if id == "" {
		return "none"
	}
	return Show(id)
}
