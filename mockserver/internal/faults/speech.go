package faults

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

func speechFaults() []Fault {
	asJSON, asPlain, asSRT := transcribedAs("json"), transcribedAs("text"), transcribedAs("srt")
	reject := func(what string) action { return refuse(http.StatusBadRequest, what+" is not supported.") }
	cues := func(srt string) action { return transcript(func(string) string { return srt }) }
	onlyIn := func(name string, value any) action {
		return edit(func(old any) any {
			answer := asObject(old)
			return object{"modelId": answer["modelId"], name: cmp.Or(value, answer["response"], answer["text"])}
		})
	}
	wrapped := onSuccess(func(a *Answer, c *Call) {
		withJSON(a.Status, object{"modelId": c.servingModel(), "response": string(a.Body)})(a, c)
	})
	const backwards = "1\n00:00:00,900 --> 00:00:00,100\nHello.\n\n"
	return []Fault{
		must("speech-500", "inference.speech.answers", "Every valid upload gets 500.", upload, crash),
		must("speech-500-when-active", "inference.speech.answers", "A valid upload gets 500, on the active route only.", allOf(upload, on("inference.active")), crash),
		must("speech-500-when-named", "inference.speech.answers", "A valid upload gets 500, on the named route only.", allOf(upload, on("inference.named")), crash),
		must("speech-refuses-multipart", "inference.speech.answers", "Every upload gets 415.", upload, refuse(http.StatusUnsupportedMediaType, "Send JSON.")),
		must("speech-refuses-language", "inference.speech.answers", "The `language` field gets 400.", allOf(upload, sendsFormField("language")), reject("language")),
		must("speech-refuses-temperature", "inference.speech.answers", "The `temperature` field gets 400.", allOf(upload, sendsFormField("temperature")), reject("temperature")),
		must("speech-needs-language", "inference.speech.answers", "An upload without the optional `language` gets 400.",
			allOf(upload, not(sendsFormField("language"))), reject("Guessing the language")),
		must("speech-refuses-text", "inference.speech.formats", "The `text` format gets 400.", asPlain, reject("The text format")),
		must("speech-refuses-srt", "inference.speech.formats", "The `srt` format gets 400.", asSRT, reject("The srt format")),
		must("speech-no-transcript", "inference.speech.shape", "The JSON has neither `response` nor `text`.", asJSON, onlyIn("transcript", nil)),
		must("speech-json-as-text", "json.body", "The `json` format gets plain text.", asJSON, onSuccess(withBody("text/plain", "Hello."))),
		must("speech-text-in-other-field", "inference.speech.transcript", "The `text` format gets JSON with no `response`.",
			asPlain, onSuccess(withJSON(http.StatusOK, object{"transcript": "Hello."}))),
		must("speech-ignores-format", "inference.speech.srt", "Every format gets the same JSON, with the plain transcript.",
			transcribedAs("text", "srt"), around(wrapped, cues("Hello there."))),
		must("srt-as-json-string", "inference.speech.transcript", "SRT is sent as a bare JSON string.",
			asSRT, onSuccess(func(a *Answer, c *Call) { withJSON(a.Status, string(a.Body))(a, c) })),
		must("srt-is-prose", "inference.speech.srt", "The `srt` format gets the plain transcript.", asSRT, cues("Hello there.\n")),
		must("srt-is-vtt", "inference.speech.srt", "The `srt` format gets WebVTT.", asSRT, cues("WEBVTT\n\n00:00:00.000 --> 00:00:00.500\nHello.\n\n")),
		must("srt-dots", "inference.speech.srt", "SRT times have a dot before the milliseconds.", asSRT, cues("1\n00:00:00.000 --> 00:00:00.500\nHello.\n\n")),
		must("srt-negative-time", "inference.speech.srt", "An SRT time is negative.", asSRT, cues("1\n00:00:00,-20 --> 00:00:00,500\nHello.\n\n")),
		must("srt-four-digit-millis", "inference.speech.srt", "An SRT time has four digits of milliseconds.", asSRT, cues("1\n00:00:00,000 --> 00:00:00,1000\nHello.\n\n")),
		must("srt-75-seconds", "inference.speech.srt", "An SRT time has 75 in its seconds.", asSRT, cues("1\n00:00:00,000 --> 00:00:75,000\nHello.\n\n")),
		must("srt-no-numbers", "inference.speech.srt", "SRT cues have no number.", asSRT, cues("00:00:00,000 --> 00:00:00,500\nHello.\n\n")),
		must("srt-no-blank-lines", "inference.speech.srt", "SRT cues have no blank line between them.",
			asSRT, cues("1\n00:00:00,000 --> 00:00:00,200\nHello\n2\n00:00:00,200 --> 00:00:00,500\nthere.\n")),
		must("srt-ends-before-start", "inference.speech.srt", "An SRT cue ends before it starts.", asSRT, cues(backwards)),
		must("srt-out-of-order", "inference.speech.srt", "The second SRT cue comes before the first.",
			asSRT, cues("1\n00:00:00,300 --> 00:00:00,500\nthere.\n\n2\n00:00:00,000 --> 00:00:00,200\nHello\n\n")),
		must("srt-wrapped-and-broken", "inference.speech.srt", "SRT in a JSON `response` has a cue that ends before it starts.", asSRT, around(wrapped, cues(backwards))),
		should("speech-500-on-broken-form", "inference.speech.broken-multipart", "A multipart header over a body that is not multipart gets 500.",
			allOf(upload, not(sendsFormField("file")), not(sendsFormField("model"))), onMistake(withStatus(http.StatusInternalServerError))),
		should("speech-500-without-file", "inference.speech.no-file", "A form with no `file` gets 500.",
			allOf(upload, not(sendsFormField("file")), sendsFormField("model")), onMistake(withStatus(http.StatusInternalServerError))),
		should("speech-500-on-bad-parameter", "inference.speech.out-of-range", "A form with a file and a value out of range gets 500.",
			allOf(upload, sendsFormField("file")), onMistake(withStatus(http.StatusInternalServerError))),
		should("speech-no-model-id", "inference.model-id", "The JSON is `{\"text\": …}` alone.", asJSON, edit(to(object{"text": "Hello."}))),
		should("speech-succeeds-without-file", "inference.speech.no-file", "A form with no `file` gets an empty transcript.",
			allOf(upload, not(sendsFormField("file")), sendsFormField("model")), onMistake(emptyAnswer)),
		legal("speech-only-text-field", "The JSON has `text` and no `response`.", asJSON, onlyIn("text", nil)),
		legal("speech-only-response-field", "The JSON has `response` and no `text`.", asJSON, onlyIn("response", nil)),
		legal("speech-object-response", "The JSON's `response` is an object that holds the text.", asJSON, onlyIn("response", object{"text": "Hello."})),
		legal("speech-wrapped", "`text` and `srt` come as the `response` of a JSON body.", transcribedAs("text", "srt"), wrapped),
		legal("speech-silence", "The transcript is empty in every format.", upload, either(asJSON, onlyIn("response", ""), cues(""))),
		legal("speech-needs-model", "A form with no `model` gets 400.", allOf(upload, not(sendsFormField("model"))), reject("Leaving out the model")),
		legal("speech-only-documented-formats", "A format other than `json`, `text` and `srt` gets 400.",
			allOf(upload, not(transcribedAs("json", "text", "srt"))), reject("That format")),
		legal("speech-says-a-number", "The `text` transcript is `42`, which is also JSON.", asPlain, cues("42")),
		legal("srt-windows", "SRT has a byte order mark and CRLF line ends.",
			asSRT, transcript(func(srt string) string { return "\ufeff" + strings.ReplaceAll(srt, "\n", "\r\n") })),
		legal("srt-no-last-newline", "SRT ends right after its last word.", asSRT, transcript(strings.TrimSpace)),
		legal("srt-loose", "SRT cues overlap, span lines, say only a number, and have spare blank lines.",
			asSRT, cues("1\n00:00:00,000 --> 00:00:00,400\n<i>Hello</i>\nthere.\n\n\n2\n00:00:00,300 --> 00:00:00,500\n3\n\n\n")),
		legal("srt-positions", "SRT times are followed by a position.", asSRT, cues("1\n00:00:00,000 --> 00:00:00,500  X1:40 X2:600 Y1:20 Y2:50\nHello.\n\n")),
		legal("srt-typed-as-subrip", "SRT is sent as application/x-subrip.", asSRT, onSuccess(withHeader("Content-Type", "application/x-subrip"))),
	}
}

// transcribedAs picks uploads by their response_format.
func transcribedAs(formats ...string) condition {
	return allOf(upload, func(c *Call) bool {
		format, _ := c.formField("response_format")
		return slices.Contains(formats, cmp.Or(format, "json"))
	})
}

func transcript(apply func(string) string) action { return onSuccess(withText(apply)) }
