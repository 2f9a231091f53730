package rest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// habit is one way in which ordinary clients write a request, without changing what it asks.
type habit struct {
	name  string
	apply func(*call)
	// declined holds the statuses with which a server may say that it does not want this.
	declined []int
}

// header sends the name in the letter case given.
func header(name, value string) habit {
	return habit{name: name + ": " + value, apply: func(c *call) {
		c.request.Header.Del(name)
		c.request.Header[name] = []string{value}
	}}
}

func rewritten(name string, change func(body []byte) []byte) habit {
	return habit{name: name, apply: func(c *call) { c.request.Body = change(c.request.Body) }}
}

var (
	withCharset   = header("Content-Type", "application/json; charset=utf-8")
	inCapitals    = header("content-type", `Application/JSON;Charset="UTF-8"`)
	acceptingJSON = header("Accept", "application/json")
	acceptingList = header("Accept", "application/json, text/plain, */*")
	acceptingAny  = header("accept", "*/*")

	indented = rewritten("indented JSON", func(body []byte) []byte {
		var spread bytes.Buffer
		_ = json.Indent(&spread, body, "", "\t") // The body is our own.
		return []byte(" " + strings.ReplaceAll(spread.String()+"\n", "\n", "\r\n"))
	})
	reordered = rewritten("keys in another order", func(body []byte) []byte {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(body, &members)
		var written []string
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(members))) {
			written = append(written, fmt.Sprintf("%q: %s", name, members[name]))
		}
		return []byte("{" + strings.Join(written, ", ") + "}")
	})
	// Python escapes all but ASCII, PHP the slash, and .NET the plus sign.
	escaped = rewritten("escapes in strings", func(body []byte) (ascii []byte) {
		for _, unit := range utf16.Encode(bytes.Runes(body)) {
			switch {
			case unit == '/':
				ascii = append(ascii, `\/`...)
			case unit == '+' || unit >= utf8.RuneSelf:
				ascii = fmt.Appendf(ascii, `\u%04X`, unit)
			default:
				ascii = append(ascii, byte(unit))
			}
		}
		return ascii
	})

	// The first cut is in a name, and the second in a character if the body has a long one.
	chunked = habit{"a chunked body", func(c *call) {
		c.request.Cuts = []int{min(5, len(c.request.Body)/2)}
		if c.request.Form != nil {
			c.request.Cuts = []int{20, 1000}
		} else if at := longCharacter.FindIndex(c.request.Body); at != nil {
			c.request.Cuts = append(c.request.Cuts, at[0]+1)
		}
	}, []int{http.StatusLengthRequired}}
	expecting = habit{"Expect: 100-continue", header("Expect", "100-continue").apply, []int{http.StatusExpectationFailed}}
	// A strict server refuses a parameter that it does not know.
	queried = habit{"a query string", func(c *call) { c.query = "?_=1747060200000" }, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}}

	longCharacter = regexp.MustCompile(`[^\x00-\x{7ff}]`)
)

// suits keeps chunks from an HTTP/1.0 server, which need not know them, and a query from a URL that has the user's own.
func (h habit) suits(plain *call) bool {
	return !(h.name == chunked.name && plain.Response != nil && plain.Response.Proto == "HTTP/1.0") &&
		!(h.name == queried.name && strings.Contains(plain.Request.URL, "?"))
}

// worked reports whether there is a point in varying the call.
func (c *call) worked() bool { return c.OK() && c.Trouble == nil }

// vary sends a request with habits, and with no other in flight, for comparison with the plainer ones, of which the
// first is its model. If one of those failed it sends nothing and returns that one, whose finding then blocks the check.
func (c client) vary(request *call, habits []habit, plainer ...*call) *call {
	if i := slices.IndexFunc(plainer, func(plain *call) bool { return !plain.worked() }); i >= 0 {
		return plainer[i]
	}
	plain := plainer[0]
	habits = slices.DeleteFunc(slices.Clone(habits), func(h habit) bool { return !h.suits(plain) })
	for step := request.request.Step; ; step += ", less" {
		varied := request.again(step).after(plainer...)
		varied.visit, varied.kind, varied.spelling, varied.model = request.visit, request.kind, plain.spelling, plain
		if !varied.request.Alone {
			varied.alone()
		}
		for _, h := range habits {
			h.apply(varied)
			varied.habits = append(varied.habits, h.name)
		}
		c.send(varied)
		if habits = slices.DeleteFunc(habits, func(h habit) bool { return varied.hasStatus(h.declined...) }); len(habits) == len(varied.habits) {
			return varied
		}
	}
}

// beServedAlike matches a varied call that is right wherever its model is. What that one has wrong is another check's finding.
func beServedAlike() Matcher {
	return For(func(c *call) Matcher {
		if c.model == nil {
			return succeed()
		}
		plain, alike := c.model, []Matcher{succeed()}
		for _, right := range []Matcher{
			HaveMediaType(Described("JSON", Satisfy(isJSONType))), HaveMediaType(eventStream),
			HaveJSON("/response", BePresent("a response")), HaveJSON("/response", Described("a string", BeAssignableToTypeOf(""))),
			HaveJSON("/result", BeTheNumber(4)), HaveJSON("/id", plain.id), HaveJSON("/activeModel", plain.id),
			New(invalidUTF8), New(noEvent), haveFinishedEvents(), haveNoErrorEvent(),
		} {
			if held, _ := right.Match(plain); held {
				alike = append(alike, right)
			}
		}
		if len(c.habits) == 0 {
			return Noting(And(alike...), "as for the plain request")
		}
		return Noting(And(alike...), "as without "+strings.Join(lists.Map(c.habits, func(name string) string { return "[" + name + "]" }), " "))
	})
}

// spellingCheck is the check that habits make no difference to a kind of request.
func spellingCheck(calls engine.Probe[*call], id, what, habits string) engine.Check {
	return served(calls, id, what+" is served alike with "+habits+".",
		"HTTP, JSON and multipart make it the same request, and ordinary clients write it so. What a server may decline, such as chunks with 411, is asked again without.",
		beServedAlike())
}
