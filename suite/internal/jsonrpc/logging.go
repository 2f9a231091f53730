package jsonrpc

import (
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	methodSetLevel = "logging/setLevel"

	stepSetLevel     = "set level"
	stepInvalidLevel = "invalid level"
)

// private reports whether what is set in the conversation ends with it.
func (c *conversation) private() bool { return !c.stateless() && (c.run.stdio() || c.session != "") }

// probeLogLevel keeps to private conversations: a level cannot be read, so it could not be put back.
func (c *conversation) probeLogLevel() {
	if c.private() && c.declares("logging") {
		c.send(ask{probe: probeLogLevel, step: stepInvalidLevel, method: methodSetLevel, params: object{"level": "mcpconform"}})
		c.send(ask{probe: probeLogLevel, step: stepSetLevel, method: methodSetLevel, params: object{"level": "info"}})
	}
}

func judgeInvalidLevel(j *engine.Judge) {
	onStep(stepInvalidLevel, func(t trial) {
		for _, valid := range t.twins() {
			switch response := valid.response(); {
			case valid.methodMissing() && j.Corrected(2):
				j.Absent("the server has no " + methodSetLevel)
				return
			case !j.Corrected(2) && !valid.void && valid.usable() && response.failed() && response.code() != codeMissingCapability:
				j.BlockedBy(valid.Exchange)
				return
			}
		}
		besideSuccess(expectInvalidParams)(t)
	})(j)
}

func loggingChecks() []engine.Check {
	const page, noLevel = "server/utilities/logging", "the server does not declare logging in a session"
	return []engine.Check{{
		ID: "context.logging.set-level", Level: must, Endpoint: methodSetLevel,
		Requirement: "A server that declares logging in a handshake accepts logging/setLevel.",
		Reason:      "The capability tells a client that it may set the level. No MUST says so, so it is judged as a should.",
		Source:      cite(wire.V20251125, page+"#setting-log-level"), Probes: probes(probeLogLevel), Absent: noLevel,
		Judge: func(j *engine.Judge) {
			judgeOptional(stepSetLevel)(j)
			if !j.Corrected(2) && len(j.Findings()) == 0 {
				onStep(stepSetLevel, expectNoError)(j)
			}
		},
	}, {
		ID: "context.logging.invalid-level", Level: should, Endpoint: methodSetLevel,
		Requirement: "A log level that does not exist gets the error -32602.",
		Reason:      "The server SHOULD return this code.",
		Source:      cite(wire.V20251125, page+"#error-handling"), Probes: probes(probeLogLevel), Absent: noLevel,
		Judge: judgeInvalidLevel,
	}, {
		ID: "context.logging.messages", Level: must,
		Requirement: "Log messages have a level and data, and come only from a server that declares logging and, if stateless, was asked for them.",
		Reason:      "A server that logs MUST declare it, and MUST NOT log for a stateless request without a logLevel.",
		Source:      cite(wire.V20260728, page), Probes: probes(probeMessages), Absent: "the server sent no log message",
		Judge: wherever(wire.V20241105, func(t trial) {
			for _, m := range t.notifications("notifications/message") {
				switch {
				case t.conv.stateless():
					t.fault("/method", "no log message for a request without a logLevel", engine.Show(m.method()))
				case !t.conv.declares("logging"):
					t.fault("/method", "no log message without the logging capability", engine.Show(m.method()))
				default:
					t.conforms("/params", m.field("params"), "logParams")
				}
			}
		}),
	}}
}
