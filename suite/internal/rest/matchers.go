package rest

import (
	"errors"
	"fmt"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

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

// fit is conformTo for the schema of an endpoint's answer, by the run's edition.
func fit(g *engine.G, schema *schemas.Schema, level schemas.Level) Matcher {
	if g.Corrected(2) {
		return conformTo(schema, level)
	}
	return withJSON(func(x *engine.Exchange) []schemas.Violation { return schema.Validate(nullsMistyped(x.Value()), level) })
}

// conformTo matches a body against one level of a schema.
func conformTo(schema *schemas.Schema, level schemas.Level) Matcher {
	return withJSON(func(x *engine.Exchange) []schemas.Violation {
		return x.Remembered([2]any{schema, level}, func() []schemas.Violation { return schema.Validate(x.Value(), level) })
	})
}

// withJSON validates a body that is JSON. One that is not is another check's finding.
func withJSON(validate func(*engine.Exchange) []schemas.Violation) Matcher {
	return Fallible(func(s engine.Subject) ([]Mismatch, error) {
		switch err := s.Recorded().JSONError(); {
		case err == nil:
			return Violations(validate(s.Recorded())), nil
		case errors.Is(err, schemas.ErrLimit):
			return nil, err
		}
		return nil, nil
	})
}

// nullsMistyped shows a value as edition 1 saw it, to which a null member was present and of
// the wrong type. It leaves the members whose null means to both editions the same.
func nullsMistyped(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = nullsMistyped(item)
		}
		return items
	case object:
		members := object{}
		for name, member := range value {
			if member == nil && !slices.Contains([]string{"activeModel", "modelInfo", "previousModel", "response"}, name) {
				member = false
			}
			members[name] = nullsMistyped(member)
		}
		return members
	}
	return value
}

// shows reports whether an answer has a member that only the standard's example gives. Null counts as absent.
func shows(run interface{ Corrected(edition int) bool }, c *call, member string) bool {
	value, present := c.Field(member)
	return value != nil || present && !run.Corrected(2)
}
