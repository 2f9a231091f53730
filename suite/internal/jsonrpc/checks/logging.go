package checks

import (
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const methodSetLevel, metaLogLevel = "logging/setLevel", "io.modelcontextprotocol/logLevel"

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func loggingChecks() []engine.Check {
	// A level cannot be read, so it could not be put back. It is set only where it ends with the conversation.
	logging := byCapability(conversations).Where(func(c *conversation) bool { return c.Newest && c.Private() && c.Declares("logging") },
		"the server does not declare logging in a session")
	levels := send(logging, "log-level", engine.State, func(c *client.Client) []mistake {
		set := func(step, level string) *call {
			return c.Send(request{Step: step, Method: methodSetLevel, Params: object{"level": level}})
		}
		return one(mistake{call: set("invalid level", "mcpconform"), correct: one(set("set level", "info"))})
	}).In(phaseLogLevel)
	asking := byCapability(stateless).Where(func(c *conversation) bool { return c.Declares("logging") }, "the server does not declare logging in a stateless revision")
	leveled := send(asking, "request-level", engine.Read, func(c *client.Client) []mistake {
		method := c.HarmlessMethod()
		for _, kind := range smallListOf(c.Step) {
			method = kind.Method
		}
		correct := c.SendAll(request{Step: "log errors", Method: method, Meta: object{metaLogLevel: "error"}})
		return sendMistakes(c, correct, request{Step: "invalid level", Method: method, Meta: object{metaLogLevel: "mcpconform"}})
	})
	// A server may log about a request that is wrong, too.
	logged := engine.Merge(onTheWire(), everyCall.Select(func(s *engine.Step, c *call) []*call {
		return when(s.Corrected(2) && c.Conversation.Judged && (c.Ask.Malformed || c.Ask.Unusual), c)
	}))
	setting := func(section string) engine.About {
		return engine.About{Endpoint: methodSetLevel, Page: "server/utilities/logging#" + section, Until: lastHandshake}
	}

	return []engine.Check{
		levels.Part(func(wrong mistake) *call { return wrong.correct[0] }).Should("context.logging.set-level",
			"A server that declares logging in a handshake accepts logging/setLevel.",
			"The capability tells a client that it may set the level, though no MUST says so.",
			func(g *engine.G, c *call) {
				if g.Corrected(2) {
					expectServed(g, one(c))
				} else {
					g.Expect(c).To(haveNoError())
				}
			}).LevelBy(formerMust).With(setting("setting-log-level")),
		levels.Should("context.logging.invalid-level", "A log level that does not exist gets the error -32602.",
			"The server SHOULD return this code.", judgeInvalidLevel).With(setting("error-handling")),
		leveled.Should("context.logging.invalid-request-level", "A stateless request with a log level that does not exist gets the error -32602.",
			"The server SHOULD reject it with this code.", refused(haveError(client.CodeInvalidParams))).
			With(engine.About{Page: "server/utilities/logging#error-handling", From: firstStateless}),
		logged.Must("context.logging.messages",
			"Log messages have a level and data, and come only from a server that declares logging and, if stateless, was asked for them.",
			"A server that logs MUST declare it, and MUST NOT log for a stateless request without a logLevel.",
			judgeLogMessages).With(page("server/utilities/logging")),
	}
}

func judgeInvalidLevel(g *engine.G, wrong mistake) {
	switch valid := wrong.correct[0]; {
	case g.Corrected(2) && valid.MethodMissing():
		g.NotApplicable("the server has no " + methodSetLevel)
	case !g.Corrected(2) && valid.Usable() && valid.Failed() && valid.Code() != client.CodeMissingCapability:
		g.BlockedBy(valid)
	default:
		wrong.expect(g, haveError(client.CodeInvalidParams))
	}
}

func judgeLogMessages(g *engine.G, c *call) {
	g.NotApplicable("the server sent no log message")
	for _, m := range c.Notifications("notifications/message") {
		switch least := engine.Text(c.Outgoing.Value, "params", "_meta", metaLogLevel); {
		case c.Conversation.Stateless() && least == "":
			g.Expect(c).To(Mismatching("/method", "no log message for a request without a logLevel", Show(m.Method())))
		case !c.Conversation.Declares("logging"):
			g.Expect(c).To(Mismatching("/method", "no log message without the logging capability", Show(m.Method())))
		default:
			g.Expect(c).To(And(fit(c, "/params", m.Field("params"), "logParams"),
				Have("/params/level", m.Field("params", "level"), BeElementOf(logLevels[max(0, slices.Index(logLevels, least)):]))))
		}
	}
}
