package jsonrpc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// succeeded reports whether the call got a final result that reports no error.
func (c *call) succeeded() bool {
	return !c.void && c.result() != nil && !c.interim() && c.result()["isError"] != true
}

// failure describes the answer to a call that did not succeed, in the server's own words.
func (c *call) failure() string {
	if c.result()["isError"] != true {
		return c.outcome()
	}
	var texts []string
	for _, block := range listAt(c.result(), "content") {
		texts = append(texts, engine.Text(block, "text"))
	}
	return "isError with " + engine.Show(strings.TrimSpace(strings.Join(texts, " ")))
}

// made lists the conversation's requests of some steps that were sent, each by its last call, in an order that a replay shares.
func (c *conversation) made(steps ...string) []*call {
	c.run.mu.Lock()
	defer c.run.mu.Unlock()
	var made []*call
	for _, other := range c.run.calls {
		if other.conv == c && slices.Contains(steps, other.ask.step) && other.Sent() && other.last() {
			made = append(made, other)
		}
	}
	slices.SortStableFunc(made, func(a, b *call) int { return strings.Compare(a.ask.subject, b.ask.subject) })
	return made
}

// twins are the requests that differ from one that is wrong on purpose in being right.
func (c *call) twins() []*call {
	twins := c.conv.made(stepPing, stepDiscover, stepList, stepRead, stepGuessedRead, stepGetPrompt, stepGuessedPrompt, stepCall, stepSetLevel)
	sameItem := c.ask.step == stepMissingArgument
	return slices.DeleteFunc(twins, func(twin *call) bool {
		return twin.ask.method != c.ask.method || sameItem && twin.ask.subject != c.ask.subject
	})
}

// onRefusal is onStep for a request that is wrong on purpose.
func onRefusal(step string, body func(trial)) func(*engine.Judge) {
	return onStep(step, besideSuccess(body))
}

// besideSuccess lets a refusal pass only where the same request, made correctly, succeeded.
func besideSuccess(body func(trial)) func(trial) {
	return func(t trial) {
		body(t)
		switch twins := t.twins(); {
		case !t.judge.Corrected(2) || slices.ContainsFunc(twins, (*call).succeeded):
		case t.conv.opening.result() == nil:
			t.judge.BlockedBy(t.conv.opening.Exchange)
		case len(twins) == 0:
			t.judge.Cannot("a refusal proves nothing, since no correct " + t.ask.method + " was made beside it" + wayOn(t.ask.method))
		case t.ask.method == methodPing:
			t.judge.BlockedBy(twins[0].Exchange)
		default:
			twins[0].holdUp(t.judge, "a refusal proves nothing, since a correct "+t.ask.method)
		}
	}
}

// holdUp leaves a check not run for a call that did not succeed, which what names.
func (c *call) holdUp(j *engine.Judge, what string) {
	if c.Faulted() || !c.usable() {
		j.BlockedBy(c.Exchange)
	} else {
		j.Cannot(what + " got " + c.failure() + wayOn(c.ask.method))
	}
}

// wayOn tells the user what to do about a method that was not seen to work.
func wayOn(method string) string {
	switch method {
	case methodCallTool:
		return "; give a tool's input under tools in --config, or leave tool calls out with --allow state"
	case methodGetPrompt:
		return "; give a prompt's arguments under prompts in --config, or leave prompts out with --skip context.prompts"
	case methodReadResource:
		return "; --max-items raises how many are tried, and --skip context.resources leaves them out"
	}
	return ""
}

// expectSuccess leaves a check not run unless one of the requests succeeded in each era that made any.
func expectSuccess(j *engine.Judge, counts func(*call) bool, steps ...string) {
	for _, c := range seen(j).eras() {
		made := c.made(steps...)
		if !j.Corrected(2) || slices.ContainsFunc(made, (*call).succeeded) {
			continue
		}
		if i := slices.IndexFunc(made, counts); i >= 0 {
			first := made[i]
			first.holdUp(j, "no "+first.ask.method+" succeeded: "+engine.Show(cmp.Or(first.ask.subject, first.ask.step)))
		}
	}
}

// eras are the conversations in which items are read and tools called.
func (r *run) eras() []*conversation {
	return slices.DeleteFunc([]*conversation{r.stateless, r.handshake}, func(c *conversation) bool { return c == nil })
}

// listsNothing reports whether each list of the kinds was undeclared, or was seen to be empty.
func (r *run) listsNothing(kinds ...listKind) bool {
	return !slices.ContainsFunc(r.listings, func(l *listing) bool {
		return slices.Contains(kinds, l.kind) && !l.unimplemented() && !l.empty()
	})
}

// ifListed keeps an empty list from earning a profile. A server with nothing at all has not been seen to work.
func ifListed(checks []engine.Check, kinds ...listKind) []engine.Check {
	for i := range checks {
		judge, first := checks[i].Judge, checks[i].ID == "context.tools.list"
		checks[i].Judge = func(j *engine.Judge) {
			judge(j)
			r := seen(j)
			if !j.Corrected(2) || !r.listsNothing(kinds...) {
				return
			}
			if len(r.listingsOf(kinds[0])) > 0 {
				j.Vacuous("the server lists no " + kinds[0].member)
			}
			if first && r.isEmpty() && !r.Narrowed() {
				j.Cannot("the server lists no tool, resource, template or prompt, as one that was started without its keys may; " +
					"if that is meant, add --skip context.tools.list")
			}
		}
	}
	return checks
}

func (r *run) isEmpty() bool {
	return r.Stopped() == "" && slices.ContainsFunc(r.eras(), func(c *conversation) bool { return c.capabilities != nil }) &&
		!slices.ContainsFunc(r.calls, (*call).listsUndeclared) && r.listsNothing(toolList(), resourceList(), templateList(), promptList())
}

// mustSince makes a warning of a fault that shows only in revisions older than the one with the MUST.
func mustSince(since revision, judge func(*engine.Judge)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		judge(j)
		// The newest revision is judged first.
		if found := j.Findings(); j.Corrected(2) && len(found) > 0 &&
			slices.ContainsFunc(seen(j).calls, func(c *call) bool { return c.ID == found[0].Exchange && !c.conv.since(since) }) {
			j.SetLevel(should)
		}
	}
}

// judgeOptional warns of a declared method that the server lacks. One that is there has to succeed once.
// A check that the first edition had stays declared a must, the level that its reports state where it was left out.
func judgeOptional(step string) func(*engine.Judge) {
	return func(j *engine.Judge) {
		if j.Corrected(2) {
			j.SetLevel(should)
		}
		onStep(step, func(t trial) {
			if t.judged(); t.methodMissing() {
				t.fault("response", "a result", t.outcome())
			}
		})(j)
		expectSuccess(j, anyCall, step)
	}
}

func (c *call) methodMissing() bool { return c.response().code() == codeMethodNotFound }

func anyCall(*call) bool { return true }
