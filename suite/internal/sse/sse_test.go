package sse

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEventsFollowsTheWHATWGRules(t *testing.T) {
	for stream, want := range map[string][]Event{
		"":                                     nil,
		": comment\n\n":                        nil,
		"event: ping\n\n":                      nil,
		"{\"a\":1}\n\n":                        nil,
		"Data: a\n\n":                          nil,
		"data\n\n":                             {{End: 6}},
		"data:  a\n\n":                         {{Data: " a", End: 10}},
		"\uFEFFdata:a\r\r":                     {{Data: "a", End: 11}},
		"data: a\r\ndata: b\r\n\r\n":           {{Data: "a\nb", End: 20}},
		"data: a\u2028b\n\n":                   {{Data: "a\u2028b", End: 13}},
		"data: a\r\n":                          {{Data: "a", End: 9, Unfinished: true}},
		"event: x\n\ndata: a\n\n":              {{Data: "a", End: 19}},
		"id: 1\ndata: a\n\nid: \x00\ndata\n\n": {{ID: "1", Data: "a", End: 15}, {ID: "1", End: 27}},
	} {
		NewWithT(t).Expect(slices.Collect(Events([]byte(stream)))).To(Equal(want), "%q", stream)
	}
}

func TestAnyFramingGivesTheSameEvents(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 500 {
		ending, stream := pick("\n", "\r", "\r\n"), pick("", "\uFEFF")
		var want, got []string
		for range 1 + random.IntN(5) {
			var lines []string
			for range 1 + random.IntN(3) {
				line := pick("", "é", "data: x", ":", "[DONE]", "\u2028")
				lines = append(lines, line)
				stream += pick("", ":"+ending, "retry: 5"+ending) + pick("data:", "data: ") + line + ending
			}
			stream += ending + pick("", ending)
			want = append(want, strings.Join(lines, "\n"))
		}
		for event := range Events([]byte(stream)) {
			g.Expect(event.Unfinished).To(BeFalse(), "%q", stream)
			got = append(got, event.Data)
		}
		g.Expect(got).To(Equal(want), "%q", stream)
	}
}

func TestFinishedEndsAtTheLastBlankLine(t *testing.T) {
	for _, finished := range []string{"", "id: 1\n\n", "data: a\r\r", "id: 1\r\n\r\nid: 2\r\n\r\n"} {
		for _, cut := range []string{"", "id: 3", "id: 3\n", "id: 3\r\n", "id: 3\ndata: {\r"} {
			NewWithT(t).Expect(string(Finished([]byte(finished+cut)))).To(Equal(finished), "%q", finished+cut)
		}
	}
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte("\uFEFFevent: a\r\ndata: b\r\rdata: c\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		end, finished := 0, true
		for event := range Events(stream) {
			if !finished || event.End <= end || event.End > len(stream) || strings.Contains(event.Data, "\r") {
				t.Fatalf("%+v follows offset %d in %q", event, end, stream)
			}
			end, finished = event.End, !event.Unfinished
		}
	})
}
