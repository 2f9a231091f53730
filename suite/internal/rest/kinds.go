package rest

import (
	"fmt"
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

// subject is a model that is asked for inference.
type subject struct {
	id    string
	kinds kindSet
	// leads holds the kinds for which it gets every probe, not only the plain ones.
	leads kindSet
}

var kindProbes = map[schemas.Kind]*engine.Probe{schemas.Text: probeText, schemas.Image: probeImage, schemas.Speech: probeSpeech}

// chooseModels picks the models to ask, with the active one first.
func (d *driver) chooseModels() []*subject {
	inferring := probes(probeInference, probeText, probeImage, probeSpeech)
	if d.models.unusable {
		return nil
	}
	untold, unreadable := d.learnKinds()
	ordered := slices.Clone(d.models.items)
	if active := slices.IndexFunc(ordered, func(it *item) bool { return it.id == d.model.original }); active > 0 {
		ordered = slices.Insert(slices.Delete(ordered, active, active+1), 0, d.models.items[active])
	}

	var chosen []*subject
	for _, kind := range schemas.Kinds() {
		ids := d.modelsOf(kind, ordered)
		if len(ids) == 0 && unreadable != nil {
			d.Blocked(unreadable.Exchange, kindProbes[kind], probeInference)
		}
		for i, id := range ids {
			at := slices.IndexFunc(chosen, func(s *subject) bool { return s.id == id })
			if at < 0 {
				at, chosen = len(chosen), append(chosen, &subject{id: id})
			}
			chosen[at].kinds = append(chosen[at].kinds, kind)
			if i == 0 {
				chosen[at].leads = append(chosen[at].leads, kind)
			}
		}
	}
	if active := slices.IndexFunc(chosen, func(s *subject) bool { return s.id == d.model.original }); active > 0 {
		chosen[0], chosen[active] = chosen[active], chosen[0]
	}

	if len(untold) > 0 {
		reason := fmt.Sprintf("the capabilities of %s do not tell its kind; name it under models.text, .image, .speech or .other in the --config file", some(untold))
		if len(chosen) == 0 {
			d.Cannot(reason, inferring...)
		} else if slices.ContainsFunc(inferring, d.Wants) {
			d.Note("Not asked for inference: " + reason + ".")
		}
	}
	return chosen
}

// learnKinds adds what the models' details say, and returns the models that neither they nor the user
// explain, and any such model's details that could not be read.
func (d *driver) learnKinds() (untold []string, unreadable *call) {
	for _, it := range d.models.items {
		switch {
		case it.detail == nil, len(it.kinds) > 0:
		case it.detail.OK() && it.detail.Text("id") == it.id:
			if it.kinds = kindsOf(it.detail.Value()); len(it.kinds) == 0 && !d.isConfigured(it.id) {
				untold = append(untold, it.id)
			}
		case !d.isConfigured(it.id):
			unreadable = it.detail
		}
	}
	return untold, unreadable
}

func (d *driver) isConfigured(id string) bool {
	for _, ids := range d.Plan.Models {
		if slices.Contains(ids, id) {
			return true
		}
	}
	return false
}

// modelsOf picks the models of one kind. Whatever the configuration or the cap
// leaves out is noted, and a kind that is left out whole can earn no claim.
func (d *driver) modelsOf(kind schemas.Kind, ordered []*item) (ids []string) {
	named, configured := d.Plan.Models[string(kind)]
	var leftOut []string
	for _, it := range ordered {
		switch {
		case !slices.Contains(it.kinds, kind), slices.Contains(named, it.id):
		case configured, d.isConfigured(it.id):
			leftOut = append(leftOut, it.id)
		default:
			ids = append(ids, it.id)
		}
	}
	note := func(format string, args ...any) {
		if d.Wants(kindProbes[kind]) {
			d.Note(fmt.Sprintf(format, args...))
		}
	}
	if len(leftOut) > 0 {
		note("The configuration leaves out the %s model %s.", kind, some(leftOut))
	}
	if limit := max(1, d.Plan.ModelsPerKind); len(ids) > limit {
		note("Only %d of %d %s models were asked for inference; raise --models-per-kind to cover more.", limit, len(ids), kind)
		ids = ids[:limit]
	}
	for _, id := range named {
		if d.models.find(id) == nil {
			d.Cannot(fmt.Sprintf("the configuration names the %s model %q, which the server does not list", kind, id), kindProbes[kind])
		} else if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 && len(leftOut) > 0 {
		d.Exclude(fmt.Sprintf("the configuration leaves out every %s model", kind), kindProbes[kind])
	}
	return ids
}

// some names the first of several things.
func some(names []string) string {
	if len(names) == 1 {
		return engine.Show(names[0])
	}
	return fmt.Sprintf("%s (and %d more)", engine.Show(names[0]), len(names)-1)
}
