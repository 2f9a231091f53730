package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
)

const (
	maxFindings = 20
	maxShown    = 200
)

// Judge is handed to a check's body, and collects what it finds.
type Judge struct {
	// Seen is what the protocol's Drive returned.
	Seen any

	check    *Check
	session  *Session
	judged   []int
	findings []reports.Finding
	more     int
	gap      *gap
	absent   string
	excluded string
}

// Exchanges is everything that was sent, superseded attempts included.
func (j *Judge) Exchanges() []*Exchange { return j.session.exchanges }

// Plan is the plan that the probes followed.
func (j *Judge) Plan() *Plan { return &j.session.Plan }

// Usable reports whether all the exchanges can be judged. When a wanted one
// cannot, the check is marked as not run, with the cause.
func (j *Judge) Usable(exchanges ...*Exchange) bool {
	for _, x := range exchanges {
		if x == nil {
			return false
		}
		if why := x.hindrance(); why != nil {
			j.addGap(why)
			return false
		}
		if !x.Sent() {
			return false
		}
	}
	return true
}

// Each judges the usable exchanges. Use it where the check is about just these.
func (j *Judge) Each(exchanges []*Exchange, body func(*Answer)) {
	for _, x := range exchanges {
		if x != nil && !x.Superseded && j.Usable(x) {
			body(j.On(x))
		}
	}
}

// Wherever judges every whole answer that keep accepts and no gate has faulted,
// refusals included. Use it for a rule that holds wherever it happens to show.
func (j *Judge) Wherever(keep func(*Exchange) bool, body func(*Answer)) {
	var spoiled *Exchange
	for _, x := range j.Exchanges() {
		switch {
		case !x.Whole() || !keep(x):
		case x.spoiledBy == "":
			body(j.On(x))
		default:
			spoiled = x
		}
	}
	if len(j.judged) == 0 {
		j.Usable(spoiled)
	}
}

// On counts an exchange as judged and returns it for assertions.
func (j *Judge) On(x *Exchange) *Answer {
	if x.Sent() {
		j.judged = append(j.judged, x.ID)
	}
	return &Answer{Exchange: x, judge: j}
}

// Cannot marks the check as not run, unless it finds a fault.
func (j *Judge) Cannot(reason string) { j.addGap(&gap{reason: reason}) }

// BlockedBy marks the check as not run because of an exchange that another check finds fault with.
func (j *Judge) BlockedBy(cause *Exchange) { j.addGap(&gap{cause: cause}) }

// SetLevel replaces the check's level for this run, where that depends on the target or the edition.
func (j *Judge) SetLevel(level reports.Level) { j.check.Level = level }

// Absent replaces the check's usual message for having nothing to judge.
func (j *Judge) Absent(reason string) { j.absent = reason }

// Excluded marks a check with nothing to judge as left out by the user's configuration.
func (j *Judge) Excluded(reason string) { j.excluded = reason }

func (j *Judge) addGap(why *gap) {
	if j.gap == nil {
		j.gap = why
	}
}

// Answer is an exchange under judgement.
type Answer struct {
	*Exchange
	judge *Judge
}

// Assertion is a part of an answer, about to be matched.
type Assertion struct {
	answer *Answer
	where  string
	actual any
}

// Nothing stands for a member or header that is not there.
const Nothing = Words("nothing")

// Words is an actual value that is shown as it is, without quotes.
type Words string

// Expect starts an assertion. where is a JSON Pointer into the body, or words such as "status".
func (a *Answer) Expect(where string, actual any) Assertion { return Assertion{a, where, actual} }

// ExpectStatus starts an assertion on the HTTP status.
func (a *Answer) ExpectStatus() Assertion { return a.Expect("status", a.Status()) }

// ExpectHeader starts an assertion on a header, which is Nothing when absent.
func (a *Answer) ExpectHeader(name string) Assertion {
	if value := a.Header(name); value != "" {
		return a.Expect(name+" header", value)
	}
	return a.Expect(name+" header", Nothing)
}

// ExpectField starts an assertion on a member of the body, which is Nothing when absent.
func (a *Answer) ExpectField(keys ...string) Assertion {
	value, present := a.Field(keys...)
	if !present {
		value = Nothing
	}
	return a.Expect("/"+strings.Join(keys, "/"), value)
}

// To records a finding unless the Gomega matcher holds, and reports whether it did.
// expected says in words what would have been right.
func (a Assertion) To(matcher types.GomegaMatcher, expected string) bool {
	held, err := matcher.Match(a.actual)
	if err != nil || !held {
		a.answer.Fault(a.where, expected, Show(a.actual))
		return false
	}
	return true
}

// Fault records a finding. where is as for Expect. A member of the body that an
// earlier must check has faulted is not faulted again: it blocks this check.
func (a *Answer) Fault(where, expected, actual string) {
	j := a.judge
	if where == "" || where[0] == '/' {
		for _, earlier := range a.faulted {
			if earlier.check != j.check.ID && strings.HasPrefix(where+"/", earlier.pointer+"/") {
				j.addGap(&gap{blockedBy: earlier.check})
				return
			}
		}
		if j.check.Level == reports.Must && len(a.faulted) < maxFindings {
			a.faulted = append(a.faulted, faultedMember{where, j.check.ID})
		}
	}
	if j.check.Gate && a.spoiledBy == "" {
		a.spoiledBy = j.check.ID
	}
	if len(j.findings) == maxFindings {
		j.more++
		return
	}
	finding := reports.Finding{Exchange: a.ID, Where: where, Expected: expected, Actual: actual}
	switch {
	case where == "":
		finding.Where = "body"
	case where[0] == '/':
		finding.Where, finding.Pointer = "body", Clip(where)
	}
	j.findings = append(j.findings, finding)
}

// Complete records a finding unless the whole answer arrived, and reports whether it did.
func (a *Answer) Complete() bool {
	if a.Trouble != nil {
		a.Fault("connection", "a complete answer in time", a.Trouble.Message)
	}
	return a.Trouble == nil
}

// Parsed reports whether the body is JSON that can be judged. A body that is not
// JSON is another check's finding; one beyond our limits leaves this check not run.
func (a *Answer) Parsed() bool {
	err := a.JSONError()
	if errors.Is(err, schemas.ErrLimit) {
		a.judge.Cannot("the answer to " + a.Label() + " is beyond the suite's limits: " + err.Error())
	}
	return err == nil
}

// Conforms records the body's violations of a schema at one level, and reports whether it has none.
func (a *Answer) Conforms(schema *schemas.Schema, level schemas.Level) bool {
	if !a.Parsed() {
		return false
	}
	violations := schema.Validate(a.Value(), level)
	for _, v := range violations {
		a.Fault(v.Pointer, v.Expected, v.Actual)
	}
	return len(violations) == 0
}

// Show writes a value briefly for a finding.
func Show(value any) string {
	switch v := value.(type) {
	case Words:
		return Clip(string(v))
	case string:
		return strconv.Quote(Clip(v))
	case []byte:
		if len(v) == 0 {
			return "an empty body"
		}
		return Show(string(v[:min(len(v), maxShown+1)]))
	case error:
		return Clip(v.Error())
	case int:
		return strconv.Itoa(v)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return Clip(fmt.Sprint(value))
	}
	return Clip(string(encoded))
}

// Clip shortens a target's text for a message.
func Clip(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxShown], "") + "…"
}

func (j *Judge) evidence() []int {
	slices.Sort(j.judged)
	j.judged = slices.Compact(j.judged)
	return j.judged
}
