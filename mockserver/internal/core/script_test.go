package core

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

func TestTheIndexFindsTheRuleThatTryingEachWould(t *testing.T) {
	g := NewWithT(t)
	catalog, err := NewCatalog(config.File{}, nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	random := rand.New(rand.NewPCG(3, 4))
	text := func(least, most int) string {
		var word strings.Builder
		for range least + random.IntN(most-least) {
			word.WriteRune([]rune("aAsSſİ")[random.IntN(6)])
		}
		return word.String()
	}
	matched := 0
	for range 100 {
		answers := make([]config.Answer, 40)
		for i := range answers {
			answers[i].Text = new("")
			answers[i].Match = []config.Match{
				{Prompt: text(1, 4)}, {Contains: text(3, 7)}, {Contains: text(2, 5), Model: "claude-3-opus"},
				{Regex: text(3, 6)}, {Regex: "(?i)" + text(4, 7)}, {Regex: "^" + text(1, 5) + ".*" + text(1, 5) + "?$"}, {Regex: text(4, 6) + "|" + text(4, 6)},
			}[random.IntN(7)]
		}
		script, err := catalog.NewScript(answers, nil, nil)
		g.Expect(err).NotTo(HaveOccurred())
		for range 100 {
			model, prompt := catalog.Models[random.IntN(3)], text(0, 12)
			var want *rule
			if i := slices.IndexFunc(script.rules, func(r rule) bool { return r.matches(model, prompt, strings.ToLower(prompt)) }); i >= 0 {
				want = &script.rules[i]
				matched++
			}
			if got := script.match(model, prompt); got != want {
				t.Fatalf("for %q on %s, got %+v, want %+v", prompt, model.ID, got, want)
			}
		}
	}
	g.Expect(matched).To(BeNumerically("~", 5000, 4000))
}
