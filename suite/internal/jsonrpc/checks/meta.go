package checks

import (
	"net/http"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	metaServerInfo = "io.modelcontextprotocol/serverInfo"
	metaLabel      = `[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?`
)

var metaKey = pattern(`^(` + metaLabel + `(\.` + metaLabel + `)*/)?([A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?)?$`)

func metaChecks() []engine.Check {
	without := func(step, key string) request {
		return request{Step: step, Subject: key, Method: client.MethodDiscover, Meta: object{key: nil}}
	}
	anonymous := ask(stateless, "messages", func(*conversation) request { return without("no clientInfo", client.MetaClientInfo) })
	incomplete := mistakes(stateless, "messages", func(c *conversation) []request {
		const step = "missing _meta field"
		// To a server that has a handshake too, a request that names no version is simply from an older client.
		return append(one(without(step, client.MetaCapabilities)), when(c.Server.Handshake == nil, without(step, client.MetaVersion))...)
	})
	withMeta := onTheNewerWire().Where(func(c *call) bool { return len(client.ObjectAt(c.Result(), "_meta")) > 0 }, "no result had a _meta")

	return engine.About{Page: "basic#_meta", From: firstStateless}.Checks(
		withMeta.Must("context.meta.keys", "The keys in a result's _meta are an optional dotted prefix and a slash, then a name.",
			"From 2025-06-18 both parts MUST have the form that the specification gives.",
			func(g *engine.G, c *call) {
				expectKeys(g, c, "/result/_meta", client.ObjectAt(c.Result(), "_meta"), beAMetaKey())
			}).With(engine.About{From: june2025}),
		incomplete.Must("context.meta.required", "A stateless request without a required _meta field gets the error -32602, and over HTTP the status 400.",
			"The server MUST reject it: it keeps no earlier request from which to fill the gap.",
			func(g *engine.G, wrong mistake) {
				codes := []int{client.CodeInvalidParams}
				if wrong.Ask.Subject == client.MetaVersion {
					// Such a request is also one from an older client, and its header has nothing to match.
					codes = append(codes, client.CodeUnsupportedVersion, client.CodeHeaderMismatch)
				}
				wrong.expect(g, And(haveError(codes...), haveStatus(http.StatusBadRequest)))
			}),
		anonymous.Must("context.meta.client-info-optional", "A stateless request without clientInfo is served.",
			"The field is optional, and a client may be configured to leave it out.",
			expect(respond("a result", func(c *call) bool { return !c.Failed() }))).After(discoverCheck),
		onTheNewerWire().Where(hasResult, "").Should("context.meta.server-info", "Each stateless result names the server in its _meta.",
			"There is no handshake in which to say it, so every result SHOULD.",
			func(g *engine.G, c *call) {
				pointer := jsonvalue.Pointer("result", "_meta", metaServerInfo)
				g.Expect(c).To(And(HaveJSON(pointer, BePresent("the server's name and version")),
					fit(c, pointer, c.Answer().Field("result", "_meta", metaServerInfo), "implementation")))
			}),
	)
}
