package rest

import (
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// conforms is Answer.Conforms for the schema of an endpoint's answer, by the run's edition.
func conforms(j *engine.Judge, a *engine.Answer, schema *schemas.Schema, level schemas.Level) {
	if j.Corrected(2) {
		a.Conforms(schema, level)
	} else if a.Parsed() {
		for _, v := range schema.Validate(nullsMistyped(a.Value()), level) {
			a.Fault(v.Pointer, v.Expected, v.Actual)
		}
	}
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
func shows(j *engine.Judge, c *call, member string) bool {
	value, present := c.Field(member)
	return value != nil || present && !j.Corrected(2)
}
