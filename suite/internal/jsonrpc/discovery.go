package jsonrpc

import (
	"bytes"
	"net/http"
	"slices"
	"time"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodDiscover = "server/discover"

	stepDiscover    = "discover"
	stepUnsupported = "unsupported version"

	// discoverPatience is added to a multiple of the time that the server took to start.
	discoverPatience = 2 * time.Second
)

// discover finds out whether the server speaks the stateless revision. An older
// server may answer with any error or with none, and is not judged for it.
func (r *run) discover() *conversation {
	c := &conversation{run: r, name: string(wire.V20260728), revision: wire.V20260728, newest: true}
	first := ask{probe: probeConnect, step: stepDiscover, method: methodDiscover}
	if r.stdio() && r.handshake != nil {
		first.patience = discoverPatience + 3*time.Duration(r.handshake.opening.DurationMS)*time.Millisecond
	}
	c.opening = c.send(first)
	result := c.opening.result()
	c.capabilities = objectAt(result, "capabilities")
	// A result that lists no versions is a broken DiscoverResult only if it looks like one at all.
	c.judged = slices.Contains(c.opening.supported(), wire.V20260728) ||
		len(c.opening.supported()) == 0 && result["resultType"] != nil && c.capabilities != nil
	if !c.judged && (result != nil || !c.opening.Whole() || c.opening.Denied() || r.stdio() && c.opening.response().value == nil) {
		return c
	}
	// A stateless server that lacks server/discover still gives itself away here.
	unsupported := c.send(ask{
		probe: probeConnect, step: stepUnsupported, method: c.servedMethod(), malformed: true, patience: first.patience,
		meta: object{metaVersion: unknownStateless}, header: map[string]string{headerVersion: string(unknownStateless)},
	})
	c.judged = c.judged || slices.Contains(unsupported.supported(), wire.V20260728)
	if c.judged && c.capabilities == nil {
		r.Blocked(c.opening.Exchange, probeTools, probeResources, probeTemplates, probePrompts, probeUndeclared)
	}
	return c
}

// unknownStateless is in the future, since a server of both eras may take an early date for a handshake.
const unknownStateless revision = "2999-01-01"

// servedMethod is one that the server has, for probes whose answer must not be "method not found".
func (c *conversation) servedMethod() string {
	if c.opening.result() == nil {
		return toolList().method
	}
	return methodDiscover
}

// supported lists the versions in a DiscoverResult or an UnsupportedProtocolVersionError.
func (c *call) supported() []revision {
	response := c.response()
	listed := listAt(response.value, "result", "supportedVersions")
	if response.code() == codeUnsupportedVersion {
		listed = listAt(response.value, "error", "data", "supported")
	}
	var revisions []revision
	for _, version := range listed {
		if name, ok := version.(string); ok {
			revisions = append(revisions, revision(name))
		}
	}
	return revisions
}

func discoveryChecks() []engine.Check {
	connect := probes(probeConnect)
	return []engine.Check{{
		ID: "context.discover.result", Level: must, Endpoint: methodDiscover,
		Requirement: "server/discover returns the supported versions and the capabilities.",
		Reason:      "A server of the stateless revision MUST implement it.",
		Source:      cite(wire.V20260728, "server/discover"), Probes: connect, Absent: notStateless,
		Judge: whenStateless(onStep(stepDiscover, func(t trial) { t.expectResult("discoverResult") })),
	}, {
		ID: "context.versioning.unsupported", Level: must,
		Requirement: "A stateless request in an unknown version gets the error -32022 with the supported and requested versions, and over HTTP the status 400.",
		Reason:      "With no handshake, this error is how a client MUST be able to find a version in common.",
		Source:      cite(wire.V20260728, "basic/versioning#protocol-version-negotiation"), Probes: connect, Absent: notStateless,
		Judge: whenStateless(onStep(stepUnsupported, func(t trial) {
			_ = t.expectError(codeUnsupportedVersion) &&
				t.conforms("/error", t.response().field("error"), "unsupportedVersion") &&
				t.expectStatus(http.StatusBadRequest)
		})),
	}, {
		ID: "context.versioning.names-versions", Level: should, Endpoint: methodInitialize,
		Requirement: "A server with no handshake names its versions in the error that it returns to initialize.",
		Reason:      "It SHOULD, since an older client has nothing else to show its user.",
		Source:      cite(wire.V20260728, "basic/versioning#backward-compatibility-with-initialization-based-versions"),
		Probes:      connect, Absent: "the server is not stateless only",
		Judge: whenStateless(onOpenings(func(t trial) {
			if t.conv.run.handshake != nil || t.asked() != wire.V20251125 {
				return
			}
			if t.judged(); !bytes.Contains(t.Body(), []byte(wire.V20260728)) {
				t.fault("response", "an error that names "+string(wire.V20260728), t.outcome())
			}
		})),
	}}
}

func whenStateless(judge func(*engine.Judge)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		if seen(j).stateless != nil {
			judge(j)
		}
	}
}
