package faults

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

func textFaults() []Fault {
	reject := func(what string) action { return refuse(http.StatusBadRequest, what+" is not allowed.") }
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
		must("text-no-response", "", "A text answer has no `response`.", unstreamed, rewriteText(to(absent{}))),
		must("text-no-response-when-named", "", "A text answer has no `response`, on the named route only.",
			allOf(unstreamed, on("inference.named")), rewriteText(to(absent{}))),
		must("text-no-response-when-active", "", "A text answer has no `response`, on the active route only.",
			allOf(unstreamed, on("inference.active")), rewriteText(to(absent{}))),
		must("text-null-response", "", "A text answer's `response` is null.", unstreamed, rewriteText(to(nil))),
		must("text-object-response", "", "A text answer's `response` is an object.",
			unstreamed, rewriteText(func(text any) any { return object{"text": text} })),
		must("text-numeric-model-id", "", "An answer's `modelId` is a number.", unstreamed, set("modelId", 7)),
		must("text-wrong-model-id", "", "An answer's `modelId` names no listed model.", unstreamed, set("modelId", "other-model")),
		should("text-no-model-id", "", "An answer has no `modelId`.", unstreamed, remove("modelId")),
		must("text-refuses-temperature-0", "", "A temperature of 0 gets 400.",
			allOf(prompted, sendsNumber("temperature", is(0))), reject("A temperature of 0")),
		must("text-refuses-temperature-1", "", "A temperature of 1 gets 400.",
			allOf(prompted, sendsNumber("temperature", is(1))), reject("A temperature of 1")),
		must("text-refuses-fractions", "", "A temperature between 0 and 1 gets 400.",
			allOf(prompted, sendsNumber("temperature", func(t float64) bool { return 0 < t && t < 1 })), reject("A fraction")),
		must("text-refuses-top-p", "", "`top_p` gets 400.", allOf(prompted, sends("top_p")), reject("top_p")),
		must("text-refuses-max-tokens", "", "`max_tokens` gets 400.", allOf(prompted, sends("max_tokens")), reject("max_tokens")),
		must("text-refuses-stream-false", "", "`stream: false` gets 400.", allOf(unstreamed, sends("stream")), reject("stream")),
		must("text-streams-when-false", "", "`stream: false` gets a stream.",
			allOf(unstreamed, sends("stream")), sendInstead("stream", true)),
		must("text-fails-on-non-ascii", "", "A prompt that is not ASCII gets 500.", allOf(prompted, nonASCIIPrompt), crash),
		must("text-second-model-fails", "", "Inference on the last text model gets 500; the first works.",
			prompted, onlyIf(func(c *Call) bool { return c.servingModel() == c.lastModel("text-generation") }, crash)),
		must("named-route-missing", "", "POST /model/{modelId}/infer is 404.", on("inference.named"), reply(noSuchRoute)),
		must("active-route-missing", "", "POST /model/infer is 404.", on("inference.active"), reply(noSuchRoute)),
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
