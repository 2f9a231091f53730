package schemadoc

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// maxViolations is how many violations one value gets.
const maxViolations = 20

// The keywords whose failure is about one member of an object.
const (
	Missing = "required"
	Unknown = "additionalProperties"
)

// Failure is what a library says is wrong.
type Failure struct {
	Path    []string // for Missing and Unknown, it ends in the member's name
	Keyword string
	Ref     string // of the subschema, if the library tells
}

// subject is the path of the value that the keyword was applied to.
func (f Failure) subject() []string {
	if f.Keyword == Missing || f.Keyword == Unknown {
		return f.Path[:len(f.Path)-1]
	}
	return f.Path
}

func (f Failure) compare(other Failure) int {
	byPlace := slices.CompareFunc(f.Path, other.Path, func(a, b string) int {
		if a == b {
			return 0
		}
		i, _ := strconv.Atoi(a) // A name counts as 0.
		j, _ := strconv.Atoi(b)
		return cmp.Or(cmp.Compare(i, j), cmp.Compare(a, b))
	})
	return cmp.Or(byPlace, cmp.Compare(f.Ref, other.Ref), cmp.Compare(f.Keyword, other.Keyword))
}

// Violation is a failure in plain words.
type Violation struct {
	Failure
	Pointer, Expected, Actual string
	// Subschema is the one that failed. For Missing and Unknown, it describes the object.
	Subschema *Subschema
}

// Find returns the first violations of judge about a value, sorted by place. Should says that judge applies x-should.
func (d *Document) Find(value any, should bool, judge Judge) (violations []Violation) {
	for _, failure := range d.guarded(value, judge) {
		f := d.explain(failure, value, should)
		if slices.ContainsFunc(violations, f.repeats) {
			continue
		}
		if violations = append(violations, f); len(violations) == maxViolations {
			break
		}
	}
	return violations
}

// repeats also holds for the error that gojsonschema adds, after a list of alternatives, about the nearest one.
func (f Violation) repeats(earlier Violation) bool {
	return f.Pointer == earlier.Pointer && (f.Expected == earlier.Expected || earlier.Keyword == "anyOf" || earlier.Keyword == "oneOf")
}

func (d *Document) explain(failure Failure, whole any, should bool) Violation {
	value := jsonvalue.At(whole, failure.Path)
	f := Violation{Failure: failure, Pointer: jsonvalue.Pointer(failure.Path...), Actual: jsonvalue.Describe(value)}
	if f.Ref != "" {
		f.Subschema = d.At(f.Ref)
	} else {
		// gojsonschema names only the keyword, so take the first subschema there that could have failed by it.
		f.Subschema = d.placeOf(whole, f.subject()).withBranches().best(should, func(s *Subschema) bool {
			return s.keywords[f.Keyword] != nil && (f.Keyword != "type" || !s.admits(jsonvalue.TypeOf(value)))
		})
	}
	switch f.Keyword {
	case Missing:
		member := d.placeOf(whole, f.Path).best(should, func(*Subschema) bool { return true })
		f.Expected, f.Actual = member.expected(), "nothing"
	case Unknown:
		f.Expected = "no such field"
	default:
		f.Expected = f.Subschema.expected()
	}
	return f
}

func (d *Document) placeOf(value any, path []string) Place {
	place := Place{d.At("#")}
	for depth, token := range path {
		if jsonvalue.Array(jsonvalue.At(value, path[:depth])) != nil {
			place = place.Item()
		} else {
			place = place.Member(token)
		}
	}
	return place
}

// best prefers a subschema of that level, and then one that fits.
func (p Place) best(should bool, fits func(*Subschema) bool) *Subschema {
	for _, wanted := range []func(*Subschema) bool{
		func(s *Subschema) bool { return s.should == should && fits(s) },
		func(s *Subschema) bool { return s.should == should },
		fits,
	} {
		if i := slices.IndexFunc(p, wanted); i >= 0 {
			return p[i]
		}
	}
	return &Subschema{}
}
