package jsonrpc

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/web"
)

const (
	stepAnonymous    = "no credentials"
	stepInvalidToken = "invalid token"
	stepMetadata     = "resource metadata"
	stepWellKnown    = "well-known metadata"

	wellKnownPath = "/.well-known/oauth-protected-resource"
)

func (r *run) probeAuthorization() {
	refused := slices.ContainsFunc(r.openings(), func(c *call) bool { return c.Denied() })
	if r.stdio() || !refused && (!r.Plan.Credentials || r.handshake == nil && r.stateless == nil) {
		return
	}
	anonymous := r.knock(ask{step: stepAnonymous})
	if anonymous.Status() != http.StatusUnauthorized {
		return
	}
	if challengeOf(anonymous).bearer {
		r.knock(ask{step: stepInvalidToken, header: map[string]string{"Authorization": "Bearer mcpconform-invalid-token"}})
	}
	if anonymous.conv.since(wire.V20250618) {
		fetchMetadata(anonymous)
	}
}

// knock begins a conversation without the user's credentials, and ends it.
func (r *run) knock(a ask) *call {
	a.probe, a.malformed = probeAuthorization, true
	c := &conversation{run: r, name: "stranger with " + a.step, revision: wire.V20251125, credentials: engine.NoCredentials}
	if offered := cmp.Or(r.handshake, r.stateless); offered != nil {
		c.revision = offered.revision
	}
	if c.stateless() {
		a.method = methodDiscover
		c.opening = c.send(a)
	} else {
		c.initialize(a)
	}
	c.close()
	// The rules are those of the newest revision, whichever the request was in.
	if r.stateless != nil {
		c.revision = wire.V20260728
	}
	return c.opening
}

// fetchMetadata looks where a client would, but only on the target's own origin.
func fetchMetadata(refusal *call) {
	c := refusal.conv
	target, err := url.Parse(refusal.Request.URL)
	if err != nil {
		return
	}
	get := func(step, path string) bool {
		found := &call{conv: c, ask: ask{probe: probeAuthorization, step: step, malformed: true}}
		found.Exchange = c.run.Send(engine.Request{
			Probe: probeAuthorization, Step: step, Subject: path, Method: http.MethodGet, Path: path, FromRoot: true,
			Header: http.Header{"Accept": {"application/json"}}, Credentials: engine.NoCredentials,
		})
		c.run.keep(found)
		return found.isMetadata()
	}
	pointed := challengeOf(refusal).metadata
	if pointed == "" {
		path := strings.TrimSuffix(target.EscapedPath(), "/")
		if c.since(wire.V20251125) && (path == "" || !get(stepWellKnown, wellKnownPath+path)) {
			get(stepWellKnown, wellKnownPath)
		}
		return
	}
	if address, err := url.Parse(pointed); err == nil && web.SameOrigin(address, target) {
		get(stepMetadata, address.RequestURI())
	} else if isAbsoluteURL(pointed) {
		c.run.Note("The resource metadata is on another origin than the target, so it was not fetched.")
	}
}

func isAbsoluteURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// isMetadata tells a document from the page that a site may serve at any path.
func (c *call) isMetadata() bool {
	document := objectAt(c.Value())
	return c.OK() && (document["resource"] != nil || document["authorization_servers"] != nil)
}

func challengeOf(c *call) challenge {
	return parseChallenge(strings.Join(c.Response.Header.Values("WWW-Authenticate"), ", "))
}

func authorizationChecks() []engine.Check {
	discovery := cite(wire.V20260728, "basic/authorization/authorization-server-discovery")
	authorization := probes(probeAuthorization)
	const open = "the server did not ask for credentials"
	return []engine.Check{{
		ID: "context.auth.challenge", Level: should,
		Requirement: "A request that is refused for lack of credentials gets 401 with a WWW-Authenticate header.",
		Reason:      "An HTTP server SHOULD follow the authorization specification, which begins with this answer. It may have a scheme of its own.",
		Source:      cite(wire.V20260728, "basic/authorization#error-handling"), Probes: authorization, Absent: open,
		Judge: onStep(stepAnonymous, func(t trial) {
			if t.refusedAsStranger() && t.expectStatus(http.StatusUnauthorized) {
				t.judged().ExpectHeader("WWW-Authenticate").To(gomega.Not(gomega.Equal(engine.Nothing)), "a challenge")
			}
		}),
	}, {
		ID: "context.auth.metadata-offered", Level: should,
		Requirement: "A 401 leads to the protected resource metadata: by resource_metadata in the challenge or, from 2025-11-25, at a well-known address.",
		Reason:      "It is a MUST of the authorization specification, which an HTTP server as a whole only SHOULD follow.",
		Source:      discovery, Probes: authorization, Absent: open + " in a revision from 2025-06-18 on",
		Judge: onStep(stepAnonymous, judgeMetadataOffered),
	}, {
		ID: "context.auth.metadata", Level: must,
		Requirement: "The protected resource metadata names the resource and at least one authorization server.",
		Reason:      "A server that points to the document has taken up the authorization specification, where both are a MUST.",
		Source:      discovery, Probes: authorization, Absent: "the server offers no resource metadata on its own origin",
		Judge: func(j *engine.Judge) {
			onStep(stepMetadata, judgeMetadata)(j)
			onStep(stepWellKnown, func(t trial) {
				if t.isMetadata() {
					judgeMetadata(t)
				}
			})(j)
		},
	}, {
		ID: "context.auth.invalid-token", Level: must,
		Requirement: "A server that asks for a bearer token answers an invalid one with 401.",
		Reason:      "Invalid or expired tokens MUST receive a 401, on which a client gets a new one.",
		Source:      cite(wire.V20260728, "basic/authorization#token-handling"), Probes: authorization,
		Absent: "the server did not ask for a bearer token",
		Judge:  onStep(stepInvalidToken, func(t trial) { t.expectStatus(http.StatusUnauthorized) }),
	}}
}

// refusedAsStranger tells a refusal for lack of credentials from one that the user's own requests get too.
func (c *call) refusedAsStranger() bool {
	return c.result() == nil && (c.Denied() || !slices.ContainsFunc(c.conv.run.openings(), func(own *call) bool {
		return own.ask.method == c.ask.method && own.result() == nil && own.Status() == c.Status()
	}))
}

func judgeMetadataOffered(t trial) {
	if t.Status() != http.StatusUnauthorized || !t.conv.since(wire.V20250618) || t.Header("WWW-Authenticate") == "" {
		return
	}
	t.judged()
	pointed := challengeOf(t.call).metadata
	wellKnown := slices.ContainsFunc(t.conv.run.calls, func(c *call) bool { return c.ask.step == stepWellKnown && c.isMetadata() })
	if !isAbsoluteURL(pointed) && !wellKnown {
		t.fault("WWW-Authenticate header", "a resource_metadata URL, or a document at "+wellKnownPath, engine.Show(t.Header("WWW-Authenticate")))
	}
}

func judgeMetadata(t trial) {
	switch {
	case t.Status()/100 == 3:
		t.judge.Cannot("the resource metadata redirects to an address that the suite does not contact")
	case !t.expectStatus(http.StatusOK):
	case t.JSONError() != nil:
		t.fault("body", "a JSON document", t.JSONError().Error())
	default:
		t.conforms("", t.Value(), "resourceMetadata")
	}
}
