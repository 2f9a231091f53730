package checks

import (
	"bytes"
	"net/http"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
)

var (
	discoveries = stateless.Part(func(c *conversation) *call { return c.Opening })

	discoverCheck = discoveries.Must("context.discover.result", "server/discover returns the supported versions and the capabilities.",
		"A server of the stateless revision MUST implement it.",
		expect(haveResult("discoverResult"))).With(engine.About{Endpoint: client.MethodDiscover, Page: "server/discover"})
)

func discoveryChecks() []engine.Check {
	return engine.About{From: firstStateless}.Checks(
		discoverCheck,
		stateless.Part(func(c *conversation) *call { return c.UnknownVersion }).Must("context.versioning.unsupported",
			"A stateless request in an unknown version gets the error -32022 with the supported and requested versions, and over HTTP the status 400.",
			"With no handshake, this error is how a client MUST be able to find a version in common.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(And(haveError(client.CodeUnsupportedVersion),
					fit(c, "/error", c.Answer().Field("error"), "unsupportedVersion"), haveStatus(http.StatusBadRequest)))
			}).With(page("basic/versioning#protocol-version-negotiation")),
		statelessOnly(stateless).Should("context.versioning.names-versions",
			"A server with no handshake names its versions in the error that it returns to initialize.",
			"It SHOULD, since an older client has nothing else to show its user.",
			func(g *engine.G, c *conversation) {
				if refusal := c.Server.Openings()[0]; refusal.Usable() {
					g.Expect(refusal).To(respond("an error that names "+c.Revision(), func(refusal *call) bool {
						return bytes.Contains(refusal.Body(), []byte(c.Revision()))
					}))
				}
			}).With(engine.About{Endpoint: client.MethodInitialize, Page: "basic/versioning#backward-compatibility-with-initialization-based-versions"}),
	)
}
