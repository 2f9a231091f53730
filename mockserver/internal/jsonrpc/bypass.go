package jsonrpc

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/mcpconform/mcpconform/schemas"
)

// leastBypassed is the size from which a message is worth the detour.
const leastBypassed = 16 << 10

// bypass carries what is large around the SDK, which would parse a tool's arguments up to
// eight times, and scan a page that is already encoded twice. The SDK gets a ticket in its place.
type bypass struct{ arguments, pages sync.Map }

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

// ticketHeader is the one way from the gate to a method, through the SDK.
const ticketHeader = "Mcpconform-Ticket"

// pageSlot is where a method leaves the page of one request.
type pageSlot struct{ ticket, page json.RawMessage }

// reserve gives a request a slot until done is called.
func (b *bypass) reserve(r *http.Request) (slot *pageSlot, done func()) {
	slot = &pageSlot{ticket: encode(rand.Text())}
	r.Header = r.Header.Clone()
	r.Header.Set(ticketHeader, string(slot.ticket))
	b.pages.Store(string(slot.ticket), slot)
	return slot, func() { b.pages.Delete(string(slot.ticket)) }
}

// slot returns the slot of the request with that header, or nil.
func (b *bypass) slot(header http.Header) *pageSlot {
	found, _ := b.pages.Load(header.Get(ticketHeader))
	slot, _ := found.(*pageSlot)
	return slot
}

// leave returns what stands for the page in a result.
func (s *pageSlot) leave(page json.RawMessage) json.RawMessage {
	if s == nil {
		return page
	}
	s.page = page
	return s.ticket
}

// fill puts the page in the place of its ticket.
func (s *pageSlot) fill(event []byte) []byte {
	if s == nil || !bytes.Contains(event, s.ticket) {
		return event
	}
	return bytes.Replace(event, s.ticket, s.page, 1)
}
