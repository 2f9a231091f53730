package faults

import (
	"slices"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// The faults of the JSON-RPC protocol are all written against HTTP. The stdio
// bridge sends each line through them too, so those that only edit messages
// work over both transports.
func contextFaults() []Fault {
	return slices.Concat(
		rpcTheme("Messages", rpcMessageFaults()),
		rpcTheme("Revisions", rpcRevisionFaults()),
		rpcTheme("Metadata", rpcMetadataFaults()),
		rpcTheme("Pagination", rpcPaginationFaults()),
		rpcTheme("Tools", rpcToolFaults()),
		rpcTheme("Resources", rpcResourceFaults()),
		rpcTheme("Prompts", rpcPromptFaults()),
		rpcTheme("Notifications", rpcNotificationFaults()),
		rpcTheme("HTTP", rpcOnly(rpcOverHTTP, slices.Concat(rpcHTTPFaults(), rpcHeaderFaults(), rpcSessionFaults()))),
		rpcTheme("Authorization", rpcOnly(rpcOverHTTP, rpcAuthFaults())),
		rpcTheme("Standard input and output", rpcOnly(rpcOverStdio, rpcStdioFaults())),
	)
}

// rpcFault makes a fault that one check reports.
func rpcFault(legality Legality, name, check, description string, when condition, do action) Fault {
	fault := rpcLegal(name, description, when, do)
	fault.Legality, fault.Trips = legality, []string{"context." + check}
	return fault
}

func rpcLegal(name, description string, when condition, do action) Fault {
	return Fault{Name: "rpc-" + name, Legality: Legal, Description: description, When: when, Do: do}
}

func rpcTheme(theme string, faults []Fault) []Fault {
	for i := range faults {
		faults[i].Theme = theme
	}
	return faults
}

func rpcOnly(picker condition, faults []Fault) []Fault {
	for i := range faults {
		faults[i].When = allOf(picker, faults[i].When)
	}
	return faults
}

// rpcMessage returns the request's one message, or an empty one for a batch or a bad body.
func (c *Call) rpcMessage() *wire.Message { return wire.Parse(c.Body()) }

// rpcParams returns a copy of the request's params, never nil.
func (c *Call) rpcParams() object {
	if params := rpcDecode(c.rpcMessage().Params); params != nil {
		return params
	}
	return object{}
}

// rpcEditParams changes the params that the server will read.
func (c *Call) rpcEditParams(edit func(params object)) {
	message, params := c.rpcMessage(), c.rpcParams()
	edit(params)
	message.Params = encode(params)
	c.SetBody(encode(message))
}

// rpcSetHeader changes a header that the server will read; an empty value removes it.
func (c *Call) rpcSetHeader(name, value string) {
	c.SetBody(c.Body())
	c.Request.Header.Del(name)
	if value != "" {
		c.Request.Header.Set(name, value)
	}
}

func rpcTo(methods ...string) condition {
	return func(c *Call) bool { return slices.Contains(methods, c.rpcMessage().Method) }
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

func rpcBatches(c *Call) bool { return asList(decode(c.Body())) != nil }

func rpcStateless(c *Call) bool {
	return c.rpcMessage().Routing().Meta.Revision != "" || wire.HeaderRevision(c.Request).Stateless()
}

func rpcHandshake(c *Call) bool { return !rpcStateless(c) }

func rpcDecode(data []byte) object { return asObject(decode(data)) }

// rpcAt walks down to an object. Where there is none it returns a spare one, so edits are safe.
func rpcAt(from object, path ...string) object {
	for _, key := range path {
		from, _ = from[key].(object)
	}
	if from == nil {
		return object{}
	}
	return from
}
