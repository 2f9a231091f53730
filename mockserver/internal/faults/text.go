package faults

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

func textFaults() []Fault {
	reject := func(what string) action { return failWith(http.StatusBadRequest, what+" is not allowed.") }
	is := func(want float64) func(float64) bool { return func(got float64) bool { return got == want } }
	rewriteText := func(apply change) action {
		return edit(at("response", func(value any) any {
			if _, isText := value.(string); isText {
				return apply(value)
			}
			return value
		}))
	}
	return []Fault{
		must("text-no-response", "inference.text.shape", "A text answer has no `response`.", unstreamed, rewriteText(to(absent{}))),
		must("text-no-response-when-named", "inference.text.shape", "A text answer has no `response`, on the named route only.",
			allOf(unstreamed, on("inference.named")), rewriteText(to(absent{}))),
		must("text-no-response-when-active", "inference.text.shape", "A text answer has no `response`, on the active route only.",
			allOf(unstreamed, on("inference.active")), rewriteText(to(absent{}))),
		must("text-null-response", "inference.text.shape", "A text answer's `response` is null.", unstreamed, rewriteText(to(nil))),
		must("text-object-response", "inference.text.shape", "A text answer's `response` is an object.",
			unstreamed, rewriteText(func(text any) any { return object{"text": text} })),
		must("text-numeric-model-id", "inference.image.shape inference.text.shape", "An answer's `modelId` is a number.", unstreamed, set("modelId", 7)),
		must("text-wrong-model-id", "inference.active.model inference.named.model", "An answer's `modelId` names no listed model.", unstreamed, set("modelId", "other-model")),
		should("text-no-model-id", "inference.model-id", "An answer has no `modelId`.", unstreamed, remove("modelId")),
		must("text-refuses-temperature-0", "inference.text.bounds", "A temperature of 0 gets 400.",
			allOf(prompted, sendsNumber("temperature", is(0))), reject("A temperature of 0")),
		must("text-refuses-temperature-1", "inference.text.bounds", "A temperature of 1 gets 400.",
			allOf(prompted, sendsNumber("temperature", is(1))), reject("A temperature of 1")),
		must("text-refuses-fractions", "inference.text.parameters", "A temperature between 0 and 1 gets 400.",
			allOf(prompted, sendsNumber("temperature", func(t float64) bool { return 0 < t && t < 1 })), reject("A fraction")),
		must("text-refuses-top-p", "inference.text.parameters", "`top_p` gets 400.", allOf(prompted, sends("top_p")), reject("top_p")),
		must("text-refuses-top-p-1", "inference.text.bounds", "A `top_p` of 1 gets 400.", allOf(prompted, sendsNumber("top_p", is(1))), reject("A top_p of 1")),
		must("text-refuses-max-tokens", "inference.text.answers", "`max_tokens` gets 400.", allOf(prompted, sends("max_tokens")), reject("max_tokens")),
		must("text-refuses-stream-false", "inference.text.parameters", "`stream: false` gets 400.", allOf(unstreamed, sends("stream")), reject("stream")),
		must("text-streams-when-false", "inference.text.parameters", "`stream: false` gets a stream.",
			allOf(unstreamed, sends("stream")), sendInstead("stream", true)),
		must("text-fails-on-non-ascii", "inference.text.unicode", "A prompt that is not ASCII gets 500.", allOf(prompted, nonASCIIPrompt), crash),
		must("text-second-model-fails", "inference.text.answers", "Inference on the last text model gets 500; the first works.",
			prompted, onlyIf(byLastTextModel, crash)),
		must("text-second-model-refuses-top-p", "inference.text.alike", "`top_p` gets 400 from the last text model only.",
			allOf(prompted, sends("top_p")), onlyIf(byLastTextModel, reject("top_p"))),
		must("named-route-missing", "inference.image.answers inference.speech.answers inference.text.answers", "POST /model/{modelId}/infer is 404.", on("inference.named"), reply(noSuchRoute)),
		must("active-route-missing", "inference.image.answers inference.speech.answers inference.text.answers", "POST /model/infer is 404.", on("inference.active"), reply(noSuchRoute)),
		legal("text-empty", "The answer is an empty string.", unstreamed, rewriteText(to(""))),
		legal("text-looks-like-failure", "The model's own text is an error envelope and a stack trace.",
			unstreamed, rewriteText(to(`{"error":{"code":"x","message":"y"}}`+"\n"+nodeTrace))),
		legal("text-ignores-max-tokens", "A valid `max_tokens` has no effect.",
			allOf(prompted, sendsNumber("max_tokens", func(n float64) bool { return n >= 1 })), sendInstead("max_tokens", absent{})),
		legal("text-refuses-unknown-fields", "A field that the standard does not document gets 400.",
			allOf(prompted, undocumentedField), reject("An unknown field")),
		legal("text-needs-json-type", "Inference without `Content-Type: application/json` gets 415.",
			allOf(prompted, func(c *Call) bool {
				return !strings.HasPrefix(c.Request.Header.Get("Content-Type"), "application/json")
			}),
			refuse(http.StatusUnsupportedMediaType, "Send application/json.")),
	}
}

func byLastTextModel(c *Call) bool { return c.servingModel() == c.lastModel("text-generation") }

func nonASCIIPrompt(c *Call) bool {
	return strings.ContainsFunc(asText(c.fields()["prompt"]), func(r rune) bool { return r >= utf8.RuneSelf })
}

func undocumentedField(c *Call) bool {
	documented := strings.Fields("prompt temperature max_tokens top_p stream height width steps cfg_scale samples")
	for name := range c.fields() {
		if !slices.Contains(documented, name) {
			return true
		}
	}
	return false
}
