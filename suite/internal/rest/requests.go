package rest

import (
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

var uncompressed = header("Accept-Encoding", "identity")

// variedReads repeats the reads that worked, each as another client would make it.
var variedReads = probes(discovered, "habits", engine.Read, func(c client, _ *server) (calls []*call) {
	clients := [][]habit{
		{queried},
		{acceptingJSON, withCharset},
		{acceptingList, header("Accept-Language", "de-CH,de;q=0.9,en;q=0.8"), header("Cache-Control", "no-cache"), uncompressed},
		{acceptingAny, header("traceparent", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00"), header("Accept-Encoding", "gzip;q=1.0, identity;q=0.5")},
		{header("Accept", "application/*;q=0.9, */*;q=0.1"), header("Connection", "close")},
		{header("Accept", "Application/JSON"), queried},
	}
	var reads []*call
	for _, models := range modelDetails.Results(c.Step) {
		reads = slices.Clone(models.details[:min(1, len(models.details))])
	}
	for _, id := range []string{"server.status", "models.list", "tools.list", "resources.list", "modules.list", "server.info"} {
		reads = append(reads, c.opening[id])
	}
	// An answer that is no JSON will block its repetition, so it is left to its own check.
	reads = slices.DeleteFunc(reads, func(read *call) bool { return !read.worked() || read.JSONError() != nil })
	if len(reads) == 0 {
		c.BlockedBy(c.opening["server.status"])
		return nil
	}
	for i := range max(len(clients), len(reads)) {
		read := reads[i%len(reads)]
		calls = append(calls, c.vary(read.again("varied").numbered(i), clients[i%len(clients)], read))
	}
	return calls
}).In(phaseHabits)

// variedActivations activates the active model again in other ways, valid and not.
var variedActivations = probes(switchable, "activation-habits", engine.State, func(c client, _ bool) (calls []*call) {
	earlier := c.model.activated(func(id string) bool { return id == c.model.current || c.model.current == "" })
	if earlier == nil {
		return nil
	}
	defer c.look("after activating in other ways", true, nil)
	plain := c.send(earlier.again(stepPlain))
	if !plain.worked() {
		return nil
	}
	if plain.request.Body != nil {
		calls = append(calls, c.vary(plain.again("varied"), []habit{withCharset, acceptingList, indented, chunked, queried}, plain))
	}
	for i, body := range []string{"", "null", "[]"} {
		calls = append(calls, c.send(plain.again("odd body").numbered(i).withBody("application/json", body).invalid().alone().after(plain)))
	}
	return calls
}).In(phaseVariedActivations)

func requestChecks() []engine.Check {
	activations := func(invalid bool) engine.Probe[*call] {
		return variedActivations.Where(func(c *call) bool { return c.request.Invalid == invalid }, "")
	}
	// Every JavaScript object has a constructor, the second id has to be escaped in an error, and the third is Latin-1.
	oddIDs := probes(unknownModel, "odd-ids", engine.Read, func(c client, unknown *call) (calls []*call) {
		for i, id := range []string{"constructor", "mcpconform-%22n%C3%B6%22%20such%20model", "mcpconform-caf%E9"} {
			if !c.models.has(id) {
				calls = append(calls, c.send(toPath(http.MethodGet, "/model/"+id, "").numbered(i).invalid().alone().after(unknown)))
			}
		}
		return calls
	}).In(phaseHabits)
	// As with a wrong method, only GETs count as reading.
	methods := probes(discovered, "other-methods", engine.State, func(c client, _ *server) []*call {
		preflight := toPath(http.MethodOptions, "/model/infer", "preflight")
		preflight.request.Header = http.Header{
			"Origin": {"http://localhost:5173"}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"content-type"},
		}
		if status := c.opening["server.status"]; !status.worked() {
			c.BlockedBy(status)
			return nil
		}
		return []*call{c.send(toPath(http.MethodHead, "/status", "").invalid().alone()), c.send(toPath(http.MethodOptions, "/status", "").invalid().alone()), c.send(preflight.invalid().alone())}
	}).In(phaseHabits)

	return append([]engine.Check{
		spellingCheck(engine.Merge(variedReads, activations(false).Optional()), "requests.spelling", "A read or an activation",
			"a query string, any `Accept` that allows JSON, other common headers in any letter case, and an indented or chunked body"),
	}, engine.About{Layer: layerMistakes}.Checks(
		variedReads.Needing(func(c *call) bool { return slices.Contains(c.habits, uncompressed.name) }, "").
			Should("requests.uncompressed", "A client that asks for no compression gets none.", "It may have no way to undo it.",
				expect(HaveHeader("Content-Encoding", Described("none", BeElementOf(Nothing, "identity"))))),
		oddIDs.Should("requests.odd-ids", "An unknown id such as `constructor`, or one with quotes or in Latin-1, is refused like any other.",
			"Ids come from people. A lookup in a JavaScript object finds the first, and careless decoding throws on the last.",
			expect(For(func(c *call) Matcher {
				return HaveStatus(Described("a 4xx", Or(BeInClass(4), Equal(c.basis[0].Status()))))
			}))),
		oddInput("requests.odd-bodies", "An activation whose JSON body is empty, null or an array", activations(true)),
		methods.Should("requests.head-and-options", "HEAD and OPTIONS are served or refused, with no 5xx but 501.",
			"Monitors send HEAD, and browsers send OPTIONS before a POST. The standard names neither, so a refusal is right too.",
			expect(HaveStatus(Or(BeInClass(2), BeInClass(4), Equal(http.StatusNotImplemented))))),
	)...)
}

// oddInput is clientMistake for requests that a lenient server can make sense of.
func oddInput(id, what string, calls engine.Probe[*call]) engine.Check {
	return calls.Should(id, what+" is served or gets a 4xx.",
		"Clients send it, and a server may be lenient or strict. A 5xx blames the server and invites a retry.",
		expect(And(HaveStatus(Or(BeInClass(2), BeInClass(4))), HaveMediaType(Described("no stream, since none was asked for", Not(Equal(eventStream)))))))
}
