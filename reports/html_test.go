package reports

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEveryStreamHasATimelineAndTheLongestAreInView(t *testing.T) {
	r := run(make([]Check, 8)...)
	for i := range r.Exchanges {
		r.Exchanges[i].Response.Chunks = make([]Chunk, i+1)
	}
	inView, folded, _ := strings.Cut(rendered(t, r.WriteHTML), `<details class="more">`)
	NewWithT(t).Expect(strings.Count(inView, `class="area"`)).To(Equal(6))
	NewWithT(t).Expect(strings.Count(folded, `class="area"`)).To(Equal(2))
	NewWithT(t).Expect(inView).To(ContainSubstring("8 reads"))
}

func TestLongTextIsClippedInAllButJSON(t *testing.T) {
	r := everyText(strings.Repeat("é", 500_000))
	for name, write := range renderers(r) {
		if name != "json" {
			NewWithT(t).Expect(len(rendered(t, write))).To(BeNumerically("<", 500_000), name)
		}
	}
}

func TestStateLeftChangedIsToldBeforeTheProblems(t *testing.T) {
	r := changed(run(must("a", Failed)), func(r *Report) {
		r.Leftovers, r.Notes = []Leftover{{What: "a module", Undo: "curl"}}, []string{"a note"}
	})
	NewWithT(t).Expect(rendered(t, r.WriteHTML)).To(MatchRegexp(`(?s)<h2>Left changed on the server</h2>.*<h2>Problems</h2>.*<h2>Notes</h2>`))
}
