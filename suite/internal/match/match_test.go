package match_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// answer is a 500 in plain text, with the document given.
type answer struct {
	document any
	err      error
}

func (answer) Status() int              { return 500 }
func (answer) Header(string) string     { return "" }
func (answer) MediaType() string        { return "text/plain" }
func (answer) Failure() string          { return "" }
func (a answer) Document() (any, error) { return a.document, a.err }

func TestMatchersWordWhatTheyExpectAndGet(t *testing.T) {
	actual := answer{document: map[string]any{"a/b": []any{json.Number("4.0"), nil}, "id": "x"}}
	for want, matcher := range map[string]Matcher{
		"status: expected 404, got 500":                                                    HaveStatus(404),
		"status: expected a 2xx or a 4xx, got 500":                                         HaveStatus(Or(BeInClass(2), BeInClass(4))),
		"status: expected 403, 409 or 423, got 500":                                        HaveStatus(BeElementOf([]int{403, 409, 423})),
		"status: expected less than 400, as before, got 500":                               HaveStatus(Noting(BeNumerically("<", 400), "as before")),
		"Allow header: expected a method, got nothing":                                     HaveHeader("Allow", BePresent("a method")),
		`Content-Type header: expected "application/json", got "text/plain"`:               HaveMediaType("application/json"),
		`/id: expected anything but "x", got "x"`:                                          HaveJSON("/id", Not(Equal("x"))),
		`/id: expected more than 1, got "x"`:                                               HaveJSON("/id", BeNumerically(">", 1)),
		"/a~1b/0: expected the number 5, got 4.0":                                          HaveJSON("/a~1b/0", BeTheNumber(5)),
		"/a~1b/2: expected null, got nothing":                                              And(HaveJSON("/a~1b/1", nil), HaveJSON("/a~1b/2", nil), HaveStatus(200)),
		"status: expected 200, got 500\n/name: expected text that matches ^a, got nothing": AllOf(HaveStatus(200), BeComplete(), HaveJSON("/name", MatchRegexp("^a"))),
	} {
		g := NewWithT(t)
		g.Expect(actual).NotTo(matcher)
		g.Expect(AllOf(matcher).FailureMessage(actual)).To(Equal(want))
	}
	NewWithT(t).Expect(actual).To(And(HaveStatus(500), HaveJSON("/a~1b/0", BeTheNumber(4)), HaveHeader("Allow", Nothing)))
}

func TestWhatCannotBeReadNeitherHoldsNorMismatches(t *testing.T) {
	tooDeep := errors.New("too deep")
	found, err := Explain(And(HaveStatus(500), HaveJSON("/id", Not(Equal("x")))), answer{err: tooDeep})
	g := NewWithT(t)
	g.Expect(err).To(MatchError(tooDeep))
	g.Expect(found).To(BeEmpty())
}

func TestValuesAreComparedWholeAndShownShort(t *testing.T) {
	long := strings.Repeat("é", 300)
	found, _ := Explain(Equal(long+"a"), long+"b")
	NewWithT(t).Expect(found).To(ConsistOf(HaveField("Actual", `"`+strings.Repeat("é", 100)+`…"`)))
}
