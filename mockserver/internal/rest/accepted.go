package rest

import (
	"encoding/json"
	"strconv"
	"sync"

	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/schemas"
)

const maxAccepted, maxOutline = 1024, 256

// accepted holds the outlines of requests that the validator has passed. Clients change the prompt and repeat the
// parameters, whose exact arithmetic costs as much as the rest of the handler.
var accepted = struct {
	sync.RWMutex
	outlines map[string]bool
}{outlines: map[string]bool{}}

// check validates a request, unless one with its outline has passed.
func check(schema *schemas.Schema, value any) []schemas.Violation {
	key := outline(make([]byte, 0, maxOutline), schema, value)
	accepted.RLock()
	passed := accepted.outlines[string(key)]
	accepted.RUnlock()
	if passed {
		return nil
	}
	violations := validator.Check(schema, value)
	if violations == nil && key != nil {
		accepted.Lock()
		defer accepted.Unlock()
		if len(accepted.outlines) == maxAccepted {
			clear(accepted.outlines)
		}
		accepted.outlines[string(key)] = true
	}
	return violations
}

// outline appends all of a request but the text of its strings, which no request schema looks at.
// It is nil for anything but a small, flat object. Members come in any order, so one request has a few outlines.
func outline(key []byte, schema *schemas.Schema, value any) []byte {
	const separator = 0xff // in no name, since it is not UTF-8
	members, isObject := value.(map[string]any)
	if !isObject {
		return nil
	}
	key = append(key, schema.Name()...)
	for name, member := range members {
		key = append(append(append(key, separator), name...), separator)
		switch member := member.(type) {
		case string:
		case json.Number:
			key = append(key, member...)
		case bool:
			key = strconv.AppendBool(key, member)
		default:
			return nil
		}
		if len(key) > maxOutline {
			return nil
		}
	}
	return key
}
