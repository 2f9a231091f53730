package client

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
	"github.com/mcpconform/mcpconform/suite/internal/sse"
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
		for end < len(body) && !watch.watch(body[:end], nil) {
			end = min(len(body), end+1+random.IntN(30))
		}
		g.Expect(watch.responses == 1 || watch.watch(body, nil)).To(BeTrue(), "%q", body)
		messages := decodeAll(eventData(body[:end]))
		g.Expect(messages).To(HaveLen(notices+1), "%q", body)
		g.Expect(messages[notices].IsResponse()).To(BeTrue())
		g.Expect(sse.Values(body, "id")).To(Equal(ids))
		g.Expect(retryDelay(body, 0)).To(Equal(delay))
	}
}

func TestAnEventIDWithoutDataCounts(t *testing.T) {
	NewWithT(t).Expect(sse.Values([]byte("id: a\ndata: 1\n\ndata: 2\n\nid: b\n\n"), "id")).To(Equal([]string{"a", "b"}))
}

func TestAFloodOfMessagesIsBeyondOurLimits(t *testing.T) {
	large := `"` + strings.Repeat("x", 3<<20) + "\"\n"
	for body, want := range map[string]bool{strings.Repeat("{}\n", maxMessages+1): true, large + large + large: true, large + large: false} {
		NewWithT(t).Expect(slices.ContainsFunc(Parse([]byte(body)), Message.BeyondLimits)).To(Equal(want))
	}
}

func TestIDsAreComparedAsJSONValues(t *testing.T) {
	g := NewWithT(t)
	id := func(text string) string { return decode([]byte(`{"id":` + text + `}`))[0].ID() }
	g.Expect([]string{id("1.0"), id("1e0")}).To(HaveEach(id("1")))
	g.Expect([]string{id(`"0"`), id("null"), id("false"), id(`""`), id("1e999999")}).NotTo(ContainElement(id("0")))
	long := `["` + strings.Repeat("x", 300)
	g.Expect(id(long + `a"]`)).NotTo(Equal(id(long + `b"]`)))
}

func FuzzHeaderValue(f *testing.F) {
	for _, seed := range []string{"plain", " padded", "世界", "a\nb", "=?base64?x?="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		g, sent := NewWithT(t), HeaderValue(value)
		g.Expect(httpguts.ValidHeaderFieldValue(sent)).To(BeTrue())
		if sent != value {
			g.Expect(base64.StdEncoding.DecodeString(sent[len(encodedPrefix) : len(sent)-len(encodedSuffix)])).To(BeEquivalentTo(value))
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add([]byte("id: 1\nretry: 5\ndata: {\"id\":1,\"result\":{}}\n\n"))
	f.Add([]byte(`[{"id":1e999,"error":{"code":1e999}},[]]` + "\n" + `{"properties":{"a":{"x-mcp-header":"A"}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		g := NewWithT(t)
		for _, m := range slices.Concat(Parse(body), decodeAll(eventData(body))) {
			g.Expect(m.IsRequest() && m.IsResponse()).To(BeFalse())
			g.Expect(m.Outcome()).NotTo(BeEmpty())
			if answer := (&responder{Conversation: &Conversation{}}).reply(m); m.IsRequest() {
				_, err := schemas.Decode(answer)
				g.Expect(err).To(Or(Succeed(), MatchError(schemas.ErrLimit)))
			}
		}
		for _, id := range sse.Values(body, "id") {
			g.Expect(string(body)).To(ContainSubstring(id))
		}
		g.Expect(retryDelay(body, 0)).To(BeNumerically(">=", 0))
	})
}

func TestSkimmingKeepsTheEnvelopeAndNotTheBulk(t *testing.T) {
	g := NewWithT(t)
	skimmed := skim(Encode(object{"jsonrpc": "2.0", "id": "large", "result": object{"tools": make([]any, smallAnswer)}}))
	g.Expect(skimmed).To(HaveLen(1))
	g.Expect(skimmed[0].IsResponse()).To(BeTrue())
	g.Expect(skimmed[0].ID()).To(Equal(`"large"`))
	g.Expect(skimmed[0].Result()).To(BeEmpty())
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
			g.Expect(cut.NotJSON).To(Equal(err))
			continue
		}
		entries := []any{}
		for i, entry := range cut.Entries("tools") {
			g.Expect(entries).To(HaveLen(i))
			entries = append(entries, entry)
		}
		g.Expect(entries).To(Equal(ListAt(whole.Value, "result", "tools")))
		g.Expect(cut.Result()).To(HaveKeyWithValue("nextCursor", "c"))
		if len(items) > 2 && items[20] == "{}" {
			g.Expect(cut.Result()["tools"]).To(HaveLen(1))
		}
	}
}
