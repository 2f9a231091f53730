package jsonrpc

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	stepOrigin        = "foreign origin"
	stepVersionHeader = "unsupported version header"
	stepGet           = "GET"
	stepOldVerb       = "verb of the handshake era"
	stepOldSession    = "invented session"

	// foreignOrigin is only ever a header's value. The .invalid domain cannot be anyone's.
	foreignOrigin   = "https://mcpconform-foreign.invalid"
	inventedSession = "mcpconform-invented"
	// glance is how long a stream that has no end is read.
	glance = 10 * time.Millisecond
)

func (c *conversation) probeHTTP() {
	if c.run.stdio() {
		return
	}
	with := func(step, header, value string) ask {
		return ask{step: step, method: c.harmlessMethod(), header: map[string]string{header: value}}
	}
	asks := []ask{with(stepOrigin, "Origin", foreignOrigin)}
	if !c.stateless() && c.since(wire.V20250618) {
		asks = append(asks, with(stepVersionHeader, headerVersion, string(unknownRevision)))
	}
	if !c.stateless() {
		// It has a probe of its own, so that a GET that hangs holds up no other check.
		asks = append(asks, ask{probe: probeGet, step: stepGet, verb: http.MethodGet, patience: glance})
	}
	if c.session != "" {
		asks = append(asks, with(stepNoSession, headerSession, ""))
	}
	if c.stateless() && c.run.handshake == nil {
		asks = append(asks, with(stepOldSession, headerSession, inventedSession),
			ask{step: stepOldVerb, subject: http.MethodGet, verb: http.MethodGet, patience: glance},
			ask{step: stepOldVerb, subject: http.MethodDelete, verb: http.MethodDelete})
	}
	sendEach(c.run, asks, func(a ask) {
		a.probe, a.malformed = cmp.Or(a.probe, probeTransport), true
		c.send(a)
	})
}

func httpChecks() []engine.Check {
	transport := probes(probeTransport)
	const handshakePage, statelessPage = "basic/transports", "basic/transports/streamable-http"
	return []engine.Check{{
		ID: "context.http.origin", Level: must,
		Requirement: "A request from a foreign Origin gets 403, or before 2025-11-25 any 4xx.",
		Reason: "The server MUST validate Origin, or any web page can reach it through DNS rebinding. " +
			"For a public HTTPS target it is a should, since its policy may allow every origin.",
		Source: cite(wire.V20260728, statelessPage+"#security-&-endpoint"), Probes: transport, Also: probes(probeMessages), Absent: notHTTP,
		Judge: judgeOrigin,
	}, {
		ID: "context.http.notification-accepted", Level: must, After: []string{"context.messages.notification"},
		Requirement: "A notification gets 202 with no body, or, if the server cannot accept it, an error status.",
		Reason:      "Both are a MUST. No server can turn down notifications/initialized, which is part of the handshake.",
		Source:      cite(wire.V20251125, handshakePage+"#sending-messages-to-the-server"), Probes: probes(probeNotification), Absent: notHandshakeHTTP,
		Judge: func(j *engine.Judge) {
			if !seen(j).stdio() {
				onStep(stepInitialized, judgeAccepted)(j)
				onStep(stepNotification, judgeAccepted)(j)
			}
		},
	}, {
		ID: "context.http.get", Level: must,
		Requirement: "A GET of the endpoint gets 405, or opens an event stream that does not begin with a response.",
		Reason:      "The server MUST do one or the other, so that a client knows whether to listen. It MUST NOT send a response there, unless it resumes a stream.",
		Source:      cite(wire.V20251125, handshakePage+"#listening-for-messages-from-the-server"), Probes: probes(probeGet), Absent: notHandshakeHTTP,
		Judge: onStep(stepGet, judgeGet),
	}, {
		ID: "context.http.version-header", Level: must,
		Requirement: "After the handshake, a request with an unsupported MCP-Protocol-Version gets 400.",
		Reason:      "From 2025-06-18 the server MUST refuse it.",
		Source:      cite(wire.V20251125, handshakePage+"#protocol-version-header"), Probes: transport, Also: probes(probeMessages),
		Absent: "the server offers neither 2025-06-18 nor 2025-11-25 over HTTP",
		Judge:  onRefusal(stepVersionHeader, func(t trial) { t.expectStatus(http.StatusBadRequest) }),
	}, {
		ID: "context.http.event-ids", Level: must,
		Requirement: "No two events of a session have the same id.",
		Reason:      "An id MUST be unique across the session's streams, since a client resumes from it.",
		Source:      cite(wire.V20251125, handshakePage+"#resumability-and-redelivery"), Probes: probes(probeMessages),
		Absent: "no event had an id",
		Judge:  judgeEventIDs,
	}, {
		ID: "context.http.unknown-method", Level: must,
		Requirement: "A stateless request for an unknown method gets 404 and the error -32601.",
		Reason:      "Both are a MUST: together they tell a missing method from a missing endpoint.",
		Source:      cite(wire.V20260728, statelessPage+"#protocol-version-header"), Probes: probes(probeUnknown), Absent: notStatelessHTTP,
		Judge: onStepWhere(stepUnknownMethod, inStatelessHTTP, func(t trial) {
			_ = t.expectError(codeMethodNotFound) && t.expectStatus(http.StatusNotFound)
		}),
	}, {
		ID: "context.http.stateless-only", Level: should,
		Requirement: "A server with no handshake answers GET and DELETE with 405, and ignores a session id.",
		Reason:      "That is how it SHOULD meet the traffic of older clients.",
		Source:      cite(wire.V20260728, statelessPage+"#earlier-streamable-http-revisions"), Probes: transport,
		Absent: "the server is not stateless only, over HTTP",
		Judge: func(j *engine.Judge) {
			onStep(stepOldVerb, func(t trial) { t.expectStatus(http.StatusMethodNotAllowed) })(j)
			onStep(stepOldSession, func(t trial) {
				t.expectStatus(t.conv.opening.Status())
				t.judged().ExpectHeader(headerSession).To(gomega.Equal(engine.Nothing), "nothing")
			})(j)
		},
	}}
}

func judgeOrigin(j *engine.Judge) {
	if j.Corrected(2) && isPublicHTTPS(seen(j).Target()) {
		j.SetLevel(should)
	}
	onRefusal(stepOrigin, func(t trial) {
		if t.judged(); t.conv.since(wire.V20251125) || t.Status()/100 != 4 {
			t.expectStatus(http.StatusForbidden)
		}
	})(j)
}

// isPublicHTTPS goes by the URL alone, so that a replay agrees.
func isPublicHTTPS(target string) bool {
	address, err := url.Parse(target)
	if err != nil || address.Scheme != "https" {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	}
	return strings.Contains(host, ".") && !strings.HasSuffix(host, ".localhost")
}

func judgeAccepted(t trial) {
	t.judged()
	if t.ask.step == stepNotification && t.Status() >= http.StatusBadRequest {
		return
	}
	if t.expectStatus(http.StatusAccepted) {
		t.expect("body", t.Body()).To(gomega.BeEmpty(), "no body")
	}
}

func judgeGet(t trial) {
	switch {
	case t.Response == nil && t.Trouble.Kind == reports.TimedOut:
		t.judge.Cannot("GET got no headers in time; the server may be holding them back until its first event")
	case t.OK():
		if t.expect("Content-Type header", t.MediaType()).To(gomega.Equal(eventStream), eventStream+", or the status 405") && len(t.responses()) > 0 {
			t.fault("stream", "only requests and notifications", t.outcome())
		}
	case t.Response != nil || t.judged().Complete():
		t.judged().ExpectStatus().To(gomega.Equal(http.StatusMethodNotAllowed), "405, or an event stream")
	}
}

func judgeEventIDs(j *engine.Judge) {
	type key struct {
		conv *conversation
		id   string
	}
	used := map[key]bool{}
	wherever(wire.V20241105, func(t trial) {
		if t.conv.stateless() || t.MediaType() != eventStream {
			return
		}
		for id := range eventIDs(t.committed(j.Corrected(2))) {
			// A resumed stream may prime the client with the id that it came back with.
			if t.judged(); used[key{t.conv, id}] && id != t.Request.Header.Get("Last-Event-Id") {
				t.fault("event id", "one that the session has not used", engine.Show(id))
				return
			}
			used[key{t.conv, id}] = true
		}
	})(j)
}
