package checks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// expect is the whole of a check that holds each call to one matcher.
func expect(m Matcher) func(*engine.G, *call) {
	return func(g *engine.G, c *call) { g.Expect(c).To(m) }
}

// respond matches a call by a condition. A mismatch shows what came back.
func respond(expected string, holds func(*call) bool) Matcher {
	return New(func(c *call) []Mismatch {
		if holds(c) {
			return nil
		}
		return []Mismatch{{Where: "response", Expected: expected, Actual: c.Outcome()}}
	})
}

// haveError matches a JSON-RPC error, with one of the codes if any are given.
func haveError(codes ...int) Matcher {
	if len(codes) == 0 {
		return respond("a JSON-RPC error", (*call).Failed)
	}
	var names []string
	for _, code := range codes {
		names = append(names, strconv.Itoa(code))
	}
	return respond("the error "+strings.Join(names, " or "), func(c *call) bool { return slices.Contains(codes, c.Code()) })
}

// haveNoError lets a server say that it needs a capability, since the suite declares none.
func haveNoError() Matcher {
	return respond("a result", func(c *call) bool { return !c.Failed() || c.Code() == client.CodeMissingCapability })
}

// haveResult matches a result that fits one of our definitions.
func haveResult(definition string) Matcher {
	return And(respond("a result", func(c *call) bool { return !c.Failed() && c.Answer().Has("result") }),
		For(func(c *call) Matcher { return fit(c, "/result", c.Result(), definition) }))
}

// haveStatus matches the HTTP status. Over stdio there is none to demand.
func haveStatus(status int) Matcher {
	return For(func(c *call) Matcher {
		switch {
		case c.Conversation.Stdio():
			return AllOf()
		case c.Response == nil:
			return BeComplete()
		}
		return HaveStatus(status)
	})
}

// fit matches a part of an answer against one of our definitions, as it stands in the call's revision.
func fit(c *call, pointer string, value any, definition string) Matcher {
	return Have(pointer, value, ConformTo(wire.Definition(c.Conversation.Version, definition), schemas.Must))
}

// violate turns what a validator found in the value at a pointer into a matcher.
func violate(pointer string, violations []schemas.Violation) Matcher {
	return Have(pointer, nil, New(func(any) []Mismatch { return Violations(violations) }))
}

// inEachMessage matches everything that the server sent during a call.
func inEachMessage(matcher func(*call, client.Message) Matcher) Matcher {
	return For(func(c *call) Matcher {
		var all []Matcher
		for _, m := range c.Messages() {
			if found := matcher(c, m); found != nil {
				all = append(all, found)
			}
		}
		return AllOf(all...)
	})
}

// pattern compiles an expression when it is first used, which keeps it out of the program's start.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// spell matches a name against a pattern.
func spell(form func() *regexp.Regexp, expected string) Matcher {
	return New(func(name string) []Mismatch {
		if form().MatchString(name) {
			return nil
		}
		return Differs("", expected, name)
	})
}
