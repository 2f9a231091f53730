package rest

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
	"github.com/mcpconform/mcpconform/suite/internal/transport"
)

// OtherProtocolError means that reading alone found no REST server, and that a
// Model Context Protocol server may be there.
type OtherProtocolError struct{ error }

// telling maps the reads that tell a server of this protocol to a member that their answer has.
var telling = map[string]string{
	"server.status": "uptime", "models.list": "models", "tools.list": "tools",
	"resources.list": "resources", "modules.list": "modules",
}

// discovered is the server, once the opening reads have shown that it is there.
var discovered = engine.Root("discover", func(s *engine.Step, chosen plan.Plan, use func(*server)) error {
	c := client{s, &server{
		plan: chosen, clips: !s.Sends(2),
		opening: map[string]*call{}, spellings: map[string]string{}, valid: map[string][]*call{}, setAside: map[*engine.Exchange]bool{},
	}}
	if err := c.discover(); err != nil {
		return err
	}
	// Also after a panic in our own code, the server is left as it was found.
	defer c.restore()
	use(c.server)
	c.linkCauses()
	return nil
})

// discover makes the reads that need no id, and decides whether there is anything to judge.
func (c client) discover() error {
	// Metrics go first and alone: an average over no requests is where NaN comes from.
	reads := []*call{c.send(to("metrics.read", "", ""))}
	for _, id := range []string{
		"server.info", "server.status", "models.list", "models.active", "tools.list", "resources.list", "modules.list", "health.check",
	} {
		reads = append(reads, to(id, "", ""))
	}
	c.sendAll(reads[1:]...)
	for _, read := range reads {
		c.opening[read.endpoint.ID] = read
		if read.endpoint.ID != "models.active" && read.endpoint.ID != "server.status" {
			c.expectSuccess(read)
		}
	}
	typed := c.readBarePath()
	if c.Stopped() == "" {
		if err := c.triage(c.Target(), reads, typed); err != nil {
			return err
		}
	}
	c.settleActiveModel()
	c.models = newListing(c.opening["models.list"], "models", "id").withDetails("models.get", c.plan.MaxItems)
	c.kinds = kindsIn(c.models)
	c.tools = newListing(c.opening["tools.list"], "tools", "name")
	c.resources = newListing(c.opening["resources.list"], "resources", "uri").withDetails("resources.read", c.plan.MaxItems)
	c.modules, c.module.byID = modulesIn(c.opening["modules.list"])
	c.modules.withDetails("modules.get", c.plan.MaxItems)
	return nil
}

// readBarePath tries a base path without its slash, since either may be the
// server's root. It returns the answer for the URL as the user typed it.
func (c client) readBarePath() *engine.Exchange {
	root := c.opening["server.info"]
	target, err := url.Parse(c.Target())
	isRoot := func(x *engine.Exchange) bool { return x.OK() && x.JSONError() == nil }
	if err != nil || isRoot(root.Exchange) || strings.Trim(target.Path, "/") == "" {
		return root.Exchange
	}
	request := root.request
	request.Step, request.Path, request.FromRoot = "without the slash", strings.TrimRight(target.EscapedPath(), "/"), true
	slashed, bare := root.Exchange, c.Send(request)
	if isRoot(bare) {
		root.Exchange, root.request, root.endpoint.Path = bare, request, request.Path
		c.setAside[slashed] = true
	} else {
		c.setAside[bare] = true
	}
	if strings.HasSuffix(target.Path, "/") && slashed.Status() != http.StatusNotFound && !speaksJSONRPC(bare) {
		return slashed
	}
	return bare
}

// triage turns a target that cannot be judged at all into one message.
func (s *server) triage(target string, reads []*call, typed *engine.Exchange) error {
	var core []*call
	for _, c := range reads {
		if member, tells := telling[c.endpoint.ID]; tells {
			if _, present := c.Field(member); present && c.OK() {
				return nil
			}
			core = append(core, c)
		}
	}
	all := func(calls []*call, is func(*call) bool) bool {
		return !slices.ContainsFunc(calls, func(c *call) bool { return !is(c) })
	}
	sample := core[0]
	switch {
	case all(reads, func(c *call) bool { return c.Response == nil && c.Trouble != nil }):
		return fmt.Errorf("no server answers at %s: %s", target, sample.Trouble.Message)
	case all(core, func(c *call) bool { return transport.IsGatewayError(c.Status()) }):
		return fmt.Errorf("no server is ready at %s: every read gets %d; if it is starting, add --wait", target, sample.Status())
	case all(core, func(c *call) bool { return c.Status()/100 == 3 && c.Trouble != nil }):
		return errors.New(sample.Trouble.Message)
	case all(core, (*call).Denied) && !speaksJSONRPC(typed):
		if s.plan.Credentials {
			return fmt.Errorf("%s refuses the credentials given: every read gets %d", target, sample.Status())
		}
		return fmt.Errorf("%s needs credentials: every read gets %d; give them with --token, --header or MCPCONFORM_TOKEN", target, sample.Status())
	case sample.hasStatus(http.StatusBadRequest) && strings.HasPrefix(target, "http:") && bytes.Contains(sample.Body(), []byte("HTTPS")):
		return fmt.Errorf("%s expects TLS; write the URL with https://", target)
	}

	absent := all(core, func(c *call) bool { return c.hasStatus(http.StatusNotFound) })
	noServer := fmt.Errorf("no Model Control Protocol server at %s: GET /status gets %d, and no list is there; is the base path right?", target, sample.Status())
	switch {
	case isEnvelope(typed.Value()) && !typed.Denied():
		// A REST server's own error, at the wrong base path or on every route.
	case speaksJSONRPC(typed), absent && (!typed.OK() || strings.HasSuffix(strings.TrimRight(target, "/"), "/mcp")):
		return &OtherProtocolError{noServer}
	}
	if absent && typed.Text("status") == "" {
		return noServer
	}
	return nil
}

// speaksJSONRPC reports whether a GET was answered as a Streamable HTTP endpoint answers one.
func speaksJSONRPC(x *engine.Exchange) bool {
	return x.Text("jsonrpc") != "" || x.MediaType() == eventStream || !isEnvelope(x.Value()) &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable}, x.Status())
}
