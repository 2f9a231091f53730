package rest

import (
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

var (
	wholeRun  = discovered.Everything()
	everyCall = wholeRun.Select(func(_ *engine.Step, s *server) []*call {
		return slices.SortedStableFunc(slices.Values(s.calls), func(a, b *call) int { return a.ID - b.ID })
	})
	// everyAnswer has refusals, and attempts that were made again, too.
	everyAnswer = wholeRun.Select(func(s *engine.Step, _ *server) []*engine.Exchange {
		return slices.DeleteFunc(slices.Clone(s.Exchanges()), func(x *engine.Exchange) bool { return !x.Whole() })
	})
	// ownAnswers leaves out what was set aside, and the clean-up, which only repeats requests that have been judged.
	// HEAD has no body, and OPTIONS is often answered by a layer in front of the server.
	ownAnswers = everyAnswer.Select(func(s *engine.Step, x *engine.Exchange) []*engine.Exchange {
		if x.Probe == cleanup || clientFor(s).setAside[x] || x.Request.Method == http.MethodHead || x.Request.Method == http.MethodOptions {
			return nil
		}
		return []*engine.Exchange{x}
	})
)

func wireChecks() []engine.Check {
	const noSuccess = "the server sent no JSON"
	invalid := everyCall.Where(func(c *call) bool {
		// An endpoint that cannot answer a valid request has had its finding.
		alreadyFound := slices.ContainsFunc(c.basis, func(plain *call) bool { return plain.Trouble != nil })
		return c.request.Invalid && c.Sent() && !alreadyFound && (c.Trouble == nil || c.Trouble.Kind != reports.Unjudgeable)
	}, "")
	inJSON := ownAnswers.Needing(func(x *engine.Exchange) bool {
		return (owesJSON(x) || x.Status() >= http.StatusBadRequest) && x.JSONError() == nil
	}, noSuccess)
	failures := ownAnswers.Needing(isError, "the server sent no error")

	return engine.About{Layer: layerWire}.Checks(
		invalid.Must("errors.answered", "A request that is wrong on purpose still gets a complete answer in time.",
			"A server that hangs or drops the connection has sent no error envelope.",
			expect(BeComplete())).Blocking(),
		ownAnswers.Needing(owesJSON, noSuccess).Must("json.body",
			"A successful answer is exactly one JSON value in valid UTF-8, unless it is a stream or a raw transcript.",
			"The standard has every endpoint return JSON, and RFC 8259 allows no NaN, byte order mark or trailing bytes.",
			expectOfAnswer(beJSON("one JSON value"))).Blocking(),
		inJSON.Needing((*engine.Exchange).OK, noSuccess).Must("errors.not-under-2xx", "No error is sent with a 2xx status, outside a stream.",
			"Clients and proxies go by the status, and would take the error for a result.",
			expectOfAnswer(New(failureReported))).Blocking(),
		failures.Must("errors.envelope", `Every answer of status 400 or more is {"error":{"code":string,"message":string}}, but for an unhealthy /health.`,
			"The standard gives one format for all errors, so it covers unknown routes, wrong methods and whatever a proxy sends.",
			expectEnvelope),
		inJSON.Must("json.content-type", "JSON is sent as application/json or a +json type.",
			"HTTP clients choose their parser by it. Letter case and parameters are free.",
			expectOfAnswer(HaveMediaType(Described("application/json", Satisfy(isJSONType))))),
		inJSON.Should("json.no-duplicate-keys", "No JSON object has the same key twice.",
			"RFC 8259 allows it, but parsers disagree on which value wins.",
			expectOfAnswer(New(duplicateKeys))),
		failures.Needing(func(x *engine.Exchange) bool { return isEnvelope(x.Value()) }, "the server sent no error envelope").
			Should("errors.not-empty", "An error's code and message are not empty.",
				"A client branches on the code and shows the message.",
				func(g *engine.G, x *engine.Exchange) { g.Expect(x).To(fit(g, schemas.Named("error"), schemas.Should)) }),
		failures.Should("errors.no-stack-trace", "An error holds no stack trace.",
			"The message is for people, and a trace shows the server's internals to anyone.",
			func(g *engine.G, x *engine.Exchange) {
				const searched = 64 << 10
				frame := stackFrame().Find(x.Body()[:min(len(x.Body()), searched)])
				g.Expect(x).To(Have("body", string(frame), Described("no stack trace", BeEmpty())))
			}),
	)
}

func isJSONType(mediaType string) bool {
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// anyFormat marks a request whose answer need not be JSON.
type anyFormat struct{}

// owesJSON is every success but a stream or a raw transcript.
func owesJSON(x *engine.Exchange) bool {
	switch {
	case !x.OK() && !isUnhealthy(x):
		return false
	case x.Inference && x.Step != stepPlain && x.MediaType() == eventStream:
		// It was asked for, or else that it streams at all is the finding.
		return false
	case x.Asked().Extra == (anyFormat{}), x.Invalid && x.Inference:
		return isJSONType(x.MediaType())
	case x.Invalid:
		// That it succeeded at all is the finding.
		return x.JSONError() == nil
	}
	return true
}

func isUnhealthy(x *engine.Exchange) bool {
	return x.Status() == http.StatusServiceUnavailable && x.Endpoint == "GET /health"
}

// isError leaves 429 to the rate limit checks.
func isError(x *engine.Exchange) bool {
	return x.Status() >= http.StatusBadRequest && x.Status() != http.StatusTooManyRequests && !isUnhealthy(x)
}

func isEnvelope(body any) bool {
	_, hasCode := engine.Field(body, "error", "code")
	_, hasMessage := engine.Field(body, "error", "message")
	return hasCode && hasMessage && engine.Text(body, "jsonrpc") == ""
}

// isErrorValue is false for the ways in which a server says that there was no error.
func isErrorValue(member any) bool { return member != nil && member != false && member != "" }

// failureReported tells an error sent as a success from data that merely has a member called error.
func failureReported(x *engine.Exchange) []Mismatch {
	member, _ := x.Field("error")
	if !isErrorValue(member) {
		return nil
	}
	body := jsonvalue.Object(x.Value())
	_, isText := member.(string)
	failed := isEnvelope(body) || isText && len(body) == 1
	if x.Endpoint == schemas.EndpointByID("resources.read").String() {
		// A resource may be a log of errors, so anything but an error's usual company makes it data.
		company := []string{"error", "success", "ok", "status", "statusCode", "requestId", "request_id", "timestamp", "path", "uri"}
		failed = isEnvelope(body) && !slices.ContainsFunc(slices.Collect(maps.Keys(body)), func(name string) bool { return !slices.Contains(company, name) })
	}
	if !failed && !x.Invalid {
		return nil
	}
	return Differs("/error", "no error under a 2xx", member)
}

var stackFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`(?:\b|\\[nt])at [^"\n]{0,200}\.(?:[cm]?js|ts|java|kt|scala|rs):\d+`, // JavaScript, the JVM and Rust
		`\bat [^"\n]{1,200}\(node:[\w/]+:\d+`,
		`Traceback \(most recent call last\)|File \\?"[^"]+", line \d+`,
		`goroutine \d+ \[|\.go:\d+ \+0x`,
		`\.cs:line \d+|\.rb:\d+:in |#\d+ [^"\n]{1,200}\.php\(\d+\)`,
	}, "|"))
})

func beJSON(expected string) Matcher {
	return Fallible(func(x *engine.Exchange) ([]Mismatch, error) {
		err := x.JSONError()
		if err == nil || errors.Is(err, schemas.ErrLimit) {
			return nil, err
		}
		return []Mismatch{{Where: "body", Expected: expected, Actual: Show(x.Body()) + " (" + err.Error() + ")"}}, nil
	})
}

func expectEnvelope(g *engine.G, x *engine.Exchange) {
	g.Expect(x).To(And(beJSON("the error envelope"), fit(g, schemas.Named("error"), schemas.Must)))
}

func duplicateKeys(x *engine.Exchange) []Mismatch {
	return lists.Map(x.Duplicates(), func(pointer string) Mismatch {
		return Mismatch{Where: pointer, Expected: "the key once", Actual: "it again"}
	})
}
