package schemas

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xeipuuv/gojsonschema"
)

// Level is the strength of a requirement.
type Level string

const (
	// Must covers what the standard's prose and the formats that it names demand.
	Must Level = "must"
	// Should covers what only its examples show, or any client needs.
	Should Level = "should"
)

const maxViolations = 20

// Violation is one way in which a value breaks a schema, in plain words.
type Violation struct {
	Pointer  string // a JSON Pointer, such as "/models/0/id"; empty for the whole value
	Expected string // such as "a string"
	Actual   string // such as "the number 7", or "nothing"; shortened, with control characters escaped
}

// String gives the violation as one line, such as `/models/0/id: expected a string, got the number 7`.
func (v Violation) String() string {
	text := fmt.Sprintf("expected %s, got %s", v.Expected, v.Actual)
	if v.Pointer == "" {
		return text
	}
	return printable(v.Pointer) + ": " + text
}

// Validate returns up to 20 violations, sorted by place. At Should it returns only what that level adds to Must.
// The value is made of the types that Decode gives.
func (s *Schema) Validate(value any, level Level) []Violation {
	return inWords(s.findings(value, level, libraryOnly))
}

// ValidateRequest gives what Validate gives at Must, sooner, for a server that checks each request.
// A verdict on a server uses Validate, in which gojsonschema decides every assertion.
func (s *Schema) ValidateRequest(value any) []Violation {
	return inWords(s.findings(value, Must, withShortcuts))
}

func inWords(findings []finding) []Violation {
	var violations []Violation
	for _, f := range findings {
		violations = append(violations, f.violation())
	}
	return slices.Compact(violations)
}

func (s *Schema) findings(value any, level Level, by method) []finding {
	found := s.root().find(value, level, maxViolations, by)
	slices.SortStableFunc(found, func(a, b finding) int {
		return slices.CompareFunc(a.path, b.path, func(a, b step) int {
			return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.name, b.name))
		})
	})
	return found
}

// step leads from a value to one inside it: an array's item, or if index is negative an object's member.
type step struct {
	name  string
	index int
}

func memberStep(name string) step { return step{name: name, index: -1} }

type problem int

const (
	wrongValue problem = iota
	missingMember
	unknownMember
)

// finding is a violation before it is put in words. For a missing or unknown member, node describes the object.
type finding struct {
	problem problem
	path    []step
	node    *node
	value   any
}

func (f finding) pointer() string {
	var pointer jsontext.Pointer
	for _, s := range f.path {
		if s.index >= 0 {
			s.name = strconv.Itoa(s.index)
		}
		pointer = pointer.AppendToken(s.name)
	}
	return string(pointer)
}

func (f finding) name() string { return f.path[len(f.path)-1].name }

func (f finding) violation() Violation {
	switch f.problem {
	case missingMember:
		return Violation{f.pointer(), f.node.expectedMember(f.name()), "nothing"}
	case unknownMember:
		return Violation{f.pointer(), "no such field", Describe(f.value)}
	default:
		return Violation{f.pointer(), f.node.expected(), Describe(f.value)}
	}
}

// method says whether a walk may pass a value without asking gojsonschema.
type method int

const (
	libraryOnly method = iota
	withShortcuts
)

// walk visits a value and its schema together, until it has found limit violations.
type walk struct {
	limit int
	by    method
	path  []step
	found []finding
}

var walks = sync.Pool{New: func() any { return new(walk) }}

func (n *node) find(value any, level Level, limit int, by method) []finding {
	w := walks.Get().(*walk)
	defer walks.Put(w)
	w.limit, w.by = limit, by
	w.visit(n, value, level)
	found := w.found
	w.found = nil
	return found
}

func (w *walk) full() bool { return len(w.found) >= w.limit }

func (w *walk) report(p problem, n *node, value any, more ...step) {
	if !w.full() {
		w.found = append(w.found, finding{p, slices.Concat(w.path, more), n, value})
	}
}

func (w *walk) visit(n *node, value any, level Level) {
	if n == nil || w.full() {
		return
	}
	if level == Should {
		w.visit(n.should, value, Must)
	} else if !w.assert(n, value) {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		w.visitMembers(n, value, level)
	case []any:
		for i := 0; n.items != nil && i < len(value) && !w.full(); i++ {
			w.descend(step{index: i}, n.items, value[i], level)
		}
	}
	for _, part := range n.allOf {
		w.visit(part, value, level)
	}
	w.visitBranches(n, n.anyOf, false, value, level)
	w.visitBranches(n, n.oneOf, true, value, level)
	if n.condition != nil {
		if w.holds(n.condition, value) {
			w.visit(n.then, value, level)
		} else {
			w.visit(n.otherwise, value, level)
		}
	}
}

func (w *walk) descend(to step, n *node, value any, level Level) {
	w.path = append(w.path, to)
	w.visit(n, value, level)
	w.path = w.path[:len(w.path)-1]
}

// assert reports what the node's own keywords find, and whether the value is sound enough to look into.
func (w *walk) assert(n *node, value any) bool {
	if text, ok := value.(string); ok && n.format != nil && !n.format.matches(text) {
		w.report(wrongValue, n, value)
		return false
	}
	if n.assertions == nil || w.by == withShortcuts && n.shortcut.passes(value) {
		return true
	}
	result := must(n.assertions.Validate(gojsonschema.NewRawLoader(tame(value, n.looksDeep))))
	for _, failure := range result.Errors() {
		if failure.Type() != "required" {
			w.report(wrongValue, n, value)
			return false
		}
		w.report(missingMember, n, nil, memberStep(failure.Details()["property"].(string)))
	}
	return true
}

func (w *walk) visitMembers(n *node, object map[string]any, level Level) {
	if !n.closed && n.additional == nil && n.patterns == nil {
		for _, name := range n.names {
			if member, ok := object[name]; ok {
				w.descend(memberStep(name), n.properties[name], member, level)
			}
		}
		return
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		nodes := n.member(name)
		if nodes == nil && n.closed && level == Must {
			w.report(unknownMember, n, object[name], memberStep(name))
		}
		for _, member := range nodes {
			w.descend(memberStep(name), member, object[name], level)
		}
	}
}

// visitBranches handles anyOf, and oneOf if exclusive. Where only one branch could have been meant,
// its own violations say more than a list of the alternatives would.
func (w *walk) visitBranches(n *node, branches []*node, exclusive bool, value any, level Level) {
	if branches == nil {
		return
	}
	var meant, held []*node
	for _, branch := range branches {
		if (exclusive || held == nil) && branch.couldMean(value) {
			meant = append(meant, branch)
			if w.holds(branch, value) {
				held = append(held, branch)
			}
		}
	}
	switch {
	case level == Should:
		if held != nil {
			w.visit(held[0], value, Should)
		}
	case len(held) == 1:
	case len(meant) == 1:
		w.visit(meant[0], value, Must)
	default:
		w.report(wrongValue, n, value)
	}
}

// couldMean is false for a value of another type, and for an object whose tag (a const member) names another branch.
func (n *node) couldMean(value any) bool {
	object := asObject(value)
	for name, property := range n.properties {
		tag, tagged := property.keywords["const"].(string)
		if member, present := object[name]; tagged && present && member != tag {
			return false
		}
	}
	return n.admits(typeOf(value))
}

func (w *walk) holds(n *node, value any) bool { return n.find(value, Must, 1, w.by) == nil }

// tame replaces a number that would stall or panic gojsonschema with the nearest float64 that is finite,
// and zero only if the number is.
func tame(value any, deep bool) any {
	number, ok := value.(json.Number)
	if !ok {
		if deep {
			return mapChildren(value, func(child any) any { return tame(child, true) })
		}
		return value
	}
	text := string(number)
	if len(text) <= 40 && !strings.ContainsAny(text, "eE") {
		return value
	}
	nearest, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	switch {
	case math.IsInf(nearest, 0):
		nearest = math.Copysign(math.MaxFloat64, nearest)
	case nearest == 0 && strings.ContainsAny(mantissa, "123456789"):
		nearest = math.Copysign(1e-300, nearest)
	}
	return json.Number(strconv.FormatFloat(nearest, 'g', -1, 64))
}
