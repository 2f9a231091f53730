package rest

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
)

// kindOther is a model that the standard gives no inference parameters for.
const kindOther schemas.Kind = "other"

type kindSet []schemas.Kind

var punctuation = strings.NewReplacer("-", "", "_", "", " ", "", ".", "", "/", "", ":", "")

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

func kindsIn(models *listing) map[string]kindSet {
	kinds, entries := map[string]kindSet{}, models.entries()
	for _, it := range models.items {
		if told := kindsOf(entries[it.index]); told != nil {
			kinds[it.id] = told
		}
	}
	return kinds
}

// kindsOf reads a model's capabilities. It is empty when they do not tell.
func kindsOf(model any) kindSet {
	capabilities := jsonvalue.Array(jsonvalue.Object(model)["capabilities"])
	var kinds kindSet
	for _, capability := range capabilities {
		text, _ := capability.(string)
		word := punctuation.Replace(strings.ToLower(text))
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
