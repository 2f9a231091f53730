package jsonrpc

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	stepNoSession    = "no session id"
	stepEndSession   = "end session"
	stepEndedSession = "ended session"
	stepStillOpen    = "session still open"
	stepCloseStdin   = "close stdin"

	// exitPatience is how long a server that should exit on its own gets; others get briefExit before a signal.
	exitPatience = 3 * time.Second
	briefExit    = 250 * time.Millisecond
)

// lostSession reports whether a 404 means that the server has ended the session. A ping tells that from a wrong answer.
func (c *conversation) lostSession(made *call) bool {
	a := made.ask
	if c.session == "" || made.Status() != http.StatusNotFound ||
		slices.Contains([]string{stepNoSession, stepEndSession, stepEndedSession, stepStillOpen}, a.step) {
		return false
	}
	ping := c.exchange(ask{
		probe: a.probe, step: stepStillOpen, subject: strings.Join([]string{a.step, a.method, a.subject}, " "), method: methodPing, malformed: true,
	})
	return ping.Status() == http.StatusNotFound && ping.response().code() != codeMethodNotFound
}

// close ends the conversation's process or sessions, even when the run has stopped.
func (c *conversation) close() {
	end := ask{probe: probeConnect, malformed: true, cleanup: true}
	if c.run.stdio() {
		end.step, end.malformed, end.patience = stepCloseStdin, false, briefExit
		if c.judged && c.stateless() {
			end.patience = exitPatience
		}
		if c.opening.Sent() {
			c.send(end)
		}
		return
	}
	end.step, end.verb = stepEndSession, http.MethodDelete
	if c.session != "" {
		switch ended := c.send(end); {
		case ended.OK() && c.judged:
			c.send(ask{probe: probeTransport, step: stepEndedSession, method: methodPing, malformed: true})
		case ended.Denied() && c.credentials == engine.NoCredentials:
			// A server may let a stranger shake hands, and do nothing else.
			c.credentials = engine.UsersCredentials
			c.send(end)
		}
	}
	// A server that makes up an id for every answer keeps no sessions, so a few are enough.
	const maxStrays = 4
	slices.Sort(c.strays)
	for _, id := range slices.Clone(c.strays[:min(len(c.strays), maxStrays)]) {
		end.subject, end.header = id, map[string]string{headerSession: id}
		c.send(end)
	}
}

func sessionChecks() []engine.Check {
	source := cite(wire.V20251125, "basic/transports#session-management")
	const noSessions = "the server gives out no session ids"
	return []engine.Check{{
		ID: "context.session.id", Level: must, Endpoint: methodInitialize,
		Requirement: "A session id has only visible ASCII characters.",
		Reason:      "It MUST keep to 0x21 to 0x7E, so that every client can send it back.",
		Source:      source, Probes: probes(probeConnect), Absent: noSessions,
		Judge: onOpenings(func(t trial) {
			if id := t.conv.session; id != "" {
				if t.judged(); strings.ContainsFunc(id, func(r rune) bool { return r < '!' || r > '~' }) {
					t.fault(headerSession+" header", "visible ASCII only", engine.Show(id))
				}
			}
		}),
	}, {
		ID: "context.session.unique", Level: should, Endpoint: methodInitialize,
		Requirement: "Each session gets an id of its own.",
		Reason:      "An id SHOULD be globally unique, or one client can use another's session.",
		Source:      source, Probes: probes(probeConnect), Absent: "the server gave out fewer than two session ids",
		Judge: func(j *engine.Judge) {
			var given []string
			onOpenings(func(t trial) {
				if id := t.conv.session; id != "" {
					if len(given) > 0 {
						t.expect(headerSession+" header", id).To(gomega.Not(gomega.BeElementOf(given)), "an id that no other session had")
					}
					given = append(given, id)
				}
			})(j)
		},
	}, {
		ID: "context.session.missing", Level: should,
		Requirement: "A request without the session id is served, or gets 400.",
		Reason:      "A server that requires the id SHOULD answer so. A 404 would tell the client that its session has ended.",
		Source:      source, Probes: probes(probeTransport), Also: probes(probeMessages), Absent: noSessions,
		Judge: onRefusal(stepNoSession, func(t trial) {
			if t.judged(); !t.OK() || t.response().id() != t.sent.id() {
				t.expectStatus(http.StatusBadRequest)
			}
		}),
	}, {
		ID: "context.session.ended", Level: must,
		Requirement: "Once a session has been ended with DELETE, a request with its id gets 404.",
		Reason:      "The server MUST answer 404, which is a client's one signal to start a new session.",
		Source:      source, Probes: probes(probeTransport), Also: probes(probeMessages), Absent: noSessions + ", or does not let a client end them",
		Judge: onRefusal(stepEndedSession, func(t trial) { t.expectStatus(http.StatusNotFound) }),
	}}
}

func shutdownChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.stdio.exits", Level: should,
		Requirement: "A stateless server exits within three seconds of its stdin closing.",
		Reason:      "It SHOULD exit promptly: that is the one portable way to shut it down.",
		Source:      cite(wire.V20260728, "basic/transports/stdio#shutdown"), Probes: probes(probeConnect),
		Absent: "the server does not offer revision 2026-07-28 over stdio",
		Judge: whenStateless(onStepWhere(stepCloseStdin, inStateless, func(t trial) {
			if t.judged(); t.Header(headerExit) == "" {
				t.fault("process", "an exit", "none: it had to be stopped by a signal")
			}
		})),
	}}
}
