package rest

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func textFaults() []Fault {
	reject := func(what string) Action { return failWith(http.StatusBadRequest, what+" is not allowed.") }
	is := func(want float64) func(float64) bool { return func(got float64) bool { return got == want } }
	rewriteText := func(change Change) Action {
		return edit(At("response", Only(func(text string) any { return change(text) })))
	}
	return []Fault{
		Must("text-no-response", "inference.text.shape", "A text answer has no `response`.", unstreamed, rewriteText(To(Absent{}))),
		Must("text-no-response-when-named", "inference.text.shape", "A text answer has no `response`, on the named route only.",
			AllOf(unstreamed, on("inference.named")), rewriteText(To(Absent{}))),
		Must("text-no-response-when-active", "inference.text.shape", "A text answer has no `response`, on the active route only.",
			AllOf(unstreamed, on("inference.active")), rewriteText(To(Absent{}))),
		Must("text-null-response", "inference.text.shape", "A text answer's `response` is null.", unstreamed, rewriteText(To(nil))),
		Must("text-object-response", "inference.text.shape", "A text answer's `response` is an object.", unstreamed, rewriteText(wrap("text"))),
		Must("text-numeric-model-id", "inference.image.shape inference.text.shape", "An answer's `modelId` is a number.", unstreamed, set("modelId", 7)),
		Must("text-wrong-model-id", "inference.active.model inference.named.model", "An answer's `modelId` names no listed model.", unstreamed, set("modelId", "other-model")),
		Should("text-no-model-id", "inference.model-id", "An answer has no `modelId`.", unstreamed, remove("modelId")),
		Must("text-refuses-temperature-0", "inference.text.bounds", "A temperature of 0 gets 400.",
			AllOf(prompted, sendsNumber("temperature", is(0))), reject("A temperature of 0")),
		Must("text-refuses-temperature-1", "inference.text.bounds", "A temperature of 1 gets 400.",
			AllOf(prompted, sendsNumber("temperature", is(1))), reject("A temperature of 1")),
		Must("text-refuses-fractions", "inference.text.parameters", "A temperature between 0 and 1 gets 400.",
			AllOf(prompted, sendsNumber("temperature", func(t float64) bool { return 0 < t && t < 1 })), reject("A fraction")),
		Must("text-refuses-top-p", "inference.text.parameters", "`top_p` gets 400.", AllOf(prompted, sends("top_p")), reject("top_p")),
		Must("text-refuses-top-p-1", "inference.text.bounds", "A `top_p` of 1 gets 400.", AllOf(prompted, sendsNumber("top_p", is(1))), reject("A top_p of 1")),
		Must("text-refuses-max-tokens", "inference.text.answers", "`max_tokens` gets 400.", AllOf(prompted, sends("max_tokens")), reject("max_tokens")),
		Must("text-refuses-stream-false", "inference.text.parameters", "`stream: false` gets 400.", AllOf(unstreamed, sends("stream")), reject("stream")),
		Must("text-streams-when-false", "inference.text.parameters", "`stream: false` gets a stream.",
			AllOf(unstreamed, sends("stream")), SendInstead("stream", true)),
		Must("text-fails-on-non-ascii", "inference.text.unicode", "A prompt that is not ASCII gets 500.", AllOf(prompted, nonASCIIPrompt), crash),
		Must("text-second-model-fails", "inference.text.answers", "Inference on the last text model gets 500; the first works.",
			prompted, OnlyIf(byLastTextModel, crash)),
		Must("text-second-model-refuses-top-p", "inference.text.alike", "`top_p` gets 400 from the last text model only.",
			AllOf(prompted, sends("top_p")), OnlyIf(byLastTextModel, reject("top_p"))),
		Must("named-route-missing", "inference.image.answers inference.speech.answers inference.text.answers", "POST /model/{modelId}/infer is 404.", on("inference.named"), missing),
		Must("active-route-missing", "inference.image.answers inference.speech.answers inference.text.answers", "POST /model/infer is 404.", on("inference.active"), missing),
		Legal("text-empty", "The answer is an empty string.", unstreamed, rewriteText(To(""))),
		Legal("text-looks-like-failure", "The model's own text is an error envelope and a stack trace.",
			unstreamed, rewriteText(To(`{"error":{"code":"x","message":"y"}}`+"\n"+nodeTrace))),
		Legal("text-ignores-max-tokens", "A valid `max_tokens` has no effect.",
			AllOf(prompted, sendsNumber("max_tokens", func(n float64) bool { return n >= 1 })), SendInstead("max_tokens", Absent{})),
		Legal("text-refuses-unknown-fields", "A field that the standard does not document gets 400.",
			AllOf(prompted, undocumentedField), reject("An unknown field")),
		Legal("text-needs-json-type", "Inference without `Content-Type: application/json` gets 415.",
			AllOf(prompted, func(c *Call) bool {
				return !strings.HasPrefix(strings.ToLower(c.Request.Header.Get("Content-Type")), "application/json")
			}),
			refuse(http.StatusUnsupportedMediaType, "Send application/json.")),
	}
}

func byLastTextModel(c *Call) bool { return servingModel(c) == lastModel(c, "text-generation") }

func nonASCIIPrompt(c *Call) bool {
	return strings.ContainsFunc(As[string](c.Field("prompt")), func(r rune) bool { return r >= utf8.RuneSelf })
}

func undocumentedField(c *Call) bool {
	documented := strings.Fields("prompt temperature max_tokens top_p stream height width steps cfg_scale samples")
	for name := range fields(c) {
		if !slices.Contains(documented, name) {
			return true
		}
	}
	return false
}
