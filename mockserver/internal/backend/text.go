package backend

// Sampling parameters for a request that gives none.
const (
	DefaultTemperature = 0.7
	DefaultTopP        = 1.0
)

// TextRequest asks for a completion.
type TextRequest struct {
	Seed          uint64
	Model, Prompt string
	// MaxTokens cuts the answer short; 0 lets it run to its end.
	MaxTokens int
	// Temperature and TopP run from 0 to 1. With either at 0, Seed has no effect.
	Temperature, TopP float64
}

// Completion is a text model's answer. Tokens cuts Text into stream deltas.
type Completion struct {
	Text                           string
	PromptTokens, CompletionTokens int
	// FinishReason is "stop", or "length" when MaxTokens cut the answer.
	FinishReason string
}

// Complete writes prose about the prompt's topic.
func Complete(request TextRequest) Completion {
	input := random(0).withText(request.Model).withText(request.Prompt)
	choices := newSampler(input, request.Seed, request.Temperature, request.TopP)
	brief := readPrompt(request.Prompt)

	var buffer [1024]byte
	text := choices.appendSentence(buffer[:0], brief.genre.opening, brief.topic)
	middle := brief.genre.middle
	first := choices.choose(len(middle))
	for i := range brief.sentences {
		if i%4 == 3 {
			text = append(text, "\n\n"...)
		} else {
			text = append(text, ' ')
		}
		text = choices.appendSentence(text, middle[(first+i)%len(middle)], brief.topic)
	}
	text = choices.appendSentence(append(text, ' '), brief.genre.closing, brief.topic)
	return Scripted(request, string(text))
}

// Scripted makes a completion of a given answer, with its limit and usage applied.
func Scripted(request TextRequest, text string) Completion {
	completion := Completion{FinishReason: "stop"}
	_, completion.PromptTokens = firstTokens(request.Prompt, 0)
	completion.Text, completion.CompletionTokens = firstTokens(text, request.MaxTokens)
	if len(completion.Text) < len(text) {
		completion.FinishReason = "length"
	}
	return completion
}

func (s *sampler) appendSentence(text []byte, slots sentence, topic string) []byte {
	for _, options := range slots {
		if options == nil {
			text = append(append(append(text, " “"...), topic...), "”"...)
			continue
		}
		text = append(text, options[s.choose(len(options))]...)
	}
	return text
}
