package checks

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/oauth"
)

// issuerMetadata is the search for the metadata of the authorization server that the login uses.
type issuerMetadata struct {
	resource resourceMetadata
	issuer   string
	// document is the metadata if it was found, and else the answer from the first place.
	document *engine.Exchange
	found    bool
}

func (m issuerMetadata) Revision() string { return m.resource.Revision() }

func (m issuerMetadata) member(name string) any { return client.ObjectAt(m.document.Value())[name] }

// issuesCodes goes by RFC 8414, whose default grant types have the authorization code.
func (m issuerMetadata) issuesCodes() bool {
	return m.member("grant_types_supported") == nil || slices.Contains(textsAt(m.document, "grant_types_supported"), "authorization_code")
}

func issuerChecks(resources engine.Probe[resourceMetadata]) []engine.Check {
	sought := resources.Where(func(m resourceMetadata) bool { return m.refusal.Conversation.Server.Plan.OAuth }, "only --oauth looks at the authorization server").
		Probes(probeAuthorization, engine.Read, findIssuer)
	found := sought.Select(func(s *engine.Step, m issuerMetadata) []issuerMetadata {
		s.NotApplicable("the authorization server has no metadata", m.document)
		return when(m.found, m)
	})
	interactive := found.Where(issuerMetadata.issuesCodes, "the authorization server issues no authorization codes")
	member := func(name, expected string, holds func(issuerMetadata) bool) func(*engine.G, issuerMetadata) {
		return func(g *engine.G, m issuerMetadata) {
			g.Expect(m.document).To(HaveJSON("/"+name, Provided(holds(m), expected)))
		}
	}
	const pkce, iss = "code_challenge_methods_supported", "authorization_response_iss_parameter_supported"

	return engine.About{Page: authDiscoveryPage, From: june2025}.Checks(
		sought.Must("context.auth.issuer-metadata", "The authorization server publishes its metadata, with its response types and https endpoints.",
			"It MUST, by RFC 8414 or OpenID Connect Discovery, and all its endpoints MUST have HTTPS. Plain HTTP passes on a local network.", judgeIssuerMetadata),
		found.Must("context.auth.issuer", "The authorization server's issuer is exactly the one that the resource metadata names.",
			"The two MUST be identical, or a client MUST NOT use the metadata.",
			func(g *engine.G, m issuerMetadata) { g.Expect(m.document).To(HaveJSON("/issuer", m.issuer)) }),
		interactive.Must("context.auth.pkce", "The authorization server's metadata offers PKCE with S256.",
			"Clients MUST use S256, and MUST refuse to go on where the metadata does not offer PKCE.",
			member(pkce, `a list with "S256"`, func(m issuerMetadata) bool { return slices.Contains(textsAt(m.document, pkce), "S256") })).
			With(engine.About{Page: "basic/authorization#security-considerations", From: november2025}),
		interactive.Should("context.auth.registration", "The authorization server takes client ID metadata documents, or registers clients.",
			"It SHOULD support the first, and before 2025-11-25 the second. With neither, every client has to be set up by hand.",
			member("client_id_metadata_document_supported", "true, or a registration_endpoint", func(m issuerMetadata) bool {
				return m.member("client_id_metadata_document_supported") == true || m.member("registration_endpoint") != nil
			})).With(page("basic/authorization#overview")),
		interactive.Should("context.auth.response-issuer", "The authorization server's metadata promises iss in authorization responses.",
			"It SHOULD send iss, and then MUST say so. Clients rely on it to tell one server's answer from another's.",
			member(iss, "true", func(m issuerMetadata) bool { return m.member(iss) == true })).
			With(engine.About{Page: "basic/authorization#authorization-response-validation", From: firstStateless}),
	)
}

func findIssuer(s *engine.Step, resource resourceMetadata) []issuerMetadata {
	m := issuerMetadata{resource: resource}
	m.issuer = oauth.Choose(textsAt(resource.document, "authorization_servers"), resource.refusal.Conversation.Server.Plan.Issuer)
	endpoint, address := oauth.Address(resource.refusal.ServerURL()), oauth.Address(m.issuer)
	switch {
	case !isIssuer(m.issuer):
		s.NotApplicable("the metadata names no authorization server that can be used", resource.document)
		return nil
	case !oauth.MayContact(endpoint, address):
		s.NotRun("a public server names a local authorization server, which the suite does not contact")
		return nil
	}
	var unclear *engine.Exchange
	for _, path := range oauth.IssuerPaths(address) {
		x := getDocument(s, "issuer metadata", endpoint, address, path)
		if document := client.ObjectAt(x.Value()); x.Status() == http.StatusOK && (document["issuer"] != nil || document["token_endpoint"] != nil) {
			m.document, m.found = x, true
			return one(m)
		}
		if m.document = cmp.Or(m.document, x); !x.Whole() || !x.Usable() || x.Status()/100 == 3 {
			unclear = x
		}
	}
	// The way there may be at fault, such as a firewall or a missing --cacert.
	if unclear != nil {
		s.NotRun("the authorization server's metadata could not be fetched: " + cmp.Or(unclear.Failure(), "it answered "+http.StatusText(unclear.Status())))
		return nil
	}
	return one(m)
}

func judgeIssuerMetadata(g *engine.G, m issuerMetadata) {
	if !m.found {
		g.Expect(m.document).To(Mismatching("response", "the metadata, here or where OpenID Connect has it", Show(m.document.Status())+" and no metadata"))
		return
	}
	_, listed := m.member("response_types_supported").([]any)
	rules := []Matcher{HaveJSON("/response_types_supported", Provided(listed, "a list"))}
	for _, endpoint := range []struct {
		name     string
		required bool
	}{{"authorization_endpoint", m.issuesCodes()}, {"token_endpoint", true}, {"registration_endpoint", false}} {
		if endpoint.required || m.member(endpoint.name) != nil {
			rules = append(rules, HaveJSON("/"+endpoint.name, Provided(isSecureURL(engine.Text(m.document.Value(), endpoint.name)), "an https URL")))
		}
	}
	g.Expect(m.document).To(AllOf(rules...))
}
