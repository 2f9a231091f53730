package backend

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
)

func ask(prompt string) TextRequest {
	return TextRequest{Seed: 1, Model: "gpt-4", Prompt: prompt, Temperature: DefaultTemperature, TopP: DefaultTopP}
}

func TestTextIsTheSameOnEveryPlatform(t *testing.T) {
	NewWithT(t).Expect(Complete(ask("Explain quantum computing"))).To(Equal(Completion{
		Text: "My first thought on “quantum computing” is to learn the basics before anything else. " +
			"Take a moment to name your assumptions, and afterwards compare the results. Can I offer more detail?",
		PromptTokens: 3, CompletionTokens: 31, FinishReason: "stop",
	}))
}

func TestTextRefersToThePrompt(t *testing.T) {
	for prompt, want := range map[string]string{
		"What is the capital of France?":         "“capital of France”",
		"Tell me about black holes, please":      "“black holes”",
		"Write a short story about a red dragon": "“red dragon”",
		"Write a short story":                    "“the long way home”",
		"東京の天気":                                  "“東京の天気”",
	} {
		NewWithT(t).Expect(Complete(ask(prompt)).Text).To(ContainSubstring(want))
	}
}

func TestAGreetingIsAnsweredInKind(t *testing.T) {
	NewWithT(t).Expect(Complete(ask("Hello, how are you?")).Text).To(MatchRegexp(`^(Hello|Hi|Good to hear).*\?$`))
}

func TestAskingForLengthGivesParagraphs(t *testing.T) {
	NewWithT(t).Expect(strings.Count(Complete(ask("A long essay on bees")).Text, "\n\n")).To(BeNumerically(">=", 4))
}

func TestSamplingParametersAct(t *testing.T) {
	g := NewWithT(t)
	variety := func(temperature, topP float64) int {
		answers := map[string]bool{}
		for seed := range uint64(300) {
			answers[Complete(TextRequest{Seed: seed, Prompt: "tides", Temperature: temperature, TopP: topP}).Text] = true
		}
		return len(answers)
	}
	g.Expect(variety(0, 1)).To(Equal(1))
	g.Expect(variety(1, 0)).To(Equal(1))
	g.Expect(variety(0.2, 1)).To(BeNumerically("~", 50, 48))
	g.Expect(variety(1, 0.2)).To(BeNumerically("~", 50, 48))
	g.Expect(variety(1, 1)).To(BeNumerically(">", 290))
}

func TestTextVariesWithTheModelAndAllOfThePrompt(t *testing.T) {
	g := NewWithT(t)
	long := strings.Repeat("tides ", 1000)
	other := ask(long + "a")
	other.Model = "claude-3-opus"
	g.Expect(Complete(ask(long + "a")).Text).NotTo(BeElementOf(Complete(ask(long+"b")).Text, Complete(other).Text))
}

func TestTokensJoinAndLimitsHoldForAnyText(t *testing.T) {
	g := NewWithT(t)
	source := rand.New(rand.NewPCG(1, 2))
	pieces := []string{" ", "  ", "\n", "a", "story", "Long", "it's", "-", "é", "語", "🌍", "\u2028", `"`, "\x00", strings.Repeat("ü", 50)}
	for range 2000 {
		var prompt strings.Builder
		for range source.IntN(30) {
			prompt.WriteString(pieces[source.IntN(len(pieces))])
		}
		request := ask(prompt.String())
		whole := Complete(request)
		for text, count := range map[string]int{whole.Text: whole.CompletionTokens, request.Prompt: whole.PromptTokens} {
			tokens := slices.Collect(Tokens(text))
			g.Expect(strings.Join(tokens, "")).To(Equal(text))
			g.Expect(tokens).To(HaveLen(count))
			g.Expect(slices.ContainsFunc(tokens, func(token string) bool { return !utf8.ValidString(token) })).To(BeFalse(), text)
		}

		request.MaxTokens = 1 + source.IntN(2*whole.CompletionTokens)
		cut := Complete(request)
		g.Expect(whole.Text).To(HavePrefix(cut.Text))
		g.Expect(cut.CompletionTokens).To(Equal(min(request.MaxTokens, whole.CompletionTokens)))
		g.Expect(cut.FinishReason).To(Equal(map[bool]string{true: "stop", false: "length"}[cut.Text == whole.Text]))
	}
}

func BenchmarkComplete(b *testing.B) {
	for _, repeats := range []int{1, 1000, 10_000} {
		request := ask(strings.Repeat("Explain how rainbows form. ", repeats))
		b.Run(fmt.Sprintf("%d bytes", len(request.Prompt)), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				request.Seed++
				Complete(request)
			}
		})
	}
}
