package jsonrpc

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/schemas"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestAStreamIsReadTheSameHoweverItIsCut(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		var ids []string
		var delay time.Duration
		notices := 0
		for i := range random.IntN(6) {
			switch random.IntN(4) {
			case 0:
				text.WriteString(": comment\n\n")
			case 1:
				ids, delay = append(ids, fmt.Sprint("e", i)), time.Duration(i)*time.Millisecond
				fmt.Fprintf(&text, "id: e%d\nretry: %d\ndata:\n\n", i, i)
			case 2:
				text.WriteString("event: other\ndata: {\"id\":1,\"result\":{}}\n\n")
			default:
				notices++
				text.WriteString("event: message\ndata: {\"method\":\ndata: \"n\"}\n\n")
			}
		}
		text.WriteString("data: {\"id\":1,\"result\":{}}\n\n")
		body := []byte(strings.ReplaceAll(text.String(), "\n", pick(random, "\n", "\r", "\r\n")))

		watch, end := &streamWatch{}, 0
		for end < len(body) && !watch.enough(body[:end]) {
			end = min(len(body), end+1+random.IntN(30))
		}
		g.Expect(watch.responses == 1 || watch.enough(body)).To(BeTrue(), "%q", body)
		messages := decodeAll(eventData(body[:end]))
		g.Expect(messages).To(HaveLen(notices+1), "%q", body)
		g.Expect(messages[notices].isResponse()).To(BeTrue())
		g.Expect(slices.Collect(eventIDs(body))).To(Equal(ids))
		g.Expect(retryDelay(body, 0)).To(Equal(delay))
	}
}

func TestAnEventIDWithoutDataCounts(t *testing.T) {
	NewWithT(t).Expect(slices.Collect(eventIDs([]byte("id: a\ndata: 1\n\ndata: 2\n\nid: b\n\n")))).To(Equal([]string{"a", "b"}))
}

func TestAFloodOfMessagesIsBeyondOurLimits(t *testing.T) {
	large := `"` + strings.Repeat("x", 3<<20) + "\"\n"
	for body, want := range map[string]bool{strings.Repeat("{}\n", maxMessages+1): true, large + large + large: true, large + large: false} {
		NewWithT(t).Expect(slices.ContainsFunc(decodeAll(lines([]byte(body))), message.beyondLimits)).To(Equal(want))
	}
}

func TestIDsAreComparedAsJSONValues(t *testing.T) {
	g := NewWithT(t)
	id := func(text string) string { return decode([]byte(`{"id":` + text + `}`))[0].id() }
	g.Expect([]string{id("1.0"), id("1e0")}).To(HaveEach(id("1")))
	g.Expect([]string{id(`"0"`), id("null"), id("false"), id(`""`), id("1e999999")}).NotTo(ContainElement(id("0")))
	long := `["` + strings.Repeat("x", 300)
	g.Expect(id(long + `a"]`)).NotTo(Equal(id(long + `b"]`)))
}

func TestAChallengeIsParsedInAnySpelling(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(3, 4))
	for range 500 {
		want := challenge{bearer: random.IntN(2) == 0, metadata: pick(random, "", "https://a.invalid/m?x=1,2", `https://a.invalid/"q"`)}
		parameters := []string{`realm="Bearer resource_metadata=\"decoy\", x"`, "scope=bearer"}
		if want.metadata != "" {
			parameters = append(parameters, fmt.Sprintf("%s%s%q", pick(random, "resource_metadata", "Resource_Metadata"), pick(random, "=", " = "), want.metadata))
		}
		random.Shuffle(len(parameters), func(i, j int) { parameters[i], parameters[j] = parameters[j], parameters[i] })
		scheme := "DPoP"
		if want.bearer {
			scheme = pick(random, "Bearer", "bearer")
		}
		header := pick(random, "", "Negotiate, ", "Basic YQ==, ") + scheme + " " + strings.Join(parameters, pick(random, ",", ", "))
		g.Expect(parseChallenge(header)).To(Equal(want), header)
	}
}

func TestMirrorsAreFoundOnlyWhereSchemasStand(t *testing.T) {
	for properties, want := range map[string]string{
		`{"a":{"type":"string","x-mcp-header":"A"},"n":{"properties":{"b":{"type":["integer","null"],"x-mcp-header":"B"}}}}`: "",
		`{"x-mcp-header":{"type":"string","default":{"x-mcp-header":""}}}`:                                                   "",
		`{"a":{"type":"string","x-mcp-header":"a b"}}`:                                                                       "/properties/a/x-mcp-header",
		`{"a":{"type":"number","x-mcp-header":"A"}}`:                                                                         "/properties/a/x-mcp-header",
		`{"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}}`:                                "/properties/b/x-mcp-header",
		`{"a":{"anyOf":[{"type":"string","x-mcp-header":"A"}]}}`:                                                             "/properties/a/anyOf/0/x-mcp-header",
		`{"a":{"items":{"properties":{"b":{"type":"string","x-mcp-header":"B"}}}}}`:                                          "/properties/a/items/properties/b/x-mcp-header",
	} {
		_, violations := findMirrors(decode([]byte(`{"properties":` + properties + `}`))[0].value)
		got := ""
		for _, v := range violations {
			got += v.Pointer
		}
		NewWithT(t).Expect(got).To(Equal(want), properties)
	}
}

func TestURIsAndTemplates(t *testing.T) {
	g := NewWithT(t)
	g.Expect([]string{"file:///a%20b", "urn:x:1", "weather://san-francisco", "http://[::1]/?a=b#c"}).To(HaveEach(Satisfy(uriPattern().MatchString)))
	g.Expect([]string{"", "a/b", "file:///a b", "x://100%", "x://{id}"}).NotTo(ContainElement(Satisfy(uriPattern().MatchString)))
	g.Expect([]string{"x://{id}", "{+path}", "x://é/{a,b:3}{?q*,user-id}"}).To(HaveEach(Satisfy(templatePattern().MatchString)))
	g.Expect([]string{"x://{id", "x://{}", "x://{{id}}", "x:// {a}", "x://{a:0}"}).NotTo(ContainElement(Satisfy(templatePattern().MatchString)))
}

func FuzzHeaderValue(f *testing.F) {
	for _, seed := range []string{"plain", " padded", "世界", "a\nb", "=?base64?x?="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		g, sent := NewWithT(t), headerValue(value)
		g.Expect(httpguts.ValidHeaderFieldValue(sent)).To(BeTrue())
		if sent != value {
			g.Expect(base64.StdEncoding.DecodeString(sent[len(encodedPrefix) : len(sent)-len(encodedSuffix)])).To(BeEquivalentTo(value))
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add([]byte("id: 1\nretry: 5\ndata: {\"id\":1,\"result\":{}}\n\n"))
	f.Add([]byte(`[{"id":1e999,"error":{"code":1e999}},[]]` + "\n" + `{"properties":{"a":{"x-mcp-header":"A"}}}`))
	f.Add([]byte(`Bearer resource_metadata="\"`))
	f.Fuzz(func(t *testing.T, body []byte) {
		g := NewWithT(t)
		for _, m := range slices.Concat(decodeAll(lines(body)), decodeAll(eventData(body))) {
			g.Expect(m.isRequest() && m.isResponse()).To(BeFalse())
			g.Expect(m.outcome()).NotTo(BeEmpty())
			_, err := schemas.Decode(reply(m))
			g.Expect(err).To(Or(Succeed(), MatchError(schemas.ErrLimit)))
			mirrors, _ := findMirrors(m.value)
			for _, found := range mirrors {
				g.Expect(httpguts.ValidHeaderFieldName(found.header)).To(BeTrue())
			}
		}
		for id := range eventIDs(body) {
			g.Expect(string(body)).To(ContainSubstring(id))
		}
		g.Expect(retryDelay(body, 0)).To(BeNumerically(">=", 0))
		g.Expect(len(parseChallenge(string(body)).metadata)).To(BeNumerically("<=", len(body)))
	})
}

func TestSkimmingKeepsTheEnvelopeAndNotTheBulk(t *testing.T) {
	g := NewWithT(t)
	skimmed := skim(encode(object{"jsonrpc": "2.0", "id": "large", "result": object{"tools": make([]any, smallAnswer)}}))
	g.Expect(skimmed).To(HaveLen(1))
	g.Expect(skimmed[0].isResponse()).To(BeTrue())
	g.Expect(skimmed[0].id()).To(Equal(`"large"`))
	g.Expect(skimmed[0].result()).To(BeEmpty())
}

func TestALongListIsReadAsIfItWereDecodedWhole(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(5, 6))
	for range 60 {
		items := make([]string, pick(random, 0, 1, 2, 40))
		for i := range items {
			items[i] = pick(random, `{"name":"a","tools":[1,{"b":"],"}]}`, ` "é" `, "\n7", "null", "[[]]")
		}
		if len(items) > 2 {
			items[20] = pick(random, "{}", "{}", "{}", "{]", "\"\xff\"", `"\ud800"`, strings.Repeat("[", 300)+strings.Repeat("]", 300))
		}
		text := fmt.Appendf(nil, `{"id":1,"other":{"tools":[1,2]},"result":{"pad":["%s"],"tools":[%s],"nextCursor":"c"}}%s`,
			strings.Repeat("x", smallAnswer), strings.Join(items, ","), pick(random, "", "", "", "!"))
		whole, err := schemas.Decode(text)
		cut := decode(text)[0]
		if err != nil {
			g.Expect(cut.notJSON).To(Equal(err))
			continue
		}
		entries := []any{}
		for i, entry := range cut.entries("tools") {
			g.Expect(entries).To(HaveLen(i))
			entries = append(entries, entry)
		}
		g.Expect(entries).To(Equal(listAt(whole.Value, "result", "tools")))
		g.Expect(cut.result()).To(HaveKeyWithValue("nextCursor", "c"))
		if len(items) > 2 && items[20] == "{}" {
			g.Expect(cut.result()["tools"]).To(HaveLen(1))
		}
	}
}
