package jsonrpc

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodReadResource = "resources/read"

	stepRead           = "read"
	stepGuessedRead    = "read with guessed variables"
	stepAbsentResource = "absent resource"

	absentURI   = "mcpconform://no-such-resource"
	noResources = "the server declares or lists no resources"
)

// uriPattern is RFC 3986's scheme and repertoire. How the rest is divided is each scheme's business.
var uriPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*$`)
})

// templatePattern is the grammar of RFC 6570, with two things that its users take for
// granted: the apostrophe, which an erratum restores, and a hyphen in a variable's name.
var templatePattern = sync.OnceValue(func() *regexp.Regexp {
	const escape = `%[0-9A-Fa-f]{2}`
	const variable = `([A-Za-z0-9_.-]|` + escape + `)+(\*|:[1-9][0-9]{0,3})?`
	return regexp.MustCompile(`^([^\x00-\x20\x7f"%<>\\^\x60{|}]|` + escape + `|\{[+#./;?&]?` + variable + `(,` + variable + `)*\})*$`)
})

func (c *conversation) probeReads(resources, templates *listing) {
	if !c.newest || !resources.served() || !c.run.Wants(probeReads) {
		return
	}
	read := func(step, uri string) *call {
		return c.send(ask{probe: probeReads, step: step, subject: uri, method: methodReadResource, params: object{"uri": uri}})
	}
	sendEach(c.run, resources.sample(nil), func(resource item) { read(stepRead, resource.name) })
	if c.run.Sends(2) && !slices.ContainsFunc(c.made(stepRead), (*call).succeeded) {
		for _, template := range templates.sample(nil) {
			// The suite does not make up web addresses for a server to fetch.
			if uri := guessURI(template.name); uriPattern().MatchString(uri) && !isAbsoluteURL(uri) && read(stepGuessedRead, uri).succeeded() {
				break
			}
		}
	}
	// A template that begins with a variable may cover any URI at all.
	if !slices.ContainsFunc(templates.names, func(template string) bool { return strings.HasPrefix(template, "{") }) {
		read(stepAbsentResource, absentURI)
	}
}

var templateExpression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*\}`) })

// guessURI expands a template with "1" in its path, and leaves its parameters and fragment undefined.
func guessURI(template string) string {
	return templateExpression().ReplaceAllStringFunc(template, func(expression string) string {
		switch operator := expression[1:2]; operator {
		case "?", "&", "#", ";":
			return ""
		case ".", "/":
			return operator + "1"
		}
		return "1"
	})
}

// servesReads reports whether a read is one that the server, and not the client, has to serve.
func servesReads(c *call) bool { return !isAbsoluteURL(c.ask.subject) }

func judgeReads(j *engine.Judge) {
	onStep(stepRead, judgeFinalResult("readResourceResult"))(j)
	onStep(stepGuessedRead, judgeFinalResult("readResourceResult"))(j)
	expectSuccess(j, servesReads, stepRead, stepGuessedRead)
}

func resourceChecks() []engine.Check {
	resources, templates := resourceList(), templateList()
	const page, undeclared = "server/resources", "the server does not declare resources"
	return []engine.Check{{
		ID: "context.resources.list", Level: must, Endpoint: resources.method, Gate: true,
		Requirement: "A server that declares resources lists them, each with a URI and a name.",
		Reason:      "The capability is a promise to serve the method, and clients reject a list of another shape.",
		Source:      cite(wire.V20260728, page+"#listing-resources"), Probes: probes(probeResources), Absent: undeclared,
		Judge: judgeListing(resources),
	}, {
		ID: "context.resources.templates", Level: must, Endpoint: templates.method, Gate: true,
		Requirement: "Each resource template has a name and an RFC 6570 uriTemplate.",
		Reason:      "A client expands the template to make a URI. A server without templates need not have the method.",
		Source:      cite(wire.V20260728, page+"#resource-templates"), Probes: probes(probeTemplates), Absent: undeclared + ", or has no method for templates",
		Judge: func(j *engine.Judge) {
			judgeListing(templates)(j)
			judgeNames(templates, templatePattern, "an RFC 6570 template")(j)
		},
	}, {
		ID: "context.resources.uris", Level: must, Endpoint: resources.method,
		Requirement: "A resource's URI has a scheme, and only the characters that RFC 3986 allows.",
		Reason:      "Resources are identified by URI, and from 2025-06-18 custom schemes MUST follow RFC 3986. Before that, a fault is a warning.",
		Source:      cite(wire.V20260728, page+"#common-uri-schemes"), Probes: probes(probeResources), Absent: noResources,
		Judge: mustSince(wire.V20250618, judgeNames(resources, uriPattern, "an RFC 3986 URI")),
	}, {
		ID: "context.resources.read", Level: must, Endpoint: methodReadResource, Gate: true,
		Requirement: "Reading a resource gives a list of contents, each with a URI and either text or a base64 blob.",
		Reason:      "Clients reject a result of another shape, and binary data MUST be properly encoded.",
		Source:      cite(wire.V20260728, page+"#reading-resources"), Probes: probes(probeReads), Also: probes(probeTemplates), Absent: noResources + " that could be read",
		Judge: judgeReads,
	}, {
		ID: "context.resources.readable", Level: should, Endpoint: methodReadResource,
		Requirement: "Each listed resource can be read, unless it is a web address that a client fetches itself.",
		Reason:      "The list is of what the server is able to read. A resource may go away, so this is no MUST.",
		Source:      cite(wire.V20260728, page+"#reading-resources"), Probes: probes(probeReads), Absent: noResources,
		Judge: onStep(stepRead, func(t trial) {
			if servesReads(t.call) {
				expectNoError(t)
			}
		}),
	}, {
		ID: "context.resources.not-found", Level: must, Endpoint: methodReadResource,
		Requirement: "A stateless read of a resource that does not exist gets the error -32602.",
		Reason:      "The server MUST return this error, and MUST NOT return empty contents.",
		Source:      cite(wire.V20260728, page+"#error-handling"), Probes: probes(probeReads, probeTemplates), Absent: undeclared + " in revision 2026-07-28",
		Judge: onStepWhere(stepAbsentResource, inStateless, besideSuccess(expectInvalidParams)),
	}, {
		ID: "context.resources.not-found-code", Level: should, Endpoint: methodReadResource,
		Requirement: "After a handshake, a read of a resource that does not exist gets the error -32002 or -32602.",
		Reason:      "These revisions say that it SHOULD be -32002. The next one replaced that with -32602, which therefore passes too.",
		Source:      cite(wire.V20251125, page+"#error-handling"), Probes: probes(probeReads, probeTemplates), Absent: undeclared + " in a handshake",
		Judge: onStepWhere(stepAbsentResource, inHandshake, besideSuccess(func(t trial) { t.expectError(codeResourceNotFound, codeInvalidParams) })),
	}}
}

func judgeNames(kind listKind, pattern func() *regexp.Regexp, expected string) func(*engine.Judge) {
	return onItems(kind, wire.V20241105, func(t trial, it item) {
		if t.judged(); !pattern().MatchString(it.name) {
			t.fault(it.pointer+"/"+kind.key, expected, engine.Show(it.name))
		}
	})
}
