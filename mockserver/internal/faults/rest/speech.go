package rest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func speechFaults() []Fault {
	asJSON, asPlain, asSRT := transcribedAs("json"), transcribedAs("text"), transcribedAs("srt")
	reject := func(what string) Action { return refuse(http.StatusBadRequest, what+" is not supported.") }
	cues := func(srt string) Action { return editText(func(string) string { return srt }) }
	onlyIn := func(name string, value any) Action {
		return edit(func(answer any) any {
			return Object{"modelId": Field(answer, "modelId"), name: cmp.Or(value, Field(answer, "response"), Field(answer, "text"))}
		})
	}
	wrapped := onSuccess(func(a *Answer, c *Call) {
		WithJSON(a.Status, Object{"modelId": servingModel(c), "response": string(a.Body)})(a, c)
	})
	const backwards = "1\n00:00:00,900 --> 00:00:00,100\nHello.\n\n"
	return []Fault{
		Must("speech-500", "inference.speech.answers", "Every valid upload gets 500.", upload, crash),
		Must("speech-500-when-active", "inference.speech.answers", "A valid upload gets 500, on the active route only.", AllOf(upload, on("inference.active")), crash),
		Must("speech-500-when-named", "inference.speech.answers", "A valid upload gets 500, on the named route only.", AllOf(upload, on("inference.named")), crash),
		Must("speech-refuses-multipart", "inference.speech.answers", "Every upload gets 415.", upload, refuse(http.StatusUnsupportedMediaType, "Send JSON.")),
		Must("speech-refuses-language", "inference.speech.answers", "The `language` field gets 400.", AllOf(upload, sendsFormField("language")), reject("language")),
		Must("speech-refuses-temperature", "inference.speech.answers", "The `temperature` field gets 400.", AllOf(upload, sendsFormField("temperature")), reject("temperature")),
		Must("speech-needs-language", "inference.speech.answers", "An upload without the optional `language` gets 400.",
			AllOf(upload, Not(sendsFormField("language"))), reject("Guessing the language")),
		Must("speech-refuses-text", "inference.speech.formats", "The `text` format gets 400.", asPlain, reject("The text format")),
		Must("speech-refuses-srt", "inference.speech.formats", "The `srt` format gets 400.", asSRT, reject("The srt format")),
		Must("speech-no-transcript", "inference.speech.shape", "The JSON has neither `response` nor `text`.", asJSON, onlyIn("transcript", nil)),
		Must("speech-json-as-text", "json.body", "The `json` format gets plain text.", asJSON, onSuccess(WithBody("text/plain", "Hello."))),
		Must("speech-text-in-other-field", "inference.speech.transcript", "The `text` format gets JSON with no `response`.",
			asPlain, onSuccess(WithJSON(http.StatusOK, Object{"transcript": "Hello."}))),
		Must("speech-ignores-format", "inference.speech.srt", "Every format gets the same JSON, with the plain transcript.",
			transcribedAs("text", "srt"), Around(wrapped, cues("Hello there."))),
		Must("srt-as-json-string", "inference.speech.transcript", "SRT is sent as a bare JSON string.",
			asSRT, onSuccess(func(a *Answer, c *Call) { WithJSON(a.Status, string(a.Body))(a, c) })),
		Must("srt-is-prose", "inference.speech.srt", "The `srt` format gets the plain transcript.", asSRT, cues("Hello there.\n")),
		Must("srt-is-vtt", "inference.speech.srt", "The `srt` format gets WebVTT.", asSRT, cues("WEBVTT\n\n00:00:00.000 --> 00:00:00.500\nHello.\n\n")),
		Must("srt-dots", "inference.speech.srt", "SRT times have a dot before the milliseconds.", asSRT, cues("1\n00:00:00.000 --> 00:00:00.500\nHello.\n\n")),
		Must("srt-negative-time", "inference.speech.srt", "An SRT time is negative.", asSRT, cues("1\n00:00:00,-20 --> 00:00:00,500\nHello.\n\n")),
		Must("srt-four-digit-millis", "inference.speech.srt", "An SRT time has four digits of milliseconds.", asSRT, cues("1\n00:00:00,000 --> 00:00:00,1000\nHello.\n\n")),
		Must("srt-75-seconds", "inference.speech.srt", "An SRT time has 75 in its seconds.", asSRT, cues("1\n00:00:00,000 --> 00:00:75,000\nHello.\n\n")),
		Must("srt-no-numbers", "inference.speech.srt", "SRT cues have no number.", asSRT, cues("00:00:00,000 --> 00:00:00,500\nHello.\n\n")),
		Must("srt-no-blank-lines", "inference.speech.srt", "SRT cues have no blank line between them.",
			asSRT, cues("1\n00:00:00,000 --> 00:00:00,200\nHello\n2\n00:00:00,200 --> 00:00:00,500\nthere.\n")),
		Must("srt-ends-before-start", "inference.speech.srt", "An SRT cue ends before it starts.", asSRT, cues(backwards)),
		Must("srt-out-of-order", "inference.speech.srt", "The second SRT cue comes before the first.",
			asSRT, cues("1\n00:00:00,300 --> 00:00:00,500\nthere.\n\n2\n00:00:00,000 --> 00:00:00,200\nHello\n\n")),
		Must("srt-wrapped-and-broken", "inference.speech.srt", "SRT in a JSON `response` has a cue that ends before it starts.", asSRT, Around(wrapped, cues(backwards))),
		Should("speech-500-on-broken-form", "inference.speech.broken-multipart", "A multipart header over a body that is not multipart gets 500.",
			AllOf(upload, Not(sendsFormField("file")), Not(sendsFormField("model"))), mistake500),
		Should("speech-500-without-file", "inference.speech.no-file", "A form with no `file` gets 500.",
			AllOf(upload, Not(sendsFormField("file")), sendsFormField("model")), mistake500),
		Should("speech-500-on-bad-parameter", "inference.speech.odd-input inference.speech.out-of-range", "A form with a file and a value out of range gets 500.",
			AllOf(upload, sendsFormField("file")), mistake500),
		Should("speech-no-model-id", "inference.model-id", "The JSON is `{\"text\": …}` alone.", asJSON, edit(To(Object{"text": "Hello."}))),
		Should("speech-succeeds-without-file", "inference.speech.no-file", "A form with no `file` gets an empty transcript.",
			AllOf(upload, Not(sendsFormField("file")), sendsFormField("model")), onMistake(emptyAnswer)),
		Legal("speech-only-text-field", "The JSON has `text` and no `response`.", asJSON, onlyIn("text", nil)),
		Legal("speech-only-response-field", "The JSON has `response` and no `text`.", asJSON, onlyIn("response", nil)),
		Legal("speech-object-response", "The JSON's `response` is an object that holds the text.", asJSON, onlyIn("response", Object{"text": "Hello."})),
		Legal("speech-wrapped", "`text` and `srt` come as the `response` of a JSON body.", transcribedAs("text", "srt"), wrapped),
		Legal("speech-silence", "The transcript is empty in every format.", upload, Either(asJSON, onlyIn("response", ""), cues(""))),
		Legal("speech-needs-model", "A form with no `model` gets 400.", AllOf(upload, Not(sendsFormField("model"))), reject("Leaving out the model")),
		Legal("speech-only-documented-formats", "A format other than `json`, `text` and `srt` gets 400.",
			AllOf(upload, Not(transcribedAs("json", "text", "srt"))), reject("That format")),
		Legal("speech-says-a-number", "The `text` transcript is `42`, which is also JSON.", asPlain, cues("42")),
		Legal("srt-windows", "SRT has a byte order mark and CRLF line ends.",
			asSRT, editText(func(srt string) string { return "\ufeff" + strings.ReplaceAll(srt, "\n", "\r\n") })),
		Legal("srt-no-last-newline", "SRT ends right after its last word.", asSRT, editText(strings.TrimSpace)),
		Legal("srt-loose", "SRT cues overlap, span lines, say only a number, and have spare blank lines.",
			asSRT, cues("1\n00:00:00,000 --> 00:00:00,400\n<i>Hello</i>\nthere.\n\n\n2\n00:00:00,300 --> 00:00:00,500\n3\n\n\n")),
		Legal("srt-positions", "SRT times are followed by a position.", asSRT, cues("1\n00:00:00,000 --> 00:00:00,500  X1:40 X2:600 Y1:20 Y2:50\nHello.\n\n")),
		Legal("srt-typed-as-subrip", "SRT is sent as application/x-subrip.", asSRT, onSuccess(WithHeader("Content-Type", "application/x-subrip"))),
	}
}

// transcribedAs picks uploads by their response_format.
func transcribedAs(formats ...string) Condition {
	return AllOf(upload, func(c *Call) bool {
		format, _ := formField(c, "response_format")
		return slices.Contains(formats, cmp.Or(format, "json"))
	})
}
