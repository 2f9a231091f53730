package jsonrpc

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	stepVersionMismatch = "version header mismatch"
	stepMethodMismatch  = "method header mismatch"
	stepNameMismatch    = "name header mismatch"
	stepEncodedName     = "encoded name header"

	encodedPrefix, encodedSuffix = "=?base64?", "?="
)

// headerValue mirrors a value from the body, in base64 unless it is plain ASCII.
func headerValue(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) || value != strings.TrimSpace(value) ||
		strings.HasPrefix(value, encodedPrefix) && strings.HasSuffix(value, encodedSuffix) {
		return encodedValue(value)
	}
	return value
}

func encodedValue(value string) string {
	return encodedPrefix + base64.StdEncoding.EncodeToString([]byte(value)) + encodedSuffix
}

func (c *conversation) probeHeaders(resources, prompts *listing) {
	if c.run.stdio() || !c.stateless() {
		return
	}
	var asks []ask
	vary := func(a ask, step, header, value string) {
		a.probe, a.step, a.malformed = probeTransport, step, true
		a.subject, a.header = header+": "+cmp.Or(value, "(missing)"), map[string]string{header: value}
		asks = append(asks, a)
	}
	plain := ask{method: c.servedMethod()}
	vary(plain, stepMethodMismatch, headerMethod, "")
	vary(plain, stepMethodMismatch, headerMethod, promptList().method)
	vary(plain, stepVersionMismatch, headerVersion, string(unknownStateless))
	if c.run.handshake == nil {
		vary(plain, stepVersionMismatch, headerVersion, "")
	}
	if named, name := c.namedRead(resources, prompts); name != "" {
		vary(named, stepNameMismatch, headerName, "")
		vary(named, stepNameMismatch, headerName, "mcpconform-other")
		vary(named, stepEncodedName, headerName, encodedValue(name))
	}
	sendEach(c.run, asks, func(a ask) { c.send(a) })
}

// namedRead is a request with no effect that carries Mcp-Name, if the server has anything to name.
// One that is known to succeed comes first.
func (c *conversation) namedRead(resources, prompts *listing) (request ask, name string) {
	made := c.made(stepRead, stepGuessedRead, stepGetPrompt, stepGuessedPrompt)
	if i := slices.IndexFunc(made, (*call).succeeded); i >= 0 && c.run.Sends(2) {
		return ask{method: made[i].ask.method, params: made[i].ask.params}, made[i].ask.subject
	}
	if len(resources.names) > 0 {
		return ask{method: methodReadResource, params: object{"uri": resources.names[0]}}, resources.names[0]
	}
	if len(prompts.names) > 0 {
		return ask{method: methodGetPrompt, params: object{"name": prompts.names[0]}}, prompts.names[0]
	}
	return ask{}, ""
}

func headerChecks() []engine.Check {
	source := cite(wire.V20260728, "basic/transports/streamable-http#server-validation")
	const reason = "The server MUST reject it, or a gateway that routes on the header and the server that reads the body would disagree."
	const nothingNamed = notStatelessHTTP + ", or lists no resource or prompt"
	named, twins := probes(probeTransport, probeResources, probePrompts), probes(probeReads, probePromptGets)
	return []engine.Check{{
		ID: "context.headers.version", Level: must,
		Requirement: "A stateless request whose MCP-Protocol-Version is missing or differs from its _meta gets 400 and the error -32020.",
		Reason:      reason, Source: source, Probes: probes(probeTransport), Absent: notStatelessHTTP,
		Judge: onRefusal(stepVersionMismatch, func(t trial) {
			// There is one stateless version, so any other in the header is unsupported as well as different.
			if t.ask.header[headerVersion] != "" && t.response().code() == codeUnsupportedVersion {
				t.expectStatus(http.StatusBadRequest)
			} else {
				expectMismatch(t)
			}
		}),
	}, {
		ID: "context.headers.method", Level: must,
		Requirement: "A stateless request whose Mcp-Method is missing or differs from its method gets 400 and the error -32020.",
		Reason:      reason, Source: source, Probes: probes(probeTransport), Absent: notStatelessHTTP,
		Judge: onRefusal(stepMethodMismatch, expectMismatch),
	}, {
		ID: "context.headers.name", Level: must,
		Requirement: "A stateless request whose Mcp-Name is missing or differs from its name or URI gets 400 and the error -32020.",
		Reason:      reason, Source: source, Probes: named, Also: twins, Absent: nothingNamed,
		Judge: onRefusal(stepNameMismatch, expectMismatch),
	}, {
		ID: "context.headers.encoded-name", Level: must,
		Requirement: "An Mcp-Name in base64 is decoded before it is compared.",
		Reason:      "The server MUST decode it, or no name outside ASCII could be used.",
		Source:      cite(wire.V20260728, "basic/transports/streamable-http#value-encoding"), Probes: named, Also: twins, Absent: nothingNamed,
		Judge: onStep(stepEncodedName, func(t trial) {
			if t.judged(); t.response().value == nil || t.response().code() == codeHeaderMismatch {
				t.fault("response", "the same answer as for the plain name", t.outcome())
			} else if t.response().failed() && t.judge.Corrected(2) {
				t.judge.Cannot("an error does not show that the name was decoded: " + t.ask.method + " got " + t.outcome() + wayOn(t.ask.method))
			}
		}),
	}}
}

func expectMismatch(t trial) {
	_ = t.expectStatus(http.StatusBadRequest) && t.expectError(codeHeaderMismatch)
}
