package jsonrpc

import (
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodPing        = "ping"

	stepInitialize  = "initialize"
	stepInitialized = "initialized"
	stepPing        = "ping"
	stepNextClient  = "next client"

	// releasePause is how long a server with room for one session gets to let go of the last.
	releasePause = time.Second

	unknownRevision revision = "1999-01-01"
)

var datePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{4}-\d\d-\d\d$`) })

// allHandshakes lists the revisions with a handshake, newest first.
func allHandshakes() []revision {
	return []revision{wire.V20251125, wire.V20250618, wire.V20250326, wire.V20241105}
}

// handshakes are those that the run's transport has. The HTTP transport of 2024-11-05 is not Streamable HTTP.
func (r *run) handshakes() []revision {
	return slices.DeleteFunc(allHandshakes(), func(v revision) bool { return v == wire.V20241105 && !r.stdio() })
}

// negotiate opens a conversation as a client of the latest handshake would, or returns nil.
func (r *run) negotiate() *conversation {
	for _, asked := range allHandshakes() {
		c := r.initialize(asked)
		if c.opening.result() != nil && (c.agreed() == "" || isHandshake(c.agreed())) {
			c.judged, c.newest = true, true
			return c
		}
		c.close()
		if !c.opening.Whole() || c.opening.Denied() {
			break
		}
	}
	return nil
}

func isHandshake(r revision) bool { return slices.Contains(allHandshakes(), r) }

// untriedRevisions are those left to ask for once a handshake is known to work.
func (r *run) untriedRevisions() []revision {
	first := revision(r.handshake.name)
	return append(slices.DeleteFunc(r.handshakes(), func(v revision) bool { return v >= first }), unknownRevision)
}

func (r *run) initialize(asked revision) *conversation {
	c := &conversation{run: r, name: string(asked), revision: asked}
	c.initialize(ask{probe: probeConnect, step: stepInitialize})
	return c
}

func (c *conversation) initialize(a ask) {
	a.method = methodInitialize
	a.params = object{"protocolVersion": c.revision, "capabilities": object{}, "clientInfo": clientInfo()}
	c.opening = c.exchange(a)
	if c.opening.OK() {
		c.session, c.strays = c.opening.Header(headerSession), nil
	}
	c.opening = c.resume(c.opening)
	c.capabilities = objectAt(c.opening.result(), "capabilities")
	if isHandshake(c.agreed()) {
		c.revision = c.agreed()
	}
}

// probeNextClient repeats the initialize that worked, once its session has ended, unless another has worked since.
func (r *run) probeNextClient() {
	for attempt := 1; attempt <= 2 && r.Sends(2) && r.Wants(probeNextClient) && !slices.ContainsFunc(r.laterHandshakes(), (*call).succeeded); attempt++ {
		if attempt > 1 {
			r.Pause(releasePause)
		}
		c := &conversation{run: r, name: "next client " + strconv.Itoa(attempt), revision: r.handshake.opening.asked()}
		c.initialize(ask{probe: probeNextClient, step: stepNextClient})
		c.close()
		if !c.opening.Whole() {
			return
		}
	}
}

// laterHandshakes are the answers to initialize after the first one that worked.
func (r *run) laterHandshakes() []*call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.calls), func(c *call) bool {
		return c.ask.step != stepInitialize && c.ask.step != stepNextClient || !c.last() || c.ID <= r.handshake.opening.ID
	})
}

func judgeNextClient(j *engine.Judge) {
	if seen(j).handshake == nil {
		return
	}
	later := seen(j).laterHandshakes()
	if i := slices.IndexFunc(later, (*call).succeeded); i >= 0 {
		j.On(later[i].Exchange)
		return
	}
	onStep(stepNextClient, func(t trial) { t.fault("response", "a result, as the same request got before", t.outcome()) })(j)
}

// agreed is the revision that the server answered initialize with.
func (c *conversation) agreed() revision {
	return revision(engine.Text(c.opening.result(), "protocolVersion"))
}

// namedRevisions are all those that the server said it supports, in any way.
func (r *run) namedRevisions() []revision {
	var named []revision
	for _, c := range r.calls {
		if c.ask.step != stepInitialize && c.ask.step != stepDiscover && c.ask.step != stepUnsupported {
			continue
		}
		named = append(named, c.supported()...)
		if agreed := engine.Text(c.result(), "protocolVersion"); agreed != "" {
			named = append(named, revision(agreed))
		}
	}
	return named
}

func lifecycleChecks() []engine.Check {
	negotiation := cite(wire.V20251125, "basic/lifecycle#version-negotiation")
	connect := probes(probeConnect)
	return []engine.Check{{
		ID: "context.lifecycle.initialize", Level: must, Endpoint: methodInitialize,
		Requirement: "The result of initialize has the protocol version, the capabilities, and the server's name and version.",
		Reason:      "The server MUST respond with its own capabilities and information.",
		Source:      cite(wire.V20251125, "basic/lifecycle#initialization"), Probes: connect, Absent: notHandshake,
		Judge: onOpenings(func(t trial) {
			if t.conv.judged && t.result() != nil {
				t.expectResult("initializeResult")
			}
		}),
	}, {
		ID: "context.lifecycle.version-unknown", Level: must, Endpoint: methodInitialize,
		Requirement: "Asked for a version that does not exist, the server names one that it supports, or returns an error.",
		Reason:      "It MUST respond with another version that it supports. The specification's own example is an error, so that passes too.",
		Source:      negotiation, Probes: connect, Absent: notHandshake,
		Judge: onOpenings(func(t trial) {
			if t.asked() != unknownRevision {
				return
			}
			if t.response().value == nil {
				t.fault("response", "another version or a JSON-RPC error", t.outcome())
			}
			t.expect("/result/protocolVersion", string(t.conv.agreed())).
				To(gomega.Not(gomega.BeEquivalentTo(unknownRevision)), "a version that the server supports")
		}),
	}, {
		ID: "context.lifecycle.version-echo", Level: must, Endpoint: methodInitialize,
		Requirement: "Asked for a version that it says it supports, the server answers with that version.",
		Reason:      "If the server supports the requested version, it MUST respond with the same one.",
		Source:      negotiation, Probes: connect, Absent: notHandshake,
		Judge: judgeVersionEcho,
	}, {
		ID: "context.lifecycle.version-latest", Level: should, Endpoint: methodInitialize,
		Requirement: "The version that the server falls back to is the latest handshake that it supports.",
		Reason:      "A client newer than the server SHOULD get the best that the two have in common.",
		Source:      negotiation, Probes: connect, Absent: "the server named no fallback version",
		Judge: onOpenings(func(t trial) {
			if agreed := t.conv.agreed(); t.asked() == unknownRevision && known(agreed) {
				latest := t.conv.run.latestHandshake()
				if t.judged(); agreed < latest {
					t.fault("/result/protocolVersion", engine.Show(string(latest)), engine.Show(string(agreed)))
				}
			} else if agreed == unknownRevision && t.judge.Corrected(2) {
				t.judge.BlockedBy(t.Exchange)
			}
		}),
	}, {
		ID: "context.lifecycle.next-client", Level: must, Endpoint: methodInitialize,
		Requirement: "After one client's session has ended, the server completes initialize with another.",
		Reason:      "It MUST answer a version that it supports with that version and its capabilities. One that does so only once serves nobody else until it is restarted.",
		Source:      negotiation, Probes: probes(probeNextClient), Absent: notHandshake,
		Judge: judgeNextClient,
	}, {
		ID: "context.lifecycle.ping", Level: must, Endpoint: methodPing,
		Requirement: "ping gets an empty result.",
		Reason:      "The receiver MUST respond with an empty response. The stateless revision has no ping.",
		Source:      cite(wire.V20251125, "basic/utilities/ping#behavior-requirements"), Probes: probes(probeMessages), Absent: notHandshake,
		Judge: onStep(stepPing, func(t trial) { t.expectResult("emptyResult") }),
	}}
}

// offeredCheck fails a server that speaks JSON-RPC but begins no conversation. The other checks are then not run.
func offeredCheck() engine.Check {
	return engine.Check{
		ID: "context.lifecycle.offered", Level: must, Gate: true,
		Requirement: "The server completes initialize, or answers server/discover, in a published revision.",
		Reason:      "Every implementation MUST support the base protocol and the way in which its revision begins.",
		Source:      cite(wire.V20260728, "basic/versioning"),
		Judge: func(j *engine.Judge) {
			r := seen(j)
			for _, c := range r.openings() {
				if !c.conv.judged {
					continue
				}
				switch {
				case r.handshake != nil || r.stateless != nil:
					j.On(c.Exchange)
				case c.void:
					j.Cannot("the answer to " + c.Label() + " is beyond the suite's limits")
				case j.Usable(c.Exchange):
					trial{c, j}.fault("response", "a result in a published revision", c.outcome())
				}
			}
		},
	}
}

// onOpenings judges each answer to initialize. A refusal of one revision is no fault, nor a reason not to run.
func onOpenings(body func(trial)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		for _, c := range seen(j).openings() {
			if c.ask.step == stepInitialize && !c.void && (c.usable() || c.conv.judged && j.Usable(c.Exchange)) {
				body(trial{c, j})
			}
		}
	}
}

func (c *call) asked() revision { return revision(c.conv.name) }

func (r *run) latestHandshake() revision {
	var latest revision
	for _, c := range r.openings() {
		if c.conv.judged && !c.conv.stateless() {
			latest = max(latest, c.conv.revision)
		}
	}
	return latest
}

func judgeVersionEcho(j *engine.Judge) {
	r := seen(j)
	named := r.namedRevisions()
	onOpenings(func(t trial) {
		agreed := t.conv.agreed()
		if !slices.Contains(named, t.asked()) || !slices.Contains(r.handshakes(), t.asked()) {
			return
		}
		// A server with room for one session turns the later ones away for another reason, which context.lifecycle.next-client judges.
		if agreed != "" {
			t.expect("/result/protocolVersion", string(agreed)).To(gomega.BeEquivalentTo(t.asked()), engine.Show(string(t.asked())))
		} else if t.result() == nil && (r.handshake == nil || t.response().code() == codeInvalidParams) {
			t.fault("response", "a result in "+string(t.asked())+", which the server names as supported", t.outcome())
		}
	})(j)
}
