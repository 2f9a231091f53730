package faults

import (
	"bytes"
	"encoding/json"
	"strings"
)

type object = map[string]any

// A change takes a decoded JSON value and returns what stands in its place.
type change = func(any) any

// absent, returned by a change, removes the member.
type absent struct{}

// decode returns nil for what is not JSON.
func decode(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // Faults build only values that JSON can hold.
	return data
}

func asNumber(value any) (float64, bool) {
	text, _ := value.(json.Number)
	number, err := text.Float64()
	return number, err == nil
}

func asText(value any) string {
	text, _ := value.(string)
	return text
}

func asObject(value any) object {
	members, _ := value.(object)
	return members
}

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}

// at applies a change at a path such as "models/last/id", where "*" is every
// item of an array and "last" its last. A member that is not there arrives as absent.
func at(path string, apply change) change {
	if path == "" {
		return apply
	}
	step, rest, _ := strings.Cut(path, "/")
	inner := at(rest, apply)
	return func(value any) any {
		items := asList(value)
		for i := range items {
			if step == "*" || step == "last" && i == len(items)-1 {
				items[i] = inner(items[i])
			}
		}
		if members := asObject(value); members != nil && step != "*" && step != "last" {
			member, found := members[step]
			if !found {
				member = absent{}
			}
			members[step] = inner(member)
			if _, gone := members[step].(absent); gone {
				delete(members, step)
			}
		}
		return value
	}
}

func to(value any) change { return func(any) any { return value } }

// retext changes a string and leaves any other value alone.
func retext(apply func(string) string) change {
	return func(value any) any {
		if text, isText := value.(string); isText {
			return apply(text)
		}
		return value
	}
}

// respell swaps strings, given as pairs of old and new.
func respell(pairs ...string) change {
	return retext(func(text string) string {
		for i := 0; i < len(pairs); i += 2 {
			if text == pairs[i] {
				return pairs[i+1]
			}
		}
		return text
	})
}

func repeatFirst(value any) any {
	if items := asList(value); len(items) > 0 {
		return append(items, items[0])
	}
	return value
}

func (a *Answer) apply(changes ...change) {
	value := decode(a.Body)
	if value == nil || !a.isJSON() {
		return
	}
	for _, apply := range changes {
		value = apply(value)
	}
	a.Body = encode(value)
}

// edit changes the JSON of a successful answer.
func edit(changes ...change) action {
	return onSuccess(func(a *Answer, _ *Call) { a.apply(changes...) })
}

// editError changes the JSON of an error.
func editError(changes ...change) action {
	return onError(func(a *Answer, _ *Call) { a.apply(changes...) })
}

func set(path string, value any) action { return edit(at(path, to(value))) }

func remove(path string) action { return set(path, absent{}) }

// unwrap answers with one member in place of the whole object.
func unwrap(name string) action {
	return edit(func(value any) any { return asObject(value)[name] })
}

func renameMember(from, to string) change {
	return func(value any) any {
		if member, found := asObject(value)[from]; found {
			asObject(value)[to] = member
			delete(asObject(value), from)
		}
		return value
	}
}
