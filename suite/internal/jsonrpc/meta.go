package jsonrpc

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	metaServerInfo   = "io.modelcontextprotocol/serverInfo"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"

	stepMissingMeta  = "missing _meta field"
	stepNoClientInfo = "no clientInfo"
)

var metaKeyPattern = sync.OnceValue(func() *regexp.Regexp {
	const label = `[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?`
	return regexp.MustCompile(`^(` + label + `(\.` + label + `)*/)?([A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?)?$`)
})

func (c *conversation) probeMeta() {
	if !c.stateless() {
		return
	}
	without := func(step, key string) ask {
		return ask{
			probe: probeMessages, step: step, subject: key, method: methodDiscover,
			meta: object{key: nil}, malformed: step == stepMissingMeta,
		}
	}
	c.send(without(stepNoClientInfo, metaClientInfo))
	c.send(without(stepMissingMeta, metaCapabilities))
	// To a server of both eras, a request that names no version is simply from the older one.
	if c.run.handshake == nil {
		c.send(without(stepMissingMeta, metaVersion))
	}
}

func metaChecks() []engine.Check {
	source := cite(wire.V20260728, "basic#_meta")
	return []engine.Check{{
		ID: "context.meta.keys", Level: must,
		Requirement: "The keys in a result's _meta are an optional dotted prefix and a slash, then a name.",
		Reason:      "From 2025-06-18 both parts MUST have the form that the specification gives.",
		Source:      source, Probes: probes(probeMessages), Absent: "no result had a _meta",
		Judge: wherever(wire.V20250618, func(t trial) {
			for _, key := range slices.Sorted(maps.Keys(objectAt(t.result(), "_meta"))) {
				if t.judged(); !metaKeyPattern().MatchString(key) {
					t.fault(jsonvalue.Pointer("result", "_meta", key), `a key such as "com.example/name"`, engine.Show(key))
				}
			}
		}),
	}, {
		ID: "context.meta.required", Level: must,
		Requirement: "A stateless request without a required _meta field gets the error -32602, and over HTTP the status 400.",
		Reason:      "The server MUST reject it: it keeps no earlier request from which to fill the gap.",
		Source:      source, Probes: probes(probeMessages), Absent: notStateless,
		Judge: onRefusal(stepMissingMeta, func(t trial) {
			codes := []int{codeInvalidParams}
			if t.ask.subject == metaVersion {
				// Such a request is also one from an older client, and its header has nothing to match.
				codes = append(codes, codeUnsupportedVersion, codeHeaderMismatch)
			}
			_ = t.expectError(codes...) && t.expectStatus(http.StatusBadRequest)
		}),
	}, {
		ID: "context.meta.client-info-optional", Level: must, After: []string{"context.discover.result"},
		Requirement: "A stateless request without clientInfo is served.",
		Reason:      "The field is optional, and a client may be configured to leave it out.",
		Source:      source, Probes: probes(probeMessages), Absent: notStateless,
		Judge: onStep(stepNoClientInfo, func(t trial) {
			if t.judged(); t.response().failed() {
				t.fault("response", "a result", t.outcome())
			}
		}),
	}, {
		ID: "context.meta.server-info", Level: should,
		Requirement: "Each stateless result names the server in its _meta.",
		Reason:      "There is no handshake in which to say it, so every result SHOULD.",
		Source:      source, Probes: probes(probeMessages), Absent: notStateless,
		Judge: wherever(wire.V20260728, func(t trial) {
			result := t.result()
			pointer := jsonvalue.Pointer("result", "_meta", metaServerInfo)
			if info, present := engine.Field(result, "_meta", metaServerInfo); present {
				t.conforms(pointer, info, "implementation")
			} else if result != nil {
				t.fault(pointer, "the server's name and version", string(engine.Nothing))
			}
		}),
	}}
}
