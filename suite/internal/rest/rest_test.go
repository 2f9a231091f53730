package rest

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

func TestEachSchemaLevelThatAsksSomethingHasACheck(t *testing.T) {
	for _, endpoint := range schemas.Endpoints() {
		has := func(suffix string) bool {
			return slices.ContainsFunc(Protocol().Checks, func(c engine.Check) bool { return c.ID == endpoint.ID+suffix })
		}
		if endpoint.Requests == nil {
			g, schema := NewWithT(t), endpoint.Response
			if !has(".shape") {
				g.Expect(schema.Validate("any JSON", schemas.Must)).To(BeEmpty(), endpoint.ID)
			}
			if !has(".fields") {
				g.Expect(schema.StrictJSON()).To(MatchJSON(schema.JSON()), endpoint.ID)
			}
		}
	}
}

func TestSpellingsStayInsideTheirRoute(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(9, 10))
	g.Expect(spellings("gpt-4")).To(Equal([]string{"gpt-4"}))
	g.Expect(spellings("w://san%20f")).To(Equal([]string{"w%3A%2F%2Fsan%2520f", "w://san%2520f", "w://san%20f"}))
	pieces := []string{"a", "/", "..", "%2e%2e", ":", " ", "?", "#", "%", "%20", "+", "é", "\n", "@", `\`}
	for range 2000 {
		id := ""
		for range 1 + random.IntN(5) {
			id += pieces[random.IntN(len(pieces))]
		}
		forms := spellings(id)
		g.Expect(url.PathUnescape(forms[0])).To(Equal(id))
		g.Expect(forms[0]).NotTo(ContainSubstring("/"))
		for _, form := range forms[1:] {
			u, err := url.Parse("http://host/model/" + form + "/activate")
			g.Expect(err).NotTo(HaveOccurred(), "%q", id)
			g.Expect(u.RequestURI()).To(Equal("/model/"+form+"/activate"), "%q", id)
			g.Expect(slices.Contains(strings.Split(u.Path, "/"), "..")).To(BeFalse(), "%q", id)
		}
	}
}

func TestHabitsKeepTheMeaningOfABody(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(11, 12))
	pieces := []string{"a", "/", "+", `\`, `"`, "u", "\n", "é", "日", "👋", "\u2028", "<"}
	for range 500 {
		prompt := ""
		for range random.IntN(8) {
			prompt += pieces[random.IntN(len(pieces))]
		}
		c := to(namedRoute, "m", "").withJSON(object{"prompt": prompt, "max_tokens": 16})
		plain := c.request.Body
		for _, h := range []habit{reordered, indented, escaped, chunked}[random.IntN(4):] {
			h.apply(c)
		}
		g.Expect(c.request.Body).To(MatchJSON(plain))
		if cuts := c.request.Cuts; bytes.ContainsAny(c.request.Body, "日👋") {
			g.Expect(utf8.RuneStart(c.request.Body[cuts[len(cuts)-1]])).To(BeFalse(), "%q", prompt)
		}
	}
}

func TestTheTextOfAStreamIsFoundInTheUsualPayloads(t *testing.T) {
	for _, payloads := range [][]string{
		{"one", " two", "[DONE]", "three"},
		{`"one"`, `" two"`},
		{`{"token":{"id":1,"text":"one"}}`, `{"token":{"id":2,"text":" two"}}`, `{"usage":{"model":"m"}}`},
		{`{"choices":[{"delta":{"content":"one"}}]}`, `{"choices":[{"delta":{"content":" two"}}]}`},
		{`{"response":"one"}`, `{"response":"one \ufffd"}`, `{"response":"one two"}`},
	} {
		stream := &engine.Exchange{Response: &reports.Response{
			Header: http.Header{"Content-Type": {eventStream}}, Body: []byte("data: " + strings.Join(payloads, "\n\ndata: ") + "\n\n"),
		}}
		NewWithT(t).Expect(said(&call{Exchange: stream})).To(Equal("one two"), "%q", payloads)
	}
}

func TestCapabilitiesTellAKindOnlyWhenTheyAreClear(t *testing.T) {
	for capabilities, want := range map[string]kindSet{
		"Text_Generation,embeddings": {schemas.Text, kindOther},
		"text-to-image":              {schemas.Image},
		"speechToText":               {schemas.Speech},
		"text-to-speech":             {kindOther},
		"image":                      {schemas.Image},
		"chat,image":                 {schemas.Text},
		"speech":                     nil,
		"reasoning":                  nil,
	} {
		var listed []any
		for capability := range strings.SplitSeq(capabilities, ",") {
			listed = append(listed, capability)
		}
		NewWithT(t).Expect(kindsOf(object{"capabilities": listed})).To(Equal(want), capabilities)
	}
}
