package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

func streamFaults() []Fault { return slices.Concat(brokenStreams(), unusualStreams()) }

func brokenStreams() []Fault {
	const failure = `data: {"error":{"code":"upstream_error","message":"The model stopped answering."}}` + "\n\n"
	finish := func(http.ResponseWriter, *Call) {}
	return []Fault{
		must("stream-error-midway", "inference.stream.no-error", "After a few events comes an error event, then [DONE].",
			streamed, cutShort(failure+"data: [DONE]\n\n", finish)),
		must("stream-error-only", "inference.stream.no-error", "The stream is 200 and a single error event.",
			streamed, onlyEvent(failure)),
		must("stream-error-named", "inference.stream.no-error", "The stream ends with `event: error` and plain text.",
			streamed, cutShort("event: error\ndata: out of memory\n\n", finish)),
		must("stream-error-string", "inference.stream.no-error", "The stream ends with an event whose `error` is a string.",
			streamed, cutShort(`data: {"error":"out of memory"}`+"\n\n", finish)),
		must("stream-error-multiline", "inference.stream.no-error", "The stream ends with an error that spans two data lines.",
			streamed, cutShort("data: {\"error\":\ndata: {\"code\":\"oom\",\"message\":\"Out of memory.\"}}\n\n", finish)),
		must("stream-stall", "inference.stream.ends", "The stream stops midway and stays open.",
			streamed, cutShort("", stall)),
		must("stream-drop", "inference.stream.ends", "The connection is dropped in mid-stream.",
			streamed, cutShort("", drop)),
		must("stream-endless-pings", "inference.stream.ends", "The events stop midway, and keep-alive comments go on for ever.",
			streamed, cutShort("", ping)),
		must("stream-cut-mid-event", "inference.stream.last-event-finished", "The stream closes cleanly in the middle of an event.",
			streamed, cutShort(`data: {"response":" unfini`, finish)),
		must("stream-no-last-blank-line", "inference.stream.last-event-finished", "The last event lacks its blank line.",
			streamed, cutShort(`data: {"response":"."}`+"\n", finish)),
		must("stream-json-lines", "inference.stream.events", "Events are lines of JSON, with no `data:` and no blank line.",
			streamed, reframe(func(e event) string { return e.data + "\n" })),
		must("stream-no-data-prefix", "inference.stream.events", "Events have their blank line but no `data:`.",
			streamed, reframe(func(e event) string { return e.data + "\n\n" })),
		must("stream-no-blank-lines", "inference.stream.events", "Events have `data:` but no blank line between them.",
			streamed, reframe(func(e event) string {
				if e.done() {
					return ""
				}
				return "data: " + e.data + "\n"
			})),
		must("stream-escaped-newlines", "inference.stream.events", "Events end in a backslash and an n, twice, where line feeds belong.",
			streamed, reframe(func(e event) string { return "data: " + e.data + `\n\n` })),
		must("stream-empty", "inference.stream.events", "The stream closes with no event.",
			streamed, onlyEvent("")),
		must("stream-only-done", "inference.stream.events", "The stream holds [DONE] and nothing else.",
			streamed, onlyEvent("data: [DONE]\n\n")),
		must("stream-done-unfinished", "inference.stream.last-event-finished", "[DONE] lacks its blank line.",
			streamed, endWith("data: [DONE]")),
		must("stream-second-model-ignores", "inference.stream.content-type", "`stream: true` gets one JSON answer from the last text model only.",
			streamed, onlyIf(byLastTextModel, sendInstead("stream", false))),
		must("stream-only-comments", "inference.stream.events", "The stream holds comments and nothing else.",
			streamed, reframe(func(event) string { return ": working\n\n" })),
		must("stream-invalid-utf8", "inference.stream.utf8", "An event holds a Latin-1 byte.",
			streamed, beforeEvents("data: {\"response\":\"caf\xe9 \"}\n\n")),
		must("stream-typed-as-text", "inference.stream.content-type", "The stream is sent as text/plain.",
			streamed, retypeStream("text/plain; charset=utf-8")),
		must("stream-typed-as-ndjson", "inference.stream.content-type", "The stream is sent as application/x-ndjson.",
			streamed, retypeStream("application/x-ndjson")),
		must("stream-ignored", "inference.stream.content-type", "`stream: true` gets one JSON answer.",
			streamed, sendInstead("stream", false)),
		must("stream-ignored-when-named", "inference.stream.content-type", "`stream: true` gets one JSON answer, on the named route only.",
			allOf(streamed, on("inference.named")), sendInstead("stream", false)),
		must("stream-500-when-active", "inference.stream.answers", "A valid stream gets 500, on the active route only.",
			allOf(streamed, on("inference.active")), crash),
		must("stream-not-supported", "inference.stream.answers", "`stream: true` gets 400.",
			streamed, refuse(http.StatusBadRequest, "Streaming is not supported.")),
		should("stream-doubled-prefix", "inference.stream.single-prefix", "Events start with `data: data:`.",
			streamed, reframe(func(e event) string { return "data: " + e.String() })),
		should("stream-refusal-inside", "inference.stream.refuses-early", "A bad request is refused by an event, after a 200.",
			streamed, onMistake(together(withStatus(http.StatusOK), withHeader("Content-Type", "text/event-stream"),
				withText(func(body string) string { return event{data: strings.TrimSpace(body)}.String() })))),
		should("stream-held-by-gzip", "inference.stream.not-held-back", "Compression holds every event of a slow stream until its end.",
			streamed, either(acceptsGzip, around(compress(false), slowly), slowly)),
	}
}

func unusualStreams() []Fault {
	lineEnd := func(end string) action {
		return reframe(func(e event) string { return "data: " + e.data + end + end })
	}
	return []Fault{
		legal("stream-crlf", "Lines end in CRLF.", streamed, lineEnd("\r\n")),
		legal("stream-cr", "Lines end in a bare CR.", streamed, lineEnd("\r")),
		legal("stream-split-crlf", "Lines end in CRLF, and chunks end between the CR and the LF.",
			streamed, around(inPieces(func(p []byte) [][]byte { return bytes.SplitAfter(p, []byte("\r")) }), lineEnd("\r\n"))),
		legal("stream-bom", "The stream starts with a byte order mark.", streamed, beforeEvents("\ufeff")),
		legal("stream-keep-alives", "A bare `:` comment stands before and after each event.",
			streamed, reframe(func(e event) string { return ":\n\n" + e.String() + ":\n" })),
		legal("stream-all-fields", "Events have `event`, `id`, `retry` and an unknown field.",
			streamed, reframe(func(e event) string {
				return fmt.Sprintf("event: token\nid: %d\nretry: 3000\nmood: fine\n%s", e.index, e)
			})),
		legal("stream-multiline-data", "Each JSON payload spans several data lines.",
			streamed, reframe(func(e event) string { return strings.Replace(e.String(), "{", "{\ndata\ndata: ", 1) })),
		legal("stream-no-space", "There is no space after `data:`.",
			streamed, reframe(func(e event) string { return "data:" + e.data + "\n\n" })),
		legal("stream-extra-blank-lines", "Several blank lines follow each event.",
			streamed, reframe(func(e event) string { return e.String() + "\n\n\n" })),
		legal("stream-split-characters", "Chunks end inside UTF-8 characters.",
			streamed, around(inPieces(insideCharacters), beforeEvents(`data: {"response":"🌍 Grüße! "}`+"\n\n"))),
		legal("stream-line-separator", "An event holds a raw U+2028 and U+0085.",
			streamed, beforeEvents("data: {\"response\":\"One\u2028two\u0085\"}\n\n")),
		legal("stream-large-event", "One event is larger than 64 KB.",
			streamed, func(w http.ResponseWriter, c *Call) {
				beforeEvents(`data: {"response":"","padding":"`+strings.Repeat("x", 100_000)+"\"}\n\n")(w, c)
			}),
		legal("stream-plain-text", "Payloads are plain text, not JSON.",
			streamed, reframe(func(e event) string {
				if !e.done() {
					e.data = strings.ReplaceAll(asText(asObject(decode([]byte(e.data)))["response"]), "\n", "\ndata: ")
				}
				return e.String()
			})),
		legal("stream-other-payload", "Payloads are `{choices: [{delta: {content}}]}`.",
			streamed, repay(func(payload any) any {
				return object{"choices": []any{object{"delta": object{"content": asObject(payload)["response"]}}}}
			})),
		legal("stream-string-payload", "Payloads are bare JSON strings.",
			streamed, repay(func(payload any) any { return asText(asObject(payload)["response"]) })),
		legal("stream-null-error", "Each payload has `error: null`.", streamed, repay(at("error", to(nil)))),
		legal("stream-speaks-of-errors", "The model's own text looks like an error and like `data:`.",
			streamed, beforeEvents(`data: {"response":"event: error {\"error\":1} data: data: "}`+"\n\n")),
		legal("stream-no-done", "The stream ends with a clean close and no [DONE].", streamed, endWith("")),
		legal("stream-named-end", "The stream ends with `event: done`, which has no data.", streamed, endWith("event: done\n\n")),
		legal("stream-open-after-done", "The connection stays open after [DONE], with keep-alive comments.", streamed, afterStream(ping)),
		legal("stream-cr-open-after-done", "Lines end in a bare CR, and the connection stays open and silent after [DONE].",
			streamed, around(afterStream(stall), lineEnd("\r"))),
		legal("stream-single-event", "The whole answer is one event.",
			streamed, onlyEvent(`data: {"response":"All at once."}`+"\n\n")),
		legal("stream-type-with-charset", "The type is `Text/Event-Stream;charset=UTF-8`.",
			streamed, retypeStream("Text/Event-Stream;charset=UTF-8")),
		legal("stream-slow", "Events come a quarter of a second apart.", streamed, slowly),
		legal("stream-gzip-flushed", "A slow stream is compressed, and flushed after each event.",
			allOf(streamed, acceptsGzip), around(compress(true), slowly)),
		legal("stream-late-burst", "The model takes 2 seconds, and then every event comes together.", streamed, lateBurst),
		legal("stream-late-burst-gzip", "The same burst, compressed for a client that accepts it.",
			streamed, either(acceptsGzip, around(compress(true), lateBurst), lateBurst)),
	}
}

func afterStream(then action) action {
	return func(w http.ResponseWriter, c *Call) {
		if c.Forward(w); isStream(w.Header()) {
			then(w, c)
		}
	}
}

func lateBurst(w http.ResponseWriter, c *Call) {
	answer := c.Record()
	send := begin(w, answer.Status, answer.Header)
	c.wait(2 * time.Second)
	send(answer.Body)
}

func beforeEvents(text string) action {
	return reframe(func(e event) string {
		if e.index == 0 {
			return text + e.String()
		}
		return e.String()
	})
}

func onlyEvent(text string) action {
	return reframe(func(e event) string {
		if e.index == 0 {
			return text
		}
		return ""
	})
}

func endWith(text string) action {
	return reframe(func(e event) string {
		if e.done() {
			return text
		}
		return e.String()
	})
}

func retypeStream(contentType string) action {
	return rehead(func(a *Answer, _ *Call) {
		if isStream(a.Header) {
			a.Header.Set("Content-Type", contentType)
		}
	})
}

func slowly(w http.ResponseWriter, c *Call) {
	reframe(func(e event) string {
		c.wait(250 * time.Millisecond)
		return e.String()
	})(w, c)
}

// ping sends a comment each second until the client leaves.
func ping(w http.ResponseWriter, c *Call) {
	for waited := time.Duration(0); waited < longestStall && c.Request.Context().Err() == nil; waited += time.Second {
		_, _ = w.Write([]byte(": ping\n\n"))
		_ = http.NewResponseController(w).Flush()
		c.wait(time.Second)
	}
}

func insideCharacters(p []byte) (pieces [][]byte) {
	start := 0
	for i, b := range p {
		if !utf8.RuneStart(b) {
			pieces, start = append(pieces, p[start:i]), i
		}
	}
	return append(pieces, p[start:])
}
