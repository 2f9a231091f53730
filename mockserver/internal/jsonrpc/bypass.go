package jsonrpc

import (
	"crypto/rand"
	"encoding/json"
	"sync"

	"github.com/mcpconform/mcpconform/schemas"
)

// leastBypassed is the size from which a message is worth the detour.
const leastBypassed = 16 << 10

// bypass carries large arguments of a tool, such as audio, around the SDK, which
// would parse them up to eight times. The SDK gets a ticket in their place.
type bypass struct{ arguments sync.Map }

// lift returns the body for the SDK, and what to call once that has been answered.
// Anything but a sound tools/call is left as it is, to be refused in the usual way.
func (b *bypass) lift(body []byte) (lighter []byte, done func()) {
	document, _ := schemas.Decode(body)
	message, _ := document.Value.(map[string]any)
	params, _ := message["params"].(map[string]any)
	arguments, isObject := params["arguments"].(map[string]any)
	if message["method"] != "tools/call" || !isObject {
		return body, func() {}
	}
	ticket := encode(map[string]string{"ticket": rand.Text()})
	b.arguments.Store(string(ticket), arguments)
	params["arguments"] = ticket
	return encode(message), func() { b.arguments.Delete(string(ticket)) }
}

// redeem returns the arguments that raw stands for, if it is a ticket.
func (b *bypass) redeem(raw json.RawMessage) (map[string]any, bool) {
	found, _ := b.arguments.Load(string(raw))
	arguments, ok := found.(map[string]any)
	return arguments, ok
}
