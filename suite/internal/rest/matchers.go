package rest

import (
	"errors"
	"fmt"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// expect is the judge that holds every call to the same matcher.
func expect(matcher Matcher) func(*engine.G, *call) {
	return func(g *engine.G, c *call) { g.Expect(c).To(matcher) }
}

// expectOfAnswer is expect for the rules of the wire.
func expectOfAnswer(matcher Matcher) func(*engine.G, *engine.Exchange) {
	return func(g *engine.G, x *engine.Exchange) { g.Expect(x).To(matcher) }
}

// succeed matches a whole answer with a 2xx.
func succeed() Matcher { return And(BeComplete(), beASuccess()) }

// beASuccess matches a 2xx, and quotes what the server said instead.
func beASuccess() Matcher {
	return New(func(c *call) []Mismatch {
		if c.OK() {
			return nil
		}
		if said := c.Text("error", "message") + c.Text("error"); said != "" {
			return []Mismatch{{Where: "status", Expected: "a 2xx", Actual: fmt.Sprintf("%d, saying %s", c.Status(), Show(said))}}
		}
		return Differs("status", "a 2xx", c.Status())
	})
}

func beAFailure() Matcher { return HaveStatus(Described("an error", Not(BeInClass(2)))) }

// fit matches a body against one level of a schema. One that is not JSON is another check's finding.
func fit(g *engine.G, schema *schemas.Schema, level schemas.Level) Matcher {
	return Fallible(func(s engine.Subject) ([]Mismatch, error) {
		x := s.Recorded()
		var found []schemas.Violation
		switch err := x.JSONError(); {
		case errors.Is(err, schemas.ErrLimit):
			return nil, err
		case err == nil && !g.Corrected(2) && schema.Name() != "error":
			found = schema.Validate(nullsMistyped(x.Value()), level)
		case err == nil:
			found = x.Remembered([2]any{schema, level}, func() []schemas.Violation { return schema.Validate(x.Value(), level) })
		}
		return Violations(found), nil
	})
}

// nullsMistyped shows a value as edition 1 saw it, to which a null member was present and of
// the wrong type. It leaves the members whose null means to both editions the same.
func nullsMistyped(value any) any {
	value = jsonvalue.MapChildren(value, nullsMistyped)
	members := jsonvalue.Object(value)
	for name, member := range members {
		if member == nil && !slices.Contains([]string{"activeModel", "modelInfo", "previousModel", "response"}, name) {
			members[name] = false
		}
	}
	return value
}

// shows reports whether an answer has a member that only the standard's example gives. Null counts as absent.
func shows(run interface{ Corrected(edition int) bool }, c *call, member string) bool {
	value, present := c.Field(member)
	return value != nil || present && !run.Corrected(2)
}
