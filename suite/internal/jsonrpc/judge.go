package jsonrpc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// trial is a call under judgement. Pointers lead into the message, whatever frames it.
type trial struct {
	*call
	judge *engine.Judge
}

func seen(j *engine.Judge) *run { return j.Seen.(*run) }

// onStep judges the calls of one step. A call counts as judged once the body asserts something of it.
func onStep(step string, body func(trial)) func(*engine.Judge) {
	return onStepWhere(step, anyCall, body)
}

// onStepWhere is onStep for a check that concerns only some of the calls, and is not held up by the others.
func onStepWhere(step string, concerns func(*call) bool, body func(trial)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		for _, c := range seen(j).calls {
			if c.ask.step == step && concerns(c) && c.last() && !c.void && j.Usable(c.Exchange) {
				body(trial{c, j})
			}
		}
	}
}

func inStateless(c *call) bool { return c.conv.stateless() }

func inHandshake(c *call) bool { return !c.conv.stateless() }

func inStatelessHTTP(c *call) bool { return c.conv.stateless() && !c.conv.run.stdio() }

// wherever judges a rule in each whole, ordinary call of a revision from the one given.
// It passes over calls that a gate has faulted.
func wherever(since revision, body func(trial)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		// Without server/discover, next to nothing is asked in the stateless revision.
		if c := seen(j).stateless; since >= wire.V20250618 && c != nil && c.capabilitiesUnknown() {
			j.BlockedBy(c.opening.Exchange)
		}
		for _, c := range seen(j).calls {
			if c.ordinary() && c.conv.since(since) && c.Whole() && c.usable() {
				body(trial{c, j})
			}
		}
	}
}

// usable is Judge.Usable for a check that can do without the call, and so still runs.
func (c *call) usable() bool { return new(engine.Judge).Usable(c.Exchange) }

// judged counts the call as evidence.
func (t trial) judged() *engine.Answer { return t.judge.On(t.Exchange) }

func (t trial) expect(where string, actual any) engine.Assertion {
	return t.judged().Expect(where, actual)
}

func (t trial) fault(where, expected, actual string) { t.judged().Fault(where, expected, actual) }

// faults records violations found in the value at a pointer, and reports whether there were none.
func (t trial) faults(pointer string, violations []schemas.Violation) bool {
	answer := t.judged()
	for _, v := range violations {
		answer.Fault(pointer+v.Pointer, v.Expected, v.Actual)
	}
	return len(violations) == 0
}

// conforms holds the value at a pointer to one of our definitions, in the call's revision.
func (t trial) conforms(pointer string, value any, definition string) bool {
	return t.faults(pointer, wire.Definition(t.conv.revision, definition).Validate(value, schemas.Must))
}

// expectResult demands a result of a shape.
func (t trial) expectResult(definition string) bool {
	if response := t.response(); response.failed() || !response.has("result") {
		t.fault("response", "a result", t.outcome())
		return false
	}
	return t.conforms("/result", t.result(), definition)
}

// expectError demands a JSON-RPC error, with one of the codes if any are given.
func (t trial) expectError(codes ...int) bool {
	response := t.response()
	t.judged()
	if response.failed() && (len(codes) == 0 || slices.Contains(codes, response.code())) {
		return true
	}
	expected := "a JSON-RPC error"
	if len(codes) > 0 {
		names := make([]string, len(codes))
		for i, code := range codes {
			names[i] = strconv.Itoa(code)
		}
		expected = "the error " + strings.Join(names, " or ")
	}
	t.fault("response", expected, t.outcome())
	return false
}

func expectInvalidParams(t trial) { t.expectError(codeInvalidParams) }

// expectStatus demands an HTTP status. Over stdio there is none to demand.
func (t trial) expectStatus(status int) bool {
	if t.conv.run.stdio() {
		return true
	}
	if t.Response == nil {
		return t.judged().Complete()
	}
	return t.judged().ExpectStatus().To(gomega.Equal(status), strconv.Itoa(status))
}

// outcome describes what came back.
func (c *call) outcome() string {
	switch response := c.response(); {
	case response.value != nil:
		return response.outcome()
	case c.Trouble != nil:
		return "no response: " + c.Trouble.Message
	case c.conv.run.stdio():
		return "no response"
	default:
		return fmt.Sprintf("status %d with %s", c.Status(), engine.Show(c.Body()))
	}
}
