package rest

import (
	"bytes"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func brokenStreams() []Fault {
	const failure = `data: {"error":{"code":"upstream_error","message":"The model stopped answering."}}` + "\n\n"
	cutThen := func(then Action) Action { return Around(AfterStream(then), cutShort("")) }
	return []Fault{
		Must("stream-error-midway", "inference.stream.no-error", "After a few events comes an error event, then [DONE].",
			streamed, cutShort(failure+"data: [DONE]\n\n")),
		Must("stream-error-only", "inference.stream.no-error", "The stream is 200 and a single error event.",
			streamed, onlyEvent(failure)),
		Must("stream-error-named", "inference.stream.no-error", "The stream ends with `event: error` and plain text.",
			streamed, cutShort("event: error\ndata: out of memory\n\n")),
		Must("stream-error-string", "inference.stream.no-error", "The stream ends with an event whose `error` is a string.",
			streamed, cutShort(`data: {"error":"out of memory"}`+"\n\n")),
		Must("stream-error-multiline", "inference.stream.no-error", "The stream ends with an error that spans two data lines.",
			streamed, cutShort("data: {\"error\":\ndata: {\"code\":\"oom\",\"message\":\"Out of memory.\"}}\n\n")),
		Must("stream-stall", "inference.stream.ends", "The stream stops midway and stays open.", streamed, cutThen(stall)),
		Must("stream-drop", "inference.stream.ends", "The connection is dropped in mid-stream.", streamed, cutThen(drop)),
		Must("stream-endless-pings", "inference.stream.ends", "The events stop midway, and keep-alive comments go on for ever.", streamed, cutThen(ping)),
		Must("stream-cut-mid-event", "inference.stream.last-event-finished", "The stream closes cleanly in the middle of an event.",
			streamed, cutShort(`data: {"response":" unfini`)),
		Must("stream-no-last-blank-line", "inference.stream.last-event-finished", "The last event lacks its blank line.",
			streamed, cutShort(`data: {"response":"."}`+"\n")),
		Must("stream-json-lines", "inference.stream.events", "Events are lines of JSON, with no `data:` and no blank line.", streamed, eachEvent("$data\n")),
		Must("stream-no-data-prefix", "inference.stream.events", "Events have their blank line but no `data:`.", streamed, eachEvent("$data\n\n")),
		Must("stream-no-blank-lines", "inference.stream.events", "Events have `data:` but no blank line between them.",
			streamed, framed("data: $data\n", "data: $data\n", "")),
		Must("stream-escaped-newlines", "inference.stream.events", "Events end in a backslash and an n, twice, where line feeds belong.",
			streamed, eachEvent(`data: $data\n\n`)),
		Must("stream-empty", "inference.stream.events", "The stream closes with no event.",
			streamed, onlyEvent("")),
		Must("stream-only-done", "inference.stream.events", "The stream holds [DONE] and nothing else.",
			streamed, onlyEvent("data: [DONE]\n\n")),
		Must("stream-done-unfinished", "inference.stream.last-event-finished", "[DONE] lacks its blank line.",
			streamed, endWith("data: [DONE]")),
		Must("stream-second-model-ignores", "inference.stream.content-type", "`stream: true` gets one JSON answer from the last text model only.",
			streamed, OnlyIf(byLastTextModel, SendInstead("stream", false))),
		Must("stream-only-comments", "inference.stream.events", "The stream holds comments and nothing else.", streamed, eachEvent(": working\n\n")),
		Must("stream-invalid-utf8", "inference.stream.utf8", "An event holds a Latin-1 byte.",
			streamed, beforeEvents("data: {\"response\":\"caf\xe9 \"}\n\n")),
		Must("stream-typed-as-text", "inference.stream.content-type", "The stream is sent as text/plain.",
			streamed, retypeStream("text/plain; charset=utf-8")),
		Must("stream-typed-as-ndjson", "inference.stream.content-type", "The stream is sent as application/x-ndjson.",
			streamed, retypeStream("application/x-ndjson")),
		Must("stream-ignored", "inference.stream.content-type", "`stream: true` gets one JSON answer.",
			streamed, SendInstead("stream", false)),
		Must("stream-ignored-when-named", "inference.stream.content-type", "`stream: true` gets one JSON answer, on the named route only.",
			AllOf(streamed, on("inference.named")), SendInstead("stream", false)),
		Must("stream-500-when-active", "inference.stream.answers", "A valid stream gets 500, on the active route only.",
			AllOf(streamed, on("inference.active")), crash),
		Must("stream-not-supported", "inference.stream.answers", "`stream: true` gets 400.",
			streamed, refuse(http.StatusBadRequest, "Streaming is not supported.")),
		Should("stream-doubled-prefix", "inference.stream.single-prefix", "Events start with `data: data:`.", streamed, eachEvent("data: "+plainEvent)),
		Should("stream-refusal-inside", "inference.stream.refuses-early", "A bad request is refused by an event, after a 200.",
			streamed, onMistake(Together(WithStatus(http.StatusOK), WithHeader("Content-Type", "text/event-stream"),
				WithText(func(body string) string { return event(strings.TrimSpace(body)) })))),
		Should("stream-held-by-gzip", "inference.stream.not-held-back", "Compression holds every event of a slow stream until its end.",
			streamed, Either(acceptsGzip, Around(compress(false), slowly), slowly)),
	}
}

func unusualStreams() []Fault {
	crlf, cr := eachEvent("data: $data\r\n\r\n"), eachEvent("data: $data\r\r")
	return []Fault{
		Legal("stream-crlf", "Lines end in CRLF.", streamed, crlf),
		Legal("stream-cr", "Lines end in a bare CR.", streamed, cr),
		Legal("stream-split-crlf", "Lines end in CRLF, and chunks end between the CR and the LF.",
			streamed, Around(inPieces(func(p []byte) [][]byte { return bytes.SplitAfter(p, []byte("\r")) }), crlf)),
		Legal("stream-bom", "The stream starts with a byte order mark.", streamed, beforeEvents("\ufeff")),
		Legal("stream-keep-alives", "A bare `:` comment stands before and after each event.", streamed, eachEvent(":\n\n"+plainEvent+":\n")),
		Legal("stream-all-fields", "Events have `event`, `id` and `retry`.",
			streamed, eachEvent("event: token\nid: $index\nretry: 3000\n"+plainEvent)),
		Legal("stream-multiline-data", "Each JSON payload spans several data lines.",
			streamed, reframe(func(_ int, data string) string { return event(strings.Replace(data, "{", "{\ndata\ndata: ", 1)) })),
		Legal("stream-no-space", "There is no space after `data:`.", streamed, eachEvent("data:$data\n\n")),
		Legal("stream-extra-blank-lines", "Several blank lines follow each event.", streamed, eachEvent(plainEvent+"\n\n\n")),
		Legal("stream-split-characters", "Chunks end inside UTF-8 characters.",
			streamed, Around(inPieces(insideCharacters), beforeEvents(`data: {"response":"🌍 Grüße! "}`+"\n\n"))),
		Legal("stream-line-separator", "An event holds a raw U+2028 and U+0085.",
			streamed, beforeEvents("data: {\"response\":\"One\u2028two\u0085\"}\n\n")),
		Legal("stream-large-event", "One event is larger than 64 KB.", streamed, beforeEvents(event(`{"response":"","padding":"`+strings.Repeat("x", 100_000)+`"}`))),
		Legal("stream-plain-text", "Payloads are plain text, not JSON.",
			streamed, reframe(func(_ int, data string) string {
				if data != done {
					data = As[string](Field(Decode([]byte(data)), "response"))
				}
				return event(strings.ReplaceAll(data, "\n", "\ndata: "))
			})),
		Legal("stream-other-payload", "Payloads are `{choices: [{delta: {content}}]}`.",
			streamed, editEvents(func(payload any) any {
				return Object{"choices": []any{Object{"delta": Object{"content": Field(payload, "response")}}}}
			})),
		Legal("stream-string-payload", "Payloads are bare JSON strings.", streamed, editEvents(member("response"))),
		Legal("stream-null-error", "Each payload has `error: null`.", streamed, editEvents(Set("error", nil))),
		Legal("stream-speaks-of-errors", "The model's own text looks like an error and like `data:`.",
			streamed, beforeEvents(`data: {"response":"event: error {\"error\":1} data: data: "}`+"\n\n")),
		Legal("stream-no-done", "The stream ends with a clean close and no [DONE].", streamed, endWith("")),
		Legal("stream-named-end", "The stream ends with `event: done`, which has no data.", streamed, endWith("event: done\n\n")),
		Legal("stream-open-after-done", "The connection stays open after [DONE], with keep-alive comments.", streamed, AfterStream(ping)),
		Legal("stream-cr-open-after-done", "Lines end in a bare CR, and the connection stays open and silent after [DONE].",
			streamed, Around(AfterStream(stall), cr)),
		Legal("stream-single-event", "The whole answer is one event.",
			streamed, onlyEvent(`data: {"response":"All at once."}`+"\n\n")),
		Legal("stream-type-with-charset", "The type is `Text/Event-Stream;charset=UTF-8`.",
			streamed, retypeStream("Text/Event-Stream;charset=UTF-8")),
		Legal("stream-slow", "Events come a quarter of a second apart.", streamed, slowly),
		Legal("stream-gzip-flushed", "A slow stream is compressed, and flushed after each event.",
			AllOf(streamed, acceptsGzip), Around(compress(true), slowly)),
		Legal("stream-late-burst", "The model takes 2 seconds, and then every event comes together.", streamed, lateBurst),
		Legal("stream-late-burst-gzip", "The same burst, compressed for a client that accepts it.",
			streamed, Either(acceptsGzip, Around(compress(true), lateBurst), lateBurst)),
	}
}

func lateBurst(w http.ResponseWriter, c *Call) {
	answer := c.Record()
	send := answer.Begin(w)
	c.Wait(2 * time.Second)
	send(answer.Body)
}

func retypeStream(contentType string) Action {
	return onHead(func(a *Answer, _ *Call) {
		if a.IsStream() {
			a.Header.Set("Content-Type", contentType)
		}
	})
}

func slowly(w http.ResponseWriter, c *Call) {
	reframe(func(_ int, data string) string {
		c.Wait(250 * time.Millisecond)
		return event(data)
	})(w, c)
}

// ping sends a comment each second until the client leaves.
func ping(w http.ResponseWriter, c *Call) {
	for waited := time.Duration(0); waited < LongestStall && c.Request.Context().Err() == nil; waited += time.Second {
		_, _ = w.Write([]byte(": ping\n\n"))
		_ = http.NewResponseController(w).Flush()
		c.Wait(time.Second)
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
