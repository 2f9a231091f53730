package jsonrpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

type object = map[string]any

// text returns a string, and "" for any other value.
func text(value any) string {
	s, _ := value.(string)
	return s
}

// call is one message on its way to a method, and the writer of its answer.
type call struct {
	*API
	core.Request
	w http.ResponseWriter
	r *http.Request

	id           json.RawMessage
	method       string
	params, meta object
	// positional marks params that are no object.
	positional bool

	// stateless marks a message that states its own revision; client is set for one in a protocol session.
	stateless bool
	client    *client
	revision  revisions.Revision

	// model is set for a call to a model's tool.
	model *config.Model
	pace  core.Pace
	// streaming is set once the answer has become an event stream.
	streaming bool
}

type method struct {
	serve func(*call, context.Context) error
	// needs names a string that the params must have, and that a stateless client mirrors in Mcp-Name.
	// objects names their members that can only be objects.
	needs                        string
	objects                      []string
	handshakeOnly, statelessOnly bool
}

var methods = map[string]method{
	"initialize":               {serve: (*call).initialize, needs: "protocolVersion", objects: []string{"capabilities", "clientInfo"}, handshakeOnly: true},
	"ping":                     {serve: (*call).ping, handshakeOnly: true},
	"logging/setLevel":         {serve: (*call).setLevel, handshakeOnly: true},
	"resources/subscribe":      {serve: (*call).subscribe, handshakeOnly: true},
	"resources/unsubscribe":    {serve: (*call).unsubscribe, handshakeOnly: true},
	"server/discover":          {serve: (*call).discover, statelessOnly: true},
	wire.Listen:                {serve: (*call).listen, objects: []string{"notifications"}, statelessOnly: true},
	"tools/list":               {serve: list("tools")},
	"resources/list":           {serve: list("resources")},
	"resources/templates/list": {serve: list("resourceTemplates")},
	"prompts/list":             {serve: list("prompts")},
	"tools/call":               {serve: (*call).callTool, needs: "name", objects: []string{"arguments"}},
	"resources/read":           {serve: (*call).readResource, needs: "uri"},
	"prompts/get":              {serve: (*call).getPrompt, needs: "name", objects: []string{"arguments"}},
	"completion/complete":      {serve: (*call).complete},
}

// maxID is the largest integer that a client which reads ids as floats gets back unchanged.
const maxID = 1 << 53

func (c *call) readEnvelope(message object) error {
	if id, given := message["id"]; given {
		if c.id = encode(id); c.id[0] != '"' {
			c.id = bytes.TrimSuffix(c.id, []byte(".0"))
			if number, err := strconv.ParseInt(string(c.id), 10, 64); err != nil {
				c.id = nil
				return refusal(http.StatusBadRequest, "id must be a string or an integer")
			} else if number > maxID || number < -maxID {
				return refusal(http.StatusBadRequest, "a numeric id must be within ±2^53")
			}
		}
	}
	c.method, c.params = text(message["method"]), jsonvalue.Object(message["params"])
	c.meta, c.positional = jsonvalue.Object(c.params["_meta"]), c.params == nil && message["params"] != nil
	_, hasResult := message["result"]
	_, hasError := message["error"]
	switch {
	case message["jsonrpc"] != "2.0":
		return refusal(http.StatusBadRequest, `a message must be an object with "jsonrpc": "2.0"`)
	case c.method == "" && (c.id == nil || !hasResult && !hasError):
		return refusal(http.StatusBadRequest, "method must be a string that is not empty")
	}
	return nil
}

func (c *call) dispatch() (err error) {
	// Over stdio, nothing else would keep a panic from ending the program.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if err := c.checkMediaTypes(); err != nil {
		return err
	}
	if c.id == nil || c.method == "" {
		// No other notification has an effect here, and the mock sends no request that a response could answer.
		if c.method == "notifications/cancelled" && c.client != nil {
			c.client.calls.cancel(encode(c.params["requestId"]))
		}
		c.w.WriteHeader(http.StatusAccepted)
		return nil
	}
	if c.Request, err = c.Session.Begin(c.r.Header); err != nil {
		return invalid("%v", err)
	}
	m := methods[c.method]
	if err := cmp.Or(c.checkRevision(), c.checkParams(m), c.checkStateless(m)); err != nil {
		return err
	}
	if c.method == "tools/call" {
		c.model = offerOf(c.View).models[text(c.params["name"])]
	}

	ctx, cancel := context.WithCancel(c.r.Context())
	defer cancel()
	life := c.Session.Life
	if c.client != nil {
		life = c.client.life
		defer c.client.calls.add(c.id, cancel)()
	}
	defer context.AfterFunc(life, cancel)()
	if c.pace, err = c.AwaitLatency(ctx, c.model); err != nil {
		return errors.New("the request was cancelled, or the mock was reset")
	}
	return m.serve(c, ctx)
}

func (c *call) checkRevision() error {
	switch header := wire.HeaderRevision(c.r); {
	case !c.stateless:
	case c.revision == "":
		return invalid("params._meta must have the string %sprotocolVersion", wire.MetaPrefix)
	case header != c.revision:
		return failure(wire.HeaderMismatch, "the %s header is %.40q, but params._meta has %.40q", wire.VersionHeader, header, c.revision)
	case !c.revision.Known():
		err := failure(wire.UnsupportedVersion, "unsupported protocol version %.40q", c.revision)
		err.Data = object{"supported": supported(), "requested": c.revision}
		return err
	}
	return nil
}

func (c *call) checkParams(m method) error {
	switch {
	case m.serve == nil, m.handshakeOnly && c.stateless, m.statelessOnly && !c.revision.Stateless():
		return failure(wire.MethodNotFound, "there is no method %.200q at this protocol version", c.method)
	case c.positional:
		return invalid("params must be an object")
	case m.needs != "" && text(c.params[m.needs]) == "":
		return invalid("params.%s must be a string that is not empty", m.needs)
	}
	for _, name := range append([]string{"_meta"}, m.objects...) {
		if value := c.params[name]; value != nil && jsonvalue.Object(value) == nil {
			return invalid("params.%s must be an object", name)
		}
	}
	return nil
}

// checkStateless looks at the headers and the _meta that take the place of a handshake.
func (c *call) checkStateless(m method) error {
	if !c.revision.Stateless() {
		return nil
	}
	if err := c.checkHeaders(text(c.params[m.needs])); err != nil {
		return err
	}
	if jsonvalue.Object(c.meta[wire.MetaPrefix+"clientCapabilities"]) == nil {
		return invalid("params._meta must have the object %sclientCapabilities", wire.MetaPrefix)
	}
	if info, given := c.meta[wire.MetaPrefix+"clientInfo"]; given && jsonvalue.Object(info) == nil {
		return invalid("%sclientInfo in params._meta must be an object", wire.MetaPrefix)
	}
	if level, asked := c.meta[wire.MetaPrefix+"logLevel"]; asked {
		return checkLevel(text(level))
	}
	return nil
}
