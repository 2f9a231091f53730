package checks

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/oauth"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

const authDiscoveryPage = "basic/authorization/authorization-server-discovery"

// resourceMetadata is the document that an answer without credentials leads to. It is nil where there is none to fetch or to find.
type resourceMetadata struct {
	refusal  *call
	document *engine.Exchange
}

func (m resourceMetadata) Revision() string { return m.refusal.Revision() }

// endpoint is the server's URL as the server saw it, without the query.
func (m resourceMetadata) endpoint() *url.URL {
	address := *cmp.Or(oauth.Address(m.refusal.ServerURL()), &url.URL{})
	address.Host, address.RawQuery = cmp.Or(m.refusal.Request.Header.Get("Host"), address.Host), ""
	return &address
}

func (m resourceMetadata) resource() string { return engine.Text(m.document.Value(), "resource") }

// textsAt is the strings in a list of a document.
func textsAt(x *engine.Exchange, name string) (texts []string) {
	for _, item := range client.ListAt(x.Value(), name) {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	return texts
}

func resourceMetadataChecks(anonymous engine.Probe[*call]) []engine.Check {
	// A server may ask for a token only when a tool is called. With --oauth, the user says that it has metadata.
	protected := anonymous.Where(func(c *call) bool { return unauthorized(c) || hasResult(c) && c.Conversation.Server.Plan.OAuth }, asksForNothing)
	metadata := protected.Where(func(c *call) bool { return c.Revision() >= june2025 }, asksForNothing+" in a revision from 2025-06-18 on").
		Probe(probeAuthorization, engine.Read, func(s *engine.Step, c *call) resourceMetadata { return resourceMetadata{c, fetchMetadata(s, c)} })
	fetched := metadata.Where(func(m resourceMetadata) bool { return m.document != nil }, "the server offers no resource metadata on its own origin")
	readable := fetched.Select(func(s *engine.Step, m resourceMetadata) []resourceMetadata {
		sound := m.document.Status() == http.StatusOK && client.ObjectAt(m.document.Value()) != nil
		s.NotApplicable("the resource metadata cannot be read", m.document)
		if sound && !m.refusal.Conversation.Server.Plan.Credentials {
			s.Note("The server offers OAuth: add --oauth to log in.")
		}
		return when(sound, m)
	})

	return slices.Concat(engine.About{Page: authDiscoveryPage, From: june2025}.Checks(
		metadata.Should("context.auth.metadata-offered",
			"A 401 leads to the protected resource metadata: by resource_metadata in the challenge or, from 2025-11-25, at a well-known address.",
			"It is a MUST of the authorization specification, which an HTTP server as a whole only SHOULD follow.",
			func(g *engine.G, m resourceMetadata) {
				if m.refusal.Header("WWW-Authenticate") != "" {
					found := m.document != nil || isWebAddress(challengeOf(m.refusal).Metadata)
					g.Expect(m.refusal).To(HaveHeader("WWW-Authenticate", Provided(found, "a resource_metadata URL, or a document at "+oauth.ResourcePath)))
				}
			}),
		fetched.Must("context.auth.metadata", "The protected resource metadata names the resource and at least one authorization server.",
			"A server that points to the document has taken up the authorization specification, where both are a MUST.", judgeMetadata),
		readable.Must("context.auth.resource", "The metadata's resource is the server's URL, or a parent of it.",
			"By RFC 9728, a client MUST NOT use metadata that is for another resource, so it cannot log in.",
			func(g *engine.G, m resourceMetadata) {
				g.Expect(m.document).To(HaveJSON("/resource", Provided(oauth.Covers(m.resource(), m.endpoint()), Show(m.endpoint().String()))))
			}),
		readable.Should("context.auth.resource-exact", "The metadata's resource has exactly the server's path, or none in the document at the root.",
			"RFC 9728 wants the very URL, and strict clients refuse any other. The specification's own examples are looser.", judgeExactResource),
		readable.Must("context.auth.authorization-servers", "Each authorization server is named by an https URL with no query or fragment.",
			"That is an issuer identifier in RFC 8414, and its endpoints MUST have HTTPS. Plain HTTP passes on a local network.",
			func(g *engine.G, m resourceMetadata) {
				g.NotApplicable("the metadata names no authorization server", m.document)
				for i, issuer := range textsAt(m.document, "authorization_servers") {
					g.Expect(m.document).To(HaveJSON("/authorization_servers/"+strconv.Itoa(i), Provided(isIssuer(issuer), "an https URL with no query or fragment")))
				}
			}),
		readable.Should("context.auth.scope", "A server that has scopes says in its challenge which to ask for.",
			"It SHOULD, or a client asks for all that the metadata lists.",
			func(g *engine.G, m resourceMetadata) {
				if g.NotApplicable("the resource metadata lists no scopes"); len(textsAt(m.document, "scopes_supported")) > 0 && challengeOf(m.refusal).Bearer {
					g.Expect(m.refusal).To(HaveHeader("WWW-Authenticate", Provided(challengeOf(m.refusal).Scope != "", "a scope parameter")))
				}
			}).With(engine.About{Page: "basic/authorization#scope-selection-strategy", From: november2025}),
		readable.Should("context.auth.offline-access", "Neither the challenge nor the resource metadata asks for offline_access.",
			"A server SHOULD NOT, as a refresh token is no requirement of a resource.", judgeOfflineAccess).
			With(engine.About{Page: "basic/authorization#refresh-tokens", From: firstStateless}),
	), issuerChecks(readable))
}

// fetchMetadata looks where a client would, but without --oauth only on the target's own origin.
func fetchMetadata(s *engine.Step, refusal *call) *engine.Exchange {
	endpoint, pointed := oauth.Address(refusal.ServerURL()), challengeOf(refusal).Metadata
	switch address := oauth.Address(pointed); {
	case endpoint == nil:
	case pointed == "" && refusal.Revision() >= november2025:
		for _, path := range oauth.ResourcePaths(endpoint) {
			// A site may serve a page at any path.
			x := getDocument(s, "well-known metadata", endpoint, endpoint, path)
			if document := client.ObjectAt(x.Value()); x.OK() && (document["resource"] != nil || document["authorization_servers"] != nil) {
				return x
			}
		}
	case address == nil:
	case web.SameOrigin(address, endpoint), refusal.Conversation.Server.Plan.OAuth && oauth.MayContact(endpoint, address):
		return getDocument(s, "resource metadata", endpoint, address, address.RequestURI())
	default:
		s.Note("The resource metadata is on another origin than the target, so it was not fetched.")
	}
	return nil
}

// getDocument asks for a path on the origin of site, without credentials.
func getDocument(s *engine.Step, step string, endpoint, site *url.URL, path string) *engine.Exchange {
	get := engine.Request{
		Step: step, Subject: path, Method: http.MethodGet, Path: path, FromRoot: true,
		Header: http.Header{"Accept": {"application/json"}}, Credentials: engine.NoCredentials,
	}
	if !web.SameOrigin(site, endpoint) {
		get.Origin = oauth.Origin(site)
	}
	return s.Send(get)
}

func judgeMetadata(g *engine.G, m resourceMetadata) {
	x := m.document
	if x.Status()/100 == 3 {
		g.NotRun("the resource metadata redirects to an address that the suite does not contact")
		return
	}
	if x.Asked().Origin != "" && x.Failure() != "" {
		g.NotRun("the resource metadata could not be fetched from another origin: " + x.Failure())
		return
	}
	g.Expect(x).To(And(BeComplete(), HaveStatus(http.StatusOK),
		Have("body", x.JSONError(), Described("a JSON document", BeNil())), fit(m.refusal, "", x.Value(), "resourceMetadata")))
}

func judgeExactResource(g *engine.G, m resourceMetadata) {
	endpoint := m.endpoint()
	if g.NotApplicable("the resource is another URL", m.document); !oauth.Covers(m.resource(), endpoint) {
		return
	}
	path := cmp.Or(oauth.Address(m.resource()).Path, "/")
	exact := path == cmp.Or(endpoint.Path, "/") || path == "/" && m.document.Asked().Path == oauth.ResourcePath
	g.Expect(m.document).To(HaveJSON("/resource", Provided(exact, Show(endpoint.String()))))
}

func judgeOfflineAccess(g *engine.G, m resourceMetadata) {
	g.NotApplicable("the server names no scopes")
	if asked := strings.Fields(challengeOf(m.refusal).Scope); len(asked) > 0 {
		g.Expect(m.refusal).To(HaveHeader("WWW-Authenticate", Provided(!slices.Contains(asked, oauth.OfflineAccess), "no "+oauth.OfflineAccess)))
	}
	if listed := textsAt(m.document, "scopes_supported"); len(listed) > 0 {
		g.Expect(m.document).To(HaveJSON("/scopes_supported", Provided(!slices.Contains(listed, oauth.OfflineAccess), "no "+oauth.OfflineAccess)))
	}
}

func isWebAddress(text string) bool { return oauth.Address(text) != nil }

func isSecureURL(text string) bool {
	address := oauth.Address(text)
	return address != nil && oauth.Secure(address) && !strings.Contains(text, "#")
}

func isIssuer(text string) bool { return isSecureURL(text) && !strings.Contains(text, "?") }
