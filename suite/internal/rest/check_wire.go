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

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// everyProbe lets a rule that holds everywhere see everything, even when it is the only one selected.
var everyProbe = probes(
	probeModels, probeResources, probeModules, probeUnknown, probeWrongMethod, probeDeactivate, probeSwitch,
	probeUnknownModel, probeUnknownModule, probeUnknownInfer, probeUnknownTool,
	probeBadText, probeBadImage, probeBadSpeech, probeNoneActive, probeBadTool,
)

// everywhere judges each of the server's own final answers that keep accepts.
func everywhere(keep func(*engine.Exchange) bool, body func(*engine.Answer)) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		j.Wherever(func(x *engine.Exchange) bool { return o.isEvidence(x) && keep(x) }, body)
	})
}

// isEvidence leaves out the clean-up, which only repeats requests that have been judged.
func (o *observations) isEvidence(x *engine.Exchange) bool {
	return x.Probe != probeRestore.Name && !o.setAside[x]
}

func isJSONType(mediaType string) bool {
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// owesJSON is every success but a stream or a raw transcript.
func owesJSON(x *engine.Exchange) bool {
	switch {
	case !x.OK() && !isUnhealthy(x):
		return false
	case x.Probe == probeTextOptions.Name && x.MediaType() == eventStream:
		// That it streams at all is the finding.
		return false
	case x.Probe == probeTranscripts.Name, x.Probe == probeStream.Name, x.Invalid && x.Inference:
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

// reportsFailure tells an error sent as a success from data that merely has a member called error.
func reportsFailure(x *engine.Exchange) bool {
	if _, present := x.Field("error"); !present {
		return false
	}
	body, _ := x.Value().(object)
	_, isText := body["error"].(string)
	switch {
	case x.Invalid:
		return isErrorValue(body["error"])
	case x.Probe == probeResources.Name:
		// A resource may be a log of errors, so anything but an error's usual company makes it data.
		company := []string{"error", "success", "ok", "status", "statusCode", "requestId", "request_id", "timestamp", "path", "uri"}
		return isEnvelope(body) && !slices.ContainsFunc(slices.Collect(maps.Keys(body)), func(name string) bool { return !slices.Contains(company, name) })
	}
	return isEnvelope(body) || isText && isErrorValue(body["error"]) && len(body) == 1
}

func isJSON(a *engine.Answer, expected string) bool {
	err := a.JSONError()
	if err != nil && !errors.Is(err, schemas.ErrLimit) {
		a.Fault("body", expected, engine.Show(a.Body())+" ("+err.Error()+")")
	}
	return a.Parsed()
}

func hasEnvelope(a *engine.Answer) {
	if isJSON(a, "the error envelope") {
		a.Conforms(schemas.Named("error"), schemas.Must)
	}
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

func wireChecks() []engine.Check {
	parsed := func(x *engine.Exchange) bool {
		return (owesJSON(x) || x.Status() >= http.StatusBadRequest) && x.JSONError() == nil
	}
	const noErrors = "the server sent no error"
	checks := []engine.Check{{
		ID: "errors.answered", Level: must, Gate: true, Probes: probes(probeUnknown),
		Requirement: "A request that is wrong on purpose still gets a complete answer in time.",
		Reason:      "A server that hangs or drops the connection has sent no error envelope.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, c := range o.calls {
				// An endpoint that cannot answer a valid request has had its finding.
				alreadyFound := slices.ContainsFunc(c.basis, func(plain *call) bool { return plain.Trouble != nil })
				if c.request.Invalid && c.Sent() && !alreadyFound && (c.Trouble == nil || c.Trouble.Kind != reports.Unjudgeable) {
					j.On(c.Exchange).Complete()
				}
			}
		}),
	}, {
		ID: "json.body", Level: must, Gate: true,
		Requirement: "A successful answer is exactly one JSON value in valid UTF-8, unless it is a stream or a raw transcript.",
		Reason:      "The standard has every endpoint return JSON, and RFC 8259 allows no NaN, byte order mark or trailing bytes.",
		Judge:       everywhere(owesJSON, func(a *engine.Answer) { isJSON(a, "one JSON value") }),
	}, {
		ID: "errors.not-under-2xx", Level: must, Gate: true,
		Requirement: "No error is sent with a 2xx status, outside a stream.",
		Reason:      "Clients and proxies go by the status, and would take the error for a result.",
		Judge: everywhere(func(x *engine.Exchange) bool { return x.OK() && parsed(x) }, func(a *engine.Answer) {
			if reportsFailure(a.Exchange) {
				member, _ := a.Field("error")
				a.Fault("/error", "no error under a 2xx", engine.Show(member))
			}
		}),
	}, {
		ID: "errors.envelope", Level: must, Absent: noErrors, Probes: probes(probeUnknown),
		Requirement: `Every answer of status 400 or more is {"error":{"code":string,"message":string}}, but for an unhealthy /health.`,
		Reason:      "The standard gives one format for all errors, so it covers unknown routes, wrong methods and whatever a proxy sends.",
		Judge:       everywhere(isError, hasEnvelope),
	}, {
		ID: "json.content-type", Level: must,
		Requirement: "JSON is sent as application/json or a +json type.",
		Reason:      "HTTP clients choose their parser by it. Letter case and parameters are free.",
		Judge: everywhere(parsed, func(a *engine.Answer) {
			if !isJSONType(a.MediaType()) {
				a.ExpectHeader("Content-Type").To(Equal("application/json"), "application/json")
			}
		}),
	}, {
		ID: "json.no-duplicate-keys", Level: should,
		Requirement: "No JSON object has the same key twice.",
		Reason:      "RFC 8259 allows it, but parsers disagree on which value wins.",
		Judge: everywhere(parsed, func(a *engine.Answer) {
			for _, pointer := range a.Duplicates() {
				a.Fault(pointer, "the key once", "it again")
			}
		}),
	}, {
		ID: "errors.not-empty", Level: should, Absent: "the server sent no error envelope", Probes: probes(probeUnknown),
		Requirement: "An error's code and message are not empty.",
		Reason:      "A client branches on the code and shows the message.",
		Judge: everywhere(func(x *engine.Exchange) bool { return isError(x) && isEnvelope(x.Value()) }, func(a *engine.Answer) {
			a.Conforms(schemas.Named("error"), schemas.Should)
		}),
	}, {
		ID: "errors.no-stack-trace", Level: should, Absent: noErrors, Probes: probes(probeUnknown),
		Requirement: "An error holds no stack trace.",
		Reason:      "The message is for people, and a trace shows the server's internals to anyone.",
		Judge: everywhere(isError, func(a *engine.Answer) {
			const searched = 64 << 10
			a.Expect("body", string(stackFrame().Find(a.Body()[:min(len(a.Body()), searched)]))).To(BeEmpty(), "no stack trace")
		}),
	}}
	for i := range checks {
		checks[i].Also = everyProbe
	}
	return checks
}

func routeChecks() []engine.Check {
	unknown := notFoundChecks("An unknown route", probeUnknown, func(o *observations) []*call { return o.mistakes[stepUnknownRoute] })
	unknown[0].ID, unknown[1].ID = "routes.unknown", "routes.unknown-404"
	unknown[0].Also, unknown[1].Also = probes(probeWrongMethod), probes(probeWrongMethod)
	method := clientMistake("routes.wrong-method", "A known route with the wrong method", profileCore, "", stepWrongMethod, probeUnknown)
	method.Also, method.After = probes(probeWrongMethod), []string{"routes.unknown"}
	method.Reason += " Both 404 and 405 are right."

	return append(unknown, method, engine.Check{
		ID: "routes.encoded-ids", Level: should, Probes: probes(probeModels, probeResources, probeModules), Also: probes(probeActivate, probeText, probeSwitch, probeTools),
		Absent:      "no listed id needs encoding",
		Requirement: "A listed id or URI is reachable percent-encoded as one path segment.",
		Reason:      "The standard does not say how to write an id such as org/model:13b in a path, so raw is legal; but encoded is what URL builders produce.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, c := range o.calls {
				if c.encoded != nil && c.OK() && c.Sent() && !c.request.Invalid {
					j.On(c.encoded).ExpectStatus().To(beSuccess(), "a 2xx, as for the raw form")
				}
			}
		}),
	})
}
