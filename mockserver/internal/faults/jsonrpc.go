package faults

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// The faults of the JSON-RPC protocol are all written against HTTP. The stdio
// bridge sends each line through them too, so those that only edit messages
// work over both transports.
func contextFaults() []Fault {
	return slices.Concat(
		rpcTheme("messages", rpcMessageFaults()),
		rpcTheme("revisions", rpcRevisionFaults()),
		rpcTheme("metadata", rpcMetadataFaults()),
		rpcTheme("pagination", rpcPaginationFaults()),
		rpcTheme("tools", rpcToolFaults()),
		rpcTheme("resources", rpcResourceFaults()),
		rpcTheme("prompts", rpcPromptFaults()),
		rpcTheme("notifications", rpcNotificationFaults()),
		rpcTheme("HTTP", rpcOnly(rpcOverHTTP, slices.Concat(rpcHTTPFaults(), rpcHeaderFaults(), rpcSessionFaults()))),
		rpcTheme("authorization", rpcOnly(rpcOverHTTP, rpcAuthFaults())),
		rpcTheme("stdio", rpcOnly(rpcOverStdio, rpcStdioFaults())),
	)
}

type (
	rpcObject  = map[string]any
	rpcPicker  = func(*Call) bool
	rpcHandler = func(http.ResponseWriter, *Call)
)

// rpcFault makes a fault that trips the checks named in trips, with spaces between them.
func rpcFault(legality Legality, name, trips, description string, when rpcPicker, do rpcHandler) Fault {
	fault := Fault{Name: "rpc-" + name, Legality: legality, Description: description, When: when, Do: do}
	for check := range strings.FieldsSeq(trips) {
		fault.Trips = append(fault.Trips, "context."+check)
	}
	return fault
}

func rpcLegal(name, description string, when rpcPicker, do rpcHandler) Fault {
	return rpcFault(Legal, name, "", description, when, do)
}

func rpcTheme(theme string, faults []Fault) []Fault {
	for i := range faults {
		faults[i].Theme = theme
	}
	return faults
}

func rpcOnly(picker rpcPicker, faults []Fault) []Fault {
	for i := range faults {
		faults[i].When = rpcAll(picker, faults[i].When)
	}
	return faults
}

// rpcMessage returns the request's one message, or an empty one for a batch or a bad body.
func (c *Call) rpcMessage() *wire.Message {
	messages, batch, err := wire.Parse(c.Body())
	if batch || err != nil {
		return &wire.Message{}
	}
	return &messages[0]
}

// rpcParams returns a copy of the request's params, never nil.
func (c *Call) rpcParams() rpcObject {
	if params := rpcDecode(c.rpcMessage().Params); params != nil {
		return params
	}
	return rpcObject{}
}

// rpcEditParams changes the params that the server will read.
func (c *Call) rpcEditParams(edit func(params rpcObject)) {
	message, params := c.rpcMessage(), c.rpcParams()
	edit(params)
	message.Params = rpcEncode(params)
	c.SetBody(rpcEncode(message))
}

// rpcSetHeader changes a header that the server will read; an empty value removes it.
func (c *Call) rpcSetHeader(name, value string) {
	c.SetBody(c.Body())
	c.Request.Header.Del(name)
	if value != "" {
		c.Request.Header.Set(name, value)
	}
}

func rpcAll(pickers ...rpcPicker) rpcPicker {
	return func(c *Call) bool {
		return !slices.ContainsFunc(pickers, func(picks rpcPicker) bool { return picks != nil && !picks(c) })
	}
}

func rpcTo(methods ...string) rpcPicker {
	return func(c *Call) bool { return slices.Contains(methods, c.rpcMessage().Method) }
}

func rpcVerb(method string) rpcPicker {
	return func(c *Call) bool { return c.Request.Method == method }
}

func rpcOverStdio(c *Call) bool { return wire.OverStdio(c.Request) }
func rpcOverHTTP(c *Call) bool  { return !wire.OverStdio(c.Request) }

// rpcCalls picks the requests whose answer ends, and so can be recorded.
func rpcCalls(c *Call) bool {
	message := c.rpcMessage()
	return message.IsCall() && message.Method != wire.Listen
}

func rpcNotifications(c *Call) bool {
	message := c.rpcMessage()
	return message.Method != "" && !message.IsCall()
}

func rpcBatches(c *Call) bool {
	_, batch, err := wire.Parse(c.Body())
	return batch && err == nil
}

func rpcStateless(c *Call) bool {
	return c.rpcMessage().Routing().Meta.Revision != "" || c.Request.Header.Get(wire.VersionHeader) >= wire.FirstStateless
}

func rpcHandshake(c *Call) bool { return !rpcStateless(c) }

// rpcDecode keeps numbers as they were written. It returns nil for anything but an object.
func rpcDecode(data []byte) rpcObject {
	var decoded rpcObject
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)
	return decoded
}

func rpcEncode(value any) []byte {
	data, _ := json.Marshal(value) // Only decoded JSON and literals come here.
	return data
}

// rpcAt walks down to an object. Where there is none it returns a spare one, so edits are safe.
func rpcAt(from rpcObject, path ...string) rpcObject {
	for _, key := range path {
		from, _ = from[key].(rpcObject)
	}
	if from == nil {
		return rpcObject{}
	}
	return from
}
