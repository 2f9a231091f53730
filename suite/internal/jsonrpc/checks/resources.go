package checks

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
)

const (
	noSuchResource = "mcpconform://no-such-resource"
	fewTemplates   = 5

	percentEscape    = `%[0-9A-Fa-f]{2}`
	templateVariable = `([A-Za-z0-9_.-]|` + percentEscape + `)+(\*|:[1-9][0-9]{0,3})?`
)

var (
	// uri is RFC 3986's scheme and repertoire. How the rest is divided is each scheme's business.
	uri = pattern(`^[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=-]|` + percentEscape + `)*$`)
	// uriTemplate is the grammar of RFC 6570, with two things that its users take for
	// granted: the apostrophe, which an erratum restores, and a hyphen in a variable's name.
	uriTemplate = pattern(`^([^\x00-\x20\x7f"%<>\\^\x60{|}]|` + percentEscape + `|\{[+#./;?&]?` + templateVariable + `(,` + templateVariable + `)*\})*$`)
	expression  = pattern(`\{[^}]*\}`)

	resourceLists = []client.Kind{client.Resources, client.Templates}

	listedReads = resources.served.Probe("reads", engine.Read, func(s *engine.Step, l *client.Listing) []*call {
		c := l.Conversation.For(s)
		return s.Map(c.Sample(l, nil), func(resource client.Item) *call { return c.Send(readOf(resource.Name)) })
	})
	// allReads goes on to a few of the templates, and to more for as long as nothing could be read.
	allReads = resources.served.Probe("reads", engine.Read, func(s *engine.Step, l *client.Listing) []*call {
		c, made := l.Conversation.For(s), slices.Concat(listedReads.Results(s)...)
		if !s.Sends(2) {
			return made
		}
		for i, template := range c.Sample(templates.listed.Results(s)[0], nil) {
			if i >= fewTemplates && slices.ContainsFunc(made, (*call).Succeeded) {
				break
			}
			// The suite does not make up web addresses for a server to fetch.
			if guess := readOf(guessURI(template.Name)); uri().MatchString(guess.Subject) && !isWebAddress(guess.Subject) {
				guess.Step = "read with guessed variables"
				made = append(made, c.Send(guess))
			}
		}
		return made
	})
)

func readOf(uri string) request {
	return request{Step: "read", Subject: uri, Method: client.MethodReadResource, Params: object{"uri": uri}}
}

// guessURI expands a template with "1" in its path, and leaves its parameters and fragment undefined.
func guessURI(template string) string {
	return expression().ReplaceAllStringFunc(template, func(expression string) string {
		switch operator := expression[1:2]; operator {
		case "?", "&", "#", ";":
			return ""
		case ".", "/":
			return operator + "1"
		}
		return "1"
	})
}

// servesItself reports whether a read is one that the server, and not the client, has to serve.
func servesItself(c *call) bool { return !isWebAddress(c.Ask.Subject) }

func resourceChecks() []engine.Check {
	absent := resources.served.Probes("reads", engine.Read, func(s *engine.Step, l *client.Listing) []mistake {
		// A template that begins with a variable may cover any URI at all.
		if slices.ContainsFunc(templates.listed.Results(s)[0].Names, func(template string) bool { return strings.HasPrefix(template, "{") }) {
			s.NotApplicable("one of the server's templates may cover any URI")
			return nil
		}
		read := readOf(noSuchResource)
		read.Step = "absent resource"
		return one(mistake{l.Conversation.For(s).Send(read), slices.Concat(allReads.Results(s)...), resourceLists})
	}).Beside(templates.listed)
	about := func(method, section string) engine.About {
		return engine.About{Endpoint: method, Page: "server/resources#" + section}
	}

	return []engine.Check{
		engine.All(resources.declared).Must("context.resources.list", "A server that declares resources lists them, each with a URI and a name.", listReason,
			func(g *engine.G, listings []*client.Listing) { judgeListings(g, listings, resourceLists...) }).
			Blocking().With(about(resources.Method, "listing-resources")),
		engine.All(templates.declared).Must("context.resources.templates", "Each resource template has a name and an RFC 6570 uriTemplate.",
			"A client expands the template to make a URI. A server without templates need not have the method.",
			func(g *engine.G, listings []*client.Listing) {
				judgeListings(g, listings, resourceLists...)
				for _, l := range listings {
					g.ExpectEach(l.Filled, templates.spellNames(spell(uriTemplate, "an RFC 6570 template")))
				}
			}).Blocking().With(about(templates.Method, "resource-templates")),
		resources.filled.Must("context.resources.uris", "A resource's URI has a scheme, and only the characters that RFC 3986 allows.",
			"Resources are identified by URI, and from 2025-06-18 custom schemes MUST follow RFC 3986. Before that, a finding is a warning.",
			expect(resources.spellNames(spell(uri, "an RFC 3986 URI")))).ShouldBefore(june2025).With(about(resources.Method, "common-uri-schemes")),
		allReads.Beside(listedReads).Must("context.resources.read", "Reading a resource gives a list of contents, each with a URI and either text or a base64 blob.",
			"Clients reject a result of another shape, and binary data MUST be properly encoded.",
			func(g *engine.G, made []*call) {
				g.NotApplicable("the server has no resource that could be read")
				expectFinalResults(g, made, "readResourceResult")
				requireSuccess(g, made, servesItself)
			}).Blocking().With(about(client.MethodReadResource, "reading-resources")),
		listedReads.Should("context.resources.readable", "Each listed resource can be read, unless it is a web address that a client fetches itself.",
			"The list is of what the server is able to read. A resource may go away, so this is no MUST.",
			func(g *engine.G, made []*call) {
				g.NotApplicable("the server lists no resource that it has to read")
				g.ExpectEach(keep(made, servesItself), haveNoError())
			}).With(about(client.MethodReadResource, "reading-resources")),
		absent.Must("context.resources.not-found", "A stateless read of a resource that does not exist gets the error -32602.",
			"The server MUST return this error, and MUST NOT return empty contents.",
			refused(haveError(client.CodeInvalidParams))).With(engine.About{From: firstStateless}).With(about(client.MethodReadResource, "error-handling")),
		absent.Should("context.resources.not-found-code", "After a handshake, a read of a resource that does not exist gets the error -32002 or -32602.",
			"These revisions say that it SHOULD be -32002. The next one replaced that with -32602, which therefore passes too.",
			refused(haveError(client.CodeResourceNotFound, client.CodeInvalidParams))).
			With(engine.About{Until: lastHandshake}).With(about(client.MethodReadResource, "error-handling")),
	}
}
