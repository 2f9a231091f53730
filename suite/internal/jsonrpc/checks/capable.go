package checks

import (
	"maps"
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

const methodElicit, methodSample, methodRoots = "elicitation/create", "sampling/createMessage", "roots/list"

// capableClient is a conversation that declares what hosts do, beside the bare one in the same revision.
type capableClient struct {
	*conversation
	bare *conversation
}

var capableClients = target.Scope("capable", engine.Read, func(s *engine.Step, server *client.Server, use func(capableClient)) {
	if conversations.Results(s); !s.Sends(2) {
		return
	}
	s.InTurn()
	for _, bare := range keep(server.Newest(), func(c *conversation) bool { return c.Capabilities != nil }) {
		c := server.NewClient(s, "capable "+bare.Revision(), bare.Version)
		c.Handlers = handlersFor(server.Plan)
		c.Judged = c.Join(request{Step: "open", Unusual: true})
		c.Newest = true
		use(capableClient{c.Conversation, bare})
		c.Newest = false
		c.Close()
	}
}).In(phaseOtherClients)

// capableUses calls again the named tools that the bare client was not shown, or that turned it down.
var capableUses = capableClients.Probes("capable-tool-calls", engine.Tools, func(s *engine.Step, capable capableClient) (uses []toolUse) {
	c, named := capable.For(s), maps.Clone(capable.Server.Plan.Tools)
	for _, use := range toolUses.Results(s) {
		if use.call.Conversation == capable.bare && !(use.call.Declined() || use.call.Result()["isError"] == true) {
			delete(named, use.tool.Name)
		}
	}
	if len(named) == 0 || !c.Judged {
		return nil
	}
	listed := c.List(client.Tools)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if tool, found := listed.Find(name); found {
			uses = append(uses, useTool(c, tool, named[name]))
		}
	}
	return uses
})

// handlersFor answers from the configuration, and declines the rest.
func handlersFor(chosen plan.Plan) map[string]client.Handler {
	return map[string]client.Handler{
		methodElicit: {Capability: "elicitation", Settings: object{"form": object{}}, Answer: func(params object) object {
			content := object{}
			for name := range client.ObjectAt(params, "requestedSchema", "properties") {
				if value, given := chosen.Answers.Elicitation[name]; given {
					content[name] = value
				}
			}
			if chosen.Answers.Elicitation == nil || params["mode"] == "url" {
				return object{"action": "decline"}
			}
			return object{"action": "accept", "content": content}
		}},
		methodSample: {Capability: "sampling", Settings: object{}, Answer: func(object) object {
			if !chosen.Samples {
				return nil
			}
			return object{"role": "assistant", "model": "mcpconform", "stopReason": "endTurn", "content": object{"type": "text", "text": chosen.Answers.Sampling}}
		}},
		methodRoots: {Capability: "roots", Settings: object{}, Answer: func(object) object {
			roots := []object{}
			for _, uri := range chosen.Answers.Roots {
				roots = append(roots, object{"uri": uri})
			}
			return object{"roots": roots}
		}},
	}
}

// serverRequest is something that the server asked of its client: in a message of its own, or inside a result.
type serverRequest struct {
	*call
	pointer string
	value   any
}

func requestsIn(s *engine.Step, c *call) (requests []serverRequest) {
	s.NotApplicable("the server asked its client for nothing")
	for _, m := range keep(c.Messages(), client.Message.IsRequest) {
		requests = append(requests, serverRequest{c, "", m.Value})
	}
	inputs := client.ObjectAt(c.Result(), "inputRequests")
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		requests = append(requests, serverRequest{c, jsonvalue.Pointer("result", "inputRequests", key), inputs[key]})
	}
	return keep(requests, func(r serverRequest) bool {
		return c.Conversation.Handlers[engine.Text(r.value, "method")].Answer != nil
	})
}

func capableChecks() []engine.Check {
	asked := onTheWire().Select(requestsIn)
	lacking := onTheNewerWire().Where(func(c *call) bool { return c.Code() == client.CodeMissingCapability }, "no request needed a capability")

	return []engine.Check{
		capableClients.Beside(byCapability(conversations)).Must("context.clients.capable",
			"A client that declares elicitation, sampling and roots, and has a title, is served as a bare one is.",
			"They are optional members of the request that the server has answered, and it MUST answer this one too.",
			func(g *engine.G, c capableClient) {
				g.Require(c.bare.Opening)
				g.Expect(c.Opening).To(respond("a result, as a client without capabilities got", hasResult))
			}).After(nextClientCheck).With(page("basic/versioning")),
		asked.Must("context.messages.server-requests",
			"A request for elicitation or sampling has the parameters that it needs, and no mode or tools that the client did not declare.",
			"A form MUST be a flat object, and the server MUST NOT use URL mode, or offer tools, unless the client declared them.",
			judgeServerRequest).With(page("client/elicitation")),
		lacking.Must("context.messages.missing-capability", "The error -32021 lists the capabilities that are required, and over HTTP has the status 400.",
			"Both are a MUST: a client learns from the list what to declare.",
			func(g *engine.G, c *call) {
				// A stream has its status before the tool finds out what it needs.
				g.Expect(c).To(And(fit(c, "/error", c.Answer().Field("error"), "missingCapability"),
					Or(HaveMediaType(client.EventStream), haveStatus(http.StatusBadRequest))))
			}).With(engine.About{Page: "basic#_meta", From: firstStateless}),
	}
}

func judgeServerRequest(g *engine.G, r serverRequest) {
	params, at := client.ObjectAt(r.value, "params"), r.pointer+"/params"
	switch engine.Text(r.value, "method") {
	case methodElicit:
		g.Expect(r.call).To(And(fit(r.call, at, params, "elicitParams"),
			Have(at+"/mode", params["mode"], Noting(Not(Equal("url")), "since the client declared only forms"))))
	case methodSample:
		g.Expect(r.call).To(And(fit(r.call, at, params, "samplingParams"),
			Have(at+"/tools", params["tools"], Described("none, since the client did not declare sampling.tools", Or(BeNil(), BeEmpty())))))
	}
}
