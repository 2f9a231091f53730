package rest

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// kindOther is a model that the standard gives no inference parameters for.
const kindOther schemas.Kind = "other"

type kindSet []schemas.Kind

// capabilityKinds holds the obvious spellings, in lower case and without punctuation.
var capabilityKinds = map[schemas.Kind][]string{
	schemas.Text: {
		"textgeneration", "textgen", "generatetext", "texttotext", "text2text", "text2textgeneration", "llm",
		"chat", "chatcompletion", "chatcompletions", "completion", "completions", "textcompletion", "conversational",
	},
	schemas.Image: {"imagegeneration", "imagegen", "generateimage", "texttoimage", "text2image", "txt2img"},
	schemas.Speech: {
		"speechtotext", "speech2text", "audiototext", "stt", "asr", "transcribe", "transcription",
		"audiotranscription", "speechrecognition", "automaticspeechrecognition",
	},
	kindOther: {
		"embedding", "embeddings", "textembedding", "textembeddings", "featureextraction", "rerank", "reranking",
		"moderation", "classification", "textclassification", "imageclassification", "objectdetection", "texttospeech", "tts",
	},
}

// kindsOf reads a model's capabilities. It is empty when they do not tell.
func kindsOf(model any) kindSet {
	member, _ := engine.Field(model, "capabilities")
	capabilities, _ := member.([]any)
	var kinds kindSet
	for _, capability := range capabilities {
		text, _ := capability.(string)
		word := strings.Map(func(r rune) rune {
			if strings.ContainsRune("-_ ./:", r) {
				return -1
			}
			return r
		}, strings.ToLower(text))
		for kind, words := range capabilityKinds {
			// A bare "text" or "image" beside other capabilities may name an input.
			bare := word == string(kind) && kind != schemas.Speech && len(capabilities) == 1
			if (bare || slices.Contains(words, word)) && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}
