package engine

import (
	"errors"
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
)

// fewMembers is how many top-level names are remembered of a body.
const fewMembers = 64

// outline is what decoding showed of a body, less its value. It is small and always
// kept, so that the checks that visit every answer need not decode it again.
type outline struct {
	err        error
	duplicates []string
	// members is nil unless the body is an object with few of them.
	members []string
}

type outlineKey struct{}

// Value is the decoded body, or nil when it is not JSON. Do not keep a large one.
func (x *Exchange) Value() any {
	return x.Decoded(func() (schemas.Document, int) {
		document, err := schemas.Decode(x.Body())
		o := &outline{err: err, duplicates: document.Duplicates}
		if object, _ := document.Value.(map[string]any); len(object) <= fewMembers {
			o.members = slices.Collect(maps.Keys(object))
		}
		x.memo.Store(outlineKey{}, o)
		return document, DecodedSize(x.Body())
	}).Value
}

func (x *Exchange) outlined() *outline {
	if _, known := x.memo.Load(outlineKey{}); !known {
		x.Value()
	}
	o, _ := x.memo.Load(outlineKey{})
	return o.(*outline)
}

// Document is Value for a matcher. Its error is for a body beyond the suite's limits.
func (x *Exchange) Document() (any, error) {
	if err := x.JSONError(); errors.Is(err, schemas.ErrLimit) {
		return nil, err
	}
	return x.Value(), nil
}

// JSONError says why the body is not one JSON value, or is nil.
func (x *Exchange) JSONError() error { return x.outlined().err }

// Duplicates has the JSON Pointers of the body's repeated keys.
func (x *Exchange) Duplicates() []string { return x.outlined().duplicates }

// Field is the member at a path of object keys in the body, and whether it is there.
func (x *Exchange) Field(keys ...string) (any, bool) {
	if members := x.outlined().members; members != nil && len(keys) > 0 && !slices.Contains(members, keys[0]) {
		return nil, false
	}
	return Field(x.Value(), keys...)
}

// Text is the string at a path of object keys in the body, or empty.
func (x *Exchange) Text(keys ...string) string {
	member, _ := x.Field(keys...)
	return Text(member)
}

// Field is the member at a path of object keys in a value, and whether it is there.
func Field(value any, keys ...string) (any, bool) {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		var present bool
		if value, present = object[key]; !present {
			return nil, false
		}
	}
	return value, true
}

// Text is the string at a path of object keys in a value, or empty.
func Text(value any, keys ...string) string {
	member, _ := Field(value, keys...)
	text, _ := member.(string)
	return text
}
