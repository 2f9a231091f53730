package schemadoc

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

// Neither library can be stopped, and both keep an error for each bad value.
// So a larger value than this is handed over in pieces, until enough is found.
const maxPieceValues = 10_000

// Judge is a library's verdict on a value.
type Judge func(value any) []Failure

// guarded gives at least the first maxViolations failures, in order, at a bounded cost in memory.
func (d *Document) guarded(value any, judge Judge) (failures []Failure) {
	d.split(value, func(piece any, offsets []int) bool {
		for _, f := range judge(piece) {
			emptied := isEmpty(jsonvalue.At(piece, f.subject()))
			for depth, offset := range offsets[:min(len(offsets), len(f.Path))] {
				if index, err := strconv.Atoi(f.Path[depth]); err == nil && offset > 0 {
					f.Path[depth] = strconv.Itoa(index + offset)
				}
			}
			// What this piece has only in outline is judged in another.
			if !emptied || isEmpty(jsonvalue.At(value, f.subject())) {
				failures = append(failures, f)
			}
		}
		slices.SortFunc(failures, Failure.compare)
		failures = slices.CompactFunc(failures, func(a, b Failure) bool { return a.compare(b) == 0 })
		return len(failures) < maxViolations
	})
	return failures
}

// split yields a value of usual size whole, with absurd numbers rounded. Of a larger one it yields pieces, in order,
// each with the shape of the whole. Offsets says how many items a piece skips at each depth.
func (d *Document) split(value any, yield func(piece any, offsets []int) bool) bool {
	if jsonvalue.Measure(value, maxPieceValues).Values <= maxPieceValues {
		return yield(rounded(value), nil)
	}
	children, rebuild := d.open(value)
	for start := 0; start < len(children); {
		end := start + fitting(children[start:])
		var more bool
		if end > start+1 {
			piece, offset := rebuild(start, children[start:end])
			more = yield(rounded(piece), []int{offset})
		} else {
			more = d.split(children[start], func(child any, offsets []int) bool {
				piece, offset := rebuild(start, []any{child})
				return yield(piece, append([]int{offset}, offsets...))
			})
		}
		if !more {
			return false
		}
		start = end
	}
	return true
}

// rounded copies a value only if it has an absurd number.
func rounded(value any) any {
	if jsonvalue.Measure(value, math.MaxInt).Digits > jsonvalue.FloatDigits {
		return jsonvalue.Rounded(value)
	}
	return value
}

// open lists the values in an array or object. Rebuild makes one like it from some of them, which begin at start.
// An object keeps an outline of the other members that the schema names, for its conditions and required fields.
func (d *Document) open(value any) (children []any, rebuild func(start int, some []any) (piece any, offset int)) {
	object := jsonvalue.Object(value)
	if object == nil {
		return jsonvalue.Array(value), func(start int, some []any) (any, int) { return some, start }
	}
	names, outline := slices.Sorted(maps.Keys(object)), map[string]any{}
	for _, name := range names {
		if children = append(children, object[name]); d.named[name] {
			outline[name] = emptied(object[name])
		}
	}
	return children, func(start int, some []any) (any, int) {
		piece := maps.Clone(outline)
		for i, child := range some {
			piece[names[start+i]] = child
		}
		return piece, 0
	}
}

// fitting says how many of the values make one piece: at least one.
func fitting(values []any) int {
	room := maxPieceValues
	for i, value := range values {
		if room -= jsonvalue.Measure(value, room).Values; room < 0 {
			return max(i, 1)
		}
	}
	return len(values)
}

func emptied(value any) any {
	switch value.(type) {
	case map[string]any:
		return map[string]any{}
	case []any:
		return []any{}
	}
	return jsonvalue.Rounded(value)
}

func isEmpty(value any) bool { return len(jsonvalue.Object(value))+len(jsonvalue.Array(value)) == 0 }
