package rest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

// spellingFaults show only when a request is written in another legal way.
func spellingFaults() []Fault {
	const everyPost = "inference.image.spelling inference.text.spelling requests.spelling tools.call.spelling"
	unsupported := refuse(http.StatusUnsupportedMediaType, "Send application/json.")
	notJSON := refuse(http.StatusBadRequest, "The body is not JSON.")
	isChunked := func(c *Call) bool { return c.Request.ContentLength < 0 }
	hasQuery := func(c *Call) bool { return c.Request.URL.RawQuery != "" }
	return []Fault{
		Must("charset-415", everyPost, "`Content-Type: application/json; charset=utf-8` gets 415.", AllOf(Method(http.MethodPost), headerHas("Content-Type", "json; charset")), unsupported),
		Must("capitals-415", "inference.text.spelling tools.call.spelling", "`Content-Type: Application/JSON` gets 415.", headerHas("Content-Type", "JSON"), unsupported),
		Must("accept-list-406", "requests.spelling", "A read whose `Accept` lists several types gets 406.",
			AllOf(Method(http.MethodGet), headerHas("Accept", ",")), refuse(http.StatusNotAcceptable, "Accept application/json.")),
		Must("query-404", "inference.text.spelling requests.spelling tools.call.spelling", "A path with a query string is 404.", hasQuery, missing),
		Must("first-line-only", everyPost, "JSON that spans lines gets 400.", AllOf(Not(upload), bodyHas(`\n`)), notJSON),
		Must("surrogates-500", "inference.text.spelling", "An emoji that is written as two escapes gets 500.", bodyHas(`(?i)\\ud83d`), serverError),
		Must("chunked-unread", "inference.speech.spelling inference.text.spelling requests.spelling tools.call.spelling", "A chunked body is taken for an empty one, and gets 400.", isChunked, notJSON),
		Must("expect-drop", "inference.speech.spelling inference.text.spelling tools.call.spelling", "The connection is dropped on `Expect: 100-continue`.", HasHeader("Expect"), drop),
		Must("text-refuses-decimal-point", "inference.text.spelling", "A temperature written as 1.0 gets 400.", bodyHas(`"temperature":1\.0`), notJSON),
		Must("stream-406", "inference.stream.spelling", "`Accept: text/event-stream` gets 406.",
			headerHas("Accept", "event-stream"), refuse(http.StatusNotAcceptable, "Accept application/json.")),
		Must("speech-file-first", "inference.speech.spelling", "The upload is lost unless `file` is the first field.",
			AllOf(upload, bodyHas(`(?s); name=".*; name="file"`)), refuse(http.StatusBadRequest, "There is no file.")),
		Must("speech-quoted-boundary", "inference.speech.spelling", "A boundary in quotes gets 500.", AllOf(upload, headerHas("Content-Type", `"`)), serverError),
		Should("gzip-unasked", "requests.uncompressed", "Reads are gzipped, whatever the client accepts.", Method(http.MethodGet), compress(true)),
		Should("head-500", "requests.head-and-options", "HEAD gets 500.", Method(http.MethodHead), serverError),
		Must("options-drop", "errors.answered", "The connection is dropped on OPTIONS.", Method(http.MethodOptions), drop),
		Legal("options-501", "HEAD and OPTIONS get 501 and a web page.",
			Method(http.MethodHead, http.MethodOptions), Reply(WithStatus(http.StatusNotImplemented), WithBody("text/html", "<h1>Unsupported method</h1>"))),
		Legal("length-required", "A chunked body gets 411.", isChunked, refuse(http.StatusLengthRequired, "Send a Content-Length.")),
		Legal("expectation-failed", "`Expect` gets 417.", HasHeader("Expect"), refuse(http.StatusExpectationFailed, "Leave out Expect.")),
		Legal("query-refused", "An unknown query parameter gets 400.", hasQuery, refuse(http.StatusBadRequest, "There is no such parameter.")),
		Legal("speech-needs-audio-type", "A file of type application/octet-stream gets 415.",
			AllOf(upload, bodyHas("application/octet-stream")), refuse(http.StatusUnsupportedMediaType, "Send audio.")),
	}
}

// inputFaults show only with real text, real sizes, or a mistake of an unusual shape.
func inputFaults() []Fault {
	call, long := on("tools.call"), func(c *Call) bool { return prompted(c) && len(c.Body()) > 32<<10 }
	isText := func(name string) Condition { return func(c *Call) bool { return As[string](c.Field(name)) != "" } }
	return []Fault{
		Must("prompt-quote-500", "inference.image.spelling inference.text.real-text", "A prompt with a quote or a line break gets 500.",
			AllOf(prompted, func(c *Call) bool { return strings.ContainsAny(As[string](c.Field("prompt")), "\"\n") }), crash),
		Must("prompt-quote-kills", "inference.text.real-text", "After a prompt with a line break, every connection is dropped.",
			Always, fatal(func(c *Call) bool { return strings.Contains(As[string](c.Field("prompt")), "\n\n") })),
		Must("malformed-json-kills", "errors.answered", "After malformed JSON, every connection is dropped.", Always, fatal(malformedJSON)),
		Must("long-prompt-500", "inference.text.long-prompt", "A prompt of over 32 KiB gets 500.", long, crash),
		Legal("long-prompt-413", "A prompt of over 32 KiB gets 413.", long, refuse(http.StatusRequestEntityTooLarge, "The prompt is too long.")),
		Should("null-body-500", "inference.text.mistyped-input requests.odd-bodies tools.call.mistyped-input", "The body `null` gets 500.", bodyHas(`^null$`), serverError),
		Should("quoted-max-tokens-500", "inference.text.odd-input", "A `max_tokens` in quotes gets 500.", isText("max_tokens"), serverError),
		Should("quoted-false-streams", "inference.text.odd-input", "`\"stream\": \"false\"` gets a stream.",
			isText("stream"), EditRequest(func(body any) any { return Apply(body, Set("stream", true), Remove("temperature")) })),
		Should("null-parameter-500", "inference.text.odd-input", "A null `temperature` gets 500.", bodyHas(`"temperature":null`), serverError),
		Legal("quoted-max-tokens-read", "A `max_tokens` in quotes is read as a number.",
			isText("max_tokens"), EditRequest(At("max_tokens", Only(func(text string) json.Number { return json.Number(text) })))),
		Should("quoted-width-500", "inference.image.odd-input", "A `width` in quotes gets 500.", isText("width"), serverError),
		Should("speech-empty-file-500", "inference.speech.odd-input", "An empty file gets 500.", AllOf(upload, emptyFile), serverError),
		Legal("speech-empty-file-silent", "An empty file gets an empty transcript.", AllOf(upload, emptyFile), Reply(emptyAnswer)),
		Should("model-constructor-found", "requests.odd-ids", "GET /model/constructor is a success, as in a JavaScript object.",
			func(c *Call) bool { return subject(c) == "constructor" }, Reply(WithJSON(http.StatusOK, Object{}))),
		Must("calculator-always-4", "tools.call.other-sums", "The calculator's `result` is always 4.", call, set("result", 4)),
		Must("calculator-left-to-right", "tools.call.other-sums", "The calculator adds before it multiplies.", call, EditRequest(At("expression", Only(func(text string) string {
			return regexp.MustCompile(`^(\d+ \+ \d+) \*`).ReplaceAllString(text, "($1) *")
		})))),
		Legal("calculator-adds-only", "The calculator refuses all but addition with 400.", AllOf(call, bodyHas(`[-*/]`)), refuse(http.StatusBadRequest, "Only sums.")),
		Should("calculator-zero-500", "tools.call.odd-input", "A division by zero gets 500.", AllOf(call, bodyHas(`/ 0"`)), serverError),
	}
}

// deliveryFaults lose, damage or misdirect what a model said.
func deliveryFaults() []Fault {
	inText := func(change func(string) string) Change { return At("response", Only(change)) }
	lossy := inText(func(text string) string {
		return regexp.MustCompile(`[^\x00-\x{7ff}]`).ReplaceAllString(text, "\ufffd\ufffd")
	})
	return []Fault{
		Should("text-runs-on", "inference.text.max-tokens", "A text answer has 3,000 words, whatever `max_tokens` says.",
			unstreamed, edit(inText(func(string) string { return strings.Repeat("and on ", 1500) }))),
		Should("stream-runs-on", "inference.text.max-tokens", "A stream has hundreds of words, whatever `max_tokens` says.",
			streamed, beforeEvents(strings.Repeat(event(`{"response":"and on "}`)+event(`{"response":"it goes "}`), 100))),
		Should("stream-replaces-characters", "inference.text.undamaged", "A stream has U+FFFD for each character of three bytes or more.", streamed, editEvents(lossy)),
		Should("text-latin-1", "inference.text.undamaged", "A text answer's UTF-8 was read as Latin-1.",
			unstreamed, edit(inText(strings.NewReplacer("ü", "Ã¼", "é", "Ã©", "日", "æ\u0097¥").Replace))),
		Legal("text-ends-in-half-a-character", "A text answer ends in U+FFFD, as when `max_tokens` cuts a character.",
			unstreamed, edit(inText(func(text string) string { return text + "\ufffd" }))),
		Legal("stream-cumulative", "Each event has all the text so far.", streamed, func(w http.ResponseWriter, c *Call) {
			soFar := ""
			editEvents(inText(func(text string) string { soFar += text; return soFar }))(w, c)
		}),
		Should("stream-error-line", "inference.stream.no-dropped-lines", "After a few events comes the line `error: {\"code\":500}`.", streamed, cutShort("error: {\"code\":500}\n\n")),
		Should("stream-raw-line-break", "inference.stream.no-dropped-lines", "Text after a line break has no `data:`.", streamed, beforeEvents("data: One\ntwo\n\n")),
		Must("text-shared-prompt", "inference.text.kept-apart", "A text model answers the prompt of the request before.", AllOf(prompted, sends("max_tokens")), func(w http.ResponseWriter, c *Call) {
			if prompt := As[string](c.Field("prompt")); prompt != "" {
				if earlier, found := c.Memory.Swap("prompt", prompt); found {
					SendInstead("prompt", earlier)(w, c)
					return
				}
			}
			c.Forward(w)
		}),
		Must("stream-left-kills", "inference.stream.survives-leaving", "Once a client has left in mid-stream, every connection is dropped.", Always, afterLeaving(Always, drop)),
		Must("stream-left-locks", "inference.stream.survives-leaving", "Once a client has left in mid-stream, that model's streams get 503.",
			streamed, OnlyIf(Not(byLastTextModel), afterLeaving(Always, refuse(http.StatusServiceUnavailable, "The model is busy.")))),
		Legal("stream-left-busy", "After a client has left in mid-stream, the next stream gets 503.",
			streamed, afterLeaving(func(c *Call) bool { return c.Counter("left").Swap(0) > 0 }, refuse(http.StatusServiceUnavailable, "The model is busy."))),
	}
}

// fatal drops the request that it picks, and all later ones.
func fatal(picks Condition) Action {
	return OnlyIf(func(c *Call) bool {
		if picks(c) {
			c.Counter("dead").Add(1)
		}
		return c.Counter("dead").Load() > 0
	}, drop)
}

// afterLeaving slows streams down, so that a client can leave one. Once one has, the requests that it picks get then.
func afterLeaving(picks Condition, then Action) Action {
	left := func(c *Call) bool { return c.Counter("left").Load() > 0 }
	return Either(AllOf(left, picks), then, OnlyIf(streamed, func(w http.ResponseWriter, c *Call) {
		reframe(func(_ int, data string) string {
			if c.Wait(10 * time.Millisecond); c.Request.Context().Err() != nil {
				c.Counter("left").Store(1)
			}
			return event(data)
		})(w, c)
	}))
}

func headerHas(name, text string) Condition {
	return func(c *Call) bool { return strings.Contains(c.Request.Header.Get(name), text) }
}

func bodyHas(pattern string) Condition {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(c *Call) bool { return compiled().Match(c.Body()) }
}

func emptyFile(c *Call) bool {
	content, found := formField(c, "file")
	return found && content == ""
}
