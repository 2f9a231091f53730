package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/schemas"
)

const (
	// smallBody is the size up to which a decoded body is kept for good.
	smallBody = 16 << 10
	// fewMembers is how many top-level names are remembered of a larger one.
	fewMembers = 64
)

// parsedBody is what decoding showed. All but the value is small and always
// kept, so that the checks that visit every answer need not decode it again.
type parsedBody struct {
	err        error
	duplicates []string
	// members is nil unless the body is an object with few of them.
	members []string
	value   any
	dropped bool
}

// decoder keeps at most one large decoded body, since decoding multiplies its size.
type decoder struct {
	mu    sync.Mutex
	large *parsedBody
}

func (x *Exchange) parse(withValue bool) parsedBody {
	d := x.decoder
	d.mu.Lock()
	defer d.mu.Unlock()
	if x.parsed != nil && !(withValue && x.parsed.dropped) {
		return *x.parsed
	}
	x.parsed = &parsedBody{}
	if len(x.Body()) > smallBody {
		if d.large != nil {
			d.large.value, d.large.dropped = nil, d.large.err == nil
		}
		d.large = x.parsed
	}
	document, err := schemas.Decode(x.Body())
	*x.parsed = parsedBody{err: err, duplicates: document.Duplicates, value: document.Value}
	if object, _ := document.Value.(map[string]any); len(object) <= fewMembers {
		x.parsed.members = slices.Collect(maps.Keys(object))
	}
	return *x.parsed
}

// JSONError says why the body is not one JSON value, or is nil.
func (x *Exchange) JSONError() error { return x.parse(false).err }

// Duplicates has the JSON Pointers of the body's repeated keys.
func (x *Exchange) Duplicates() []string { return x.parse(false).duplicates }

// Value is the decoded body, or nil when it is not JSON. Do not keep a large one.
func (x *Exchange) Value() any { return x.parse(true).value }

// Field is the member at a path of object keys in the body, and whether it is there.
func (x *Exchange) Field(keys ...string) (any, bool) {
	if members := x.parse(false).members; members != nil && len(keys) > 0 && !slices.Contains(members, keys[0]) {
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
