package jsonrpc

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/reports"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// conversation is a session, a server process, or a run of stateless requests, in one revision.
type conversation struct {
	run *run
	// name tells the conversation's exchanges from those of others.
	name     string
	revision revision
	// opening is the initialize or server/discover that began it.
	opening *call
	// judged is set when the conversation is in a revision that the server offers.
	judged bool
	// newest is set for the latest revision of each era, where items are read and tools called.
	newest       bool
	capabilities object
	session      string
	credentials  engine.Credentials

	lastID atomic.Int64
	mu     sync.Mutex
	// strays are sessions that the server opened for requests that were meant to open none.
	strays []string
	// broken is the exchange after which a stdio server cannot be read.
	broken *engine.Exchange
}

func (c *conversation) stateless() bool { return c.revision == wire.V20260728 }

func (c *conversation) since(r revision) bool { return c.revision >= r }

func (c *conversation) declares(capability string) bool { return c.capabilities[capability] != nil }

// capabilitiesUnknown reports whether a faulty opening leaves open what the server offers.
func (c *conversation) capabilitiesUnknown() bool { return c.capabilities == nil && c.run.Corrected(2) }

func (c *conversation) enables(capability, feature string) bool {
	return objectAt(c.capabilities, capability)[feature] == true
}

// send makes a request and returns the call that holds its response.
func (c *conversation) send(a ask) *call {
	sent := c.exchange(a)
	switch {
	case c.stateless():
		return c.retry(sent)
	case c.run.stdio():
		return sent
	}
	return c.resume(sent)
}

func (c *conversation) exchange(a ask) *call {
	made := &call{Exchange: &engine.Exchange{}, ask: a, conv: c}
	if c.broken != nil && !a.cleanup {
		c.run.Blocked(c.broken, a.probe)
		return made
	}
	request := engine.Request{
		Probe: a.probe, Step: c.name + " " + a.step, Subject: strings.TrimSpace(a.subject + " (" + string(c.revision) + ")"), Endpoint: a.method,
		Body: c.body(a), Credentials: c.credentials, Invalid: a.malformed, Cleanup: a.cleanup, Listen: a.patience,
	}
	if c.run.stdio() {
		request.Extra = pipeUse{conversation: c.name, closes: a.cleanup, replies: !c.stateless()}
	} else {
		request.Method, request.Header = cmp.Or(a.verb, http.MethodPost), c.header(a)
		// A session can be ended only once its id has arrived.
		request.Repeatable, request.Lasting = a.repeatable(), a.method == methodInitialize
		watch := &streamWatch{conv: c, ask: a}
		request.Enough = watch.enough
		defer watch.finish(made)
	}
	made.Exchange = c.run.Send(request)
	if sent := decodeAll(lines(made.Request.Body)); len(sent) > 0 {
		made.sent = sent[len(sent)-1]
	}
	c.observe(made)
	c.run.keep(made)
	return made
}

func (c *conversation) observe(made *call) {
	if c.run.stdio() && made.Trouble != nil && made.Trouble.Kind != reports.TimedOut {
		c.broken = made.Exchange
		// As over HTTP, a death may have any cause. One on a batch is taken for the answer to it.
		if made.Trouble.Kind == reports.Broken && c.judged && made.ask.step != stepBatch {
			reason := "the server stopped answering during " + made.Label() + ": " + made.Trouble.Message
			made.annul(reason)
			c.run.Stop(reason)
		}
	}
	// What the server would have said to an opening decides which revisions are judged, so none may drop out unseen.
	if made.ask.probe == probeConnect && !made.ask.cleanup && made.Trouble != nil && made.Trouble.Kind == reports.Unjudgeable {
		c.run.Blocked(made.Exchange, probeConnect)
	}
	if c.lostSession(made) {
		made.annul("the server ended the session during " + made.Label() + ", as it may at any time")
	}
	if i := slices.IndexFunc(made.messages(), message.beyondLimits); i >= 0 {
		made.annul("the answer to " + made.Label() + " cannot be judged: " + made.messages()[i].notJSON.Error())
	}
	if id := made.Header(headerSession); id != "" && id != c.session && id != inventedSession && made.OK() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !slices.Contains(c.strays, id) {
			c.strays = append(c.strays, id)
		}
	}
}

// annul keeps a call from every check, and leaves those that needed it not run.
func (c *call) annul(reason string) {
	c.void = true
	c.conv.run.Cannot(reason, c.ask.probe)
}
