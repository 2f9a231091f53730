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
)

// OtherProtocolError means that reading alone found no REST server, and that a
// Model Context Protocol server may be there.
type OtherProtocolError struct{ message string }

func (e *OtherProtocolError) Error() string { return e.message }

// telling maps the reads that tell a server of this protocol to a member that their answer has.
var telling = map[string]string{
	"server.status": "uptime", "models.list": "models", "tools.list": "tools",
	"resources.list": "resources", "modules.list": "modules",
}

// discover makes the reads that need no id, and decides whether there is anything to judge.
func (d *driver) discover() error {
	// Metrics go first and alone: an average over no requests is where NaN comes from.
	reads := []*call{d.send(to("metrics.read", "", probeDiscover, ""))}
	for _, id := range []string{
		"server.info", "server.status", "models.list", "models.active", "tools.list", "resources.list", "modules.list", "health.check",
	} {
		reads = append(reads, to(id, "", probeDiscover, ""))
	}
	d.send(reads[1:]...)
	for _, c := range reads {
		d.first[c.endpoint.ID] = c
	}
	typed := d.readBarePath()
	if d.Stopped() == "" {
		if err := d.triage(reads, typed); err != nil {
			return err
		}
	}

	for _, c := range reads {
		if c.endpoint.ID != "models.active" && c.endpoint.ID != "server.status" {
			d.expect(c)
		}
	}
	d.settleActiveModel()
	d.models = newListing(d.first["models.list"], "models", "id")
	d.tools = newListing(d.first["tools.list"], "tools", "name")
	d.resources = newListing(d.first["resources.list"], "resources", "uri")
	d.modules = newListing(d.first["modules.list"], "modules", "id", "name")
	offers := func(l listing) bool { return l.unusable || l.partial || len(l.items) > 0 }
	if !slices.ContainsFunc([]listing{d.models, d.tools, d.resources, d.modules}, offers) && !d.Narrowed() && d.Corrected(2) {
		d.Cannot("the server lists no model, tool, resource or module, as one started without its keys may; "+
			"if it is meant to be empty, narrow the run, as with --allow none", probeModels, probeCalculator, probeResources, probeModules)
	}
	return nil
}

// readBarePath tries a base path without its slash, since either may be the
// server's root. It returns the answer for the URL as the user typed it.
func (d *driver) readBarePath() *engine.Exchange {
	root := d.first["server.info"]
	target, err := url.Parse(d.Target())
	isRoot := func(x *engine.Exchange) bool { return x.OK() && x.JSONError() == nil }
	if err != nil || isRoot(root.Exchange) || strings.Trim(target.Path, "/") == "" {
		return root.Exchange
	}
	request := root.request
	request.Step, request.Path, request.FromRoot = "without the slash", strings.TrimRight(target.EscapedPath(), "/"), true
	slashed, bare := root.Exchange, d.Send(request)
	if isRoot(bare) {
		root.Exchange, root.request, root.endpoint.Path = bare, request, request.Path
		d.setAside[slashed] = true
	} else {
		d.setAside[bare] = true
	}
	if strings.HasSuffix(target.Path, "/") && slashed.Status() != http.StatusNotFound && !speaksJSONRPC(bare) {
		return slashed
	}
	return bare
}

// triage turns a target that cannot be judged at all into one message.
func (d *driver) triage(reads []*call, typed *engine.Exchange) error {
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
	sample, target := core[0], d.Target()
	switch {
	case all(reads, func(c *call) bool { return c.Response == nil && c.Trouble != nil }):
		return fmt.Errorf("no server answers at %s: %s", target, sample.Trouble.Message)
	case all(core, func(c *call) bool { return engine.IsGatewayError(c.Status()) }):
		return fmt.Errorf("no server is ready at %s: every read gets %d; if it is starting, add --wait", target, sample.Status())
	case all(core, func(c *call) bool { return c.Status()/100 == 3 && c.Trouble != nil }):
		return errors.New(sample.Trouble.Message)
	case all(core, func(c *call) bool { return c.Denied() }) && !speaksJSONRPC(typed):
		if d.Plan.Credentials {
			return fmt.Errorf("%s refuses the credentials given: every read gets %d", target, sample.Status())
		}
		return fmt.Errorf("%s needs credentials: every read gets %d; give them with --token, --header or MCPCONFORM_TOKEN", target, sample.Status())
	case sample.hasStatus(http.StatusBadRequest) && strings.HasPrefix(target, "http:") && bytes.Contains(sample.Body(), []byte("HTTPS")):
		return fmt.Errorf("%s expects TLS; write the URL with https://", target)
	}

	absent := all(core, func(c *call) bool { return c.hasStatus(http.StatusNotFound) })
	message := fmt.Sprintf("no Model Control Protocol server at %s: GET /status gets %d, and no list is there; is the base path right?", target, sample.Status())
	switch {
	case isEnvelope(typed.Value()) && !typed.Denied():
		// A REST server's own error, at the wrong base path or on every route.
	case speaksJSONRPC(typed), absent && (!typed.OK() || strings.HasSuffix(strings.TrimRight(target, "/"), "/mcp")):
		return &OtherProtocolError{message}
	}
	if absent && typed.Text("status") == "" {
		return errors.New(message)
	}
	return nil
}

// speaksJSONRPC reports whether a GET was answered as a Streamable HTTP endpoint answers one.
func speaksJSONRPC(x *engine.Exchange) bool {
	return x.Text("jsonrpc") != "" || x.MediaType() == eventStream || !isEnvelope(x.Value()) &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable}, x.Status())
}
