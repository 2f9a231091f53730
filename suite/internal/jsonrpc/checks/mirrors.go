package checks

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

const mirrorKeyword = "x-mcp-header"

// mirror is a tool's parameter that a client repeats in an HTTP header.
type mirror struct {
	header string
	path   []string
}

// findMirrors returns an inputSchema's valid x-mcp-header annotations, and what is wrong with the others.
func findMirrors(schema any) ([]mirror, []schemas.Violation) {
	search := mirrorSearch{taken: map[string]bool{}}
	search.visit(client.ObjectAt(schema), nil, nil, true)
	return search.found, search.violations
}

type mirrorSearch struct {
	found      []mirror
	violations []schemas.Violation
	taken      map[string]bool
}

// visit goes only where subschemas stand, since a default or a property's name may spell the keyword too.
func (s *mirrorSearch) visit(schema object, at, path []string, reachable bool) {
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		value, here := schema[keyword], append(slices.Clip(at), keyword)
		switch keyword {
		case mirrorKeyword:
			s.inspect(schema, here, path, reachable)
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			members := client.ObjectAt(value)
			for _, name := range slices.Sorted(maps.Keys(members)) {
				s.visit(client.ObjectAt(members[name]), append(slices.Clip(here), name), append(slices.Clip(path), name), reachable && keyword == "properties")
			}
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
			"unevaluatedItems", "additionalProperties", "unevaluatedProperties", "propertyNames":
			s.visit(client.ObjectAt(value), here, path, false)
			for i, branch := range client.ListAt(value) {
				s.visit(client.ObjectAt(branch), append(slices.Clip(here), strconv.Itoa(i)), path, false)
			}
		}
	}
}

func (s *mirrorSearch) inspect(schema object, at, path []string, reachable bool) {
	name := engine.Text(schema, mirrorKeyword)
	var expected string
	actual := match.Show(schema[mirrorKeyword])
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		expected = "the name of an HTTP header"
	case !reachable || len(path) == 0:
		expected = "none, except on a parameter that is reached through properties alone"
	case s.taken[strings.ToLower(name)]:
		expected = "a name that no other parameter has, in any letter case"
	case slices.ContainsFunc(typesOf(schema), func(t any) bool { return t == "number" || t == "object" || t == "array" }):
		expected, actual = "a parameter that is a string, an integer or a boolean", "the type "+match.Show(schema["type"])
	default:
		s.taken[strings.ToLower(name)] = true
		s.found = append(s.found, mirror{"Mcp-Param-" + name, path})
		return
	}
	s.violations = append(s.violations, schemas.Violation{Pointer: jsonvalue.Pointer(at...), Expected: expected, Actual: actual})
}

func typesOf(schema object) []any {
	if one, ok := schema["type"].(string); ok {
		return []any{one}
	}
	return client.ListAt(schema, "type")
}

// mirrorHeaders are the headers that a call with these arguments needs.
func mirrorHeaders(mirrors []mirror, arguments object) map[string]string {
	headers := map[string]string{}
	for _, m := range mirrors {
		switch value, _ := engine.Field(arguments, m.path...); value := value.(type) {
		case nil, object, []any:
		case float64:
			headers[m.header] = strconv.FormatFloat(value, 'f', -1, 64)
		default:
			headers[m.header] = client.HeaderValue(fmt.Sprint(value))
		}
	}
	return headers
}
