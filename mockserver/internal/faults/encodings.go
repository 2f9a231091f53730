package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"
)

func encodingFaults() []Fault {
	typed := func(contentType string) action { return onJSON(withHeader("Content-Type", contentType)) }
	respelt := func(apply func(string) string) action { return onSuccess(withText(apply)) }
	startWith := func(members string) action {
		return respelt(func(body string) string { return strings.Replace(body, "{", "{"+members+",", 1) })
	}
	followedBy := func(tail string) action { return respelt(func(body string) string { return body + tail }) }
	return []Fault{
		must("json-typed-as-text", "json.content-type", "Every JSON body is sent as text/plain.", always, typed("text/plain; charset=utf-8")),
		must("json-typed-as-html", "json.content-type", "GET /tools is sent as text/html.", on("tools.list"), typed("text/html")),
		must("json-untyped", "json.content-type", "GET /status has no Content-Type.", on("server.status"), typed("")),
		must("json-typed-as-jsonp", "json.content-type", "GET /health is sent as application/jsonp.", on("health.check"), typed("application/jsonp")),
		must("json-typed-as-text-on-post", "json.content-type", "An activation's answer is sent as text/plain.",
			on("models.activate"), onSuccess(withHeader("Content-Type", "text/plain"))),
		must("json-trailing-bytes", "json.body", "HTML follows the JSON of GET /.", on("server.info"), followedBy("<!-- 3 ms -->")),
		must("json-two-values", "json.body", "GET /modules holds a second JSON value.", on("modules.list"), followedBy("\n{}")),
		must("json-trailing-comma", "json.body", "GET /tools has a trailing comma.",
			on("tools.list"), respelt(func(body string) string { return strings.TrimSuffix(strings.TrimSpace(body), "}") + ",}" })),
		must("json-single-quotes", "json.body", "GET /health is quoted as Python prints it.",
			on("health.check"), respelt(strings.NewReplacer(`"`, "'").Replace)),
		must("json-unfinished", "json.body", "GET /resources ends in the middle of its JSON.",
			on("resources.list"), respelt(func(body string) string { return body[:len(body)/2] })),
		must("json-empty-body", "json.body", "GET /status is 200 with no body.", on("server.status"), respelt(func(string) string { return "" })),
		must("json-invalid-utf8", "json.body", "GET /models holds a Latin-1 byte.", on("models.list"), startWith("\"vendor\":\"Caf\xe9\"")),
		must("json-raw-newline", "json.body", "A string in GET / holds a raw line feed.", on("server.info"), startWith("\"about\":\"one\ntwo\"")),
		must("json-infinity", "json.body", "A resource holds Infinity.", on("resources.read"), startWith(`"visibility":Infinity`)),
		must("json-bom", "json.body", "GET / starts with a byte order mark.", on("server.info"), respelt(func(body string) string { return "\ufeff" + body })),
		must("json-encoded-twice", "models.list.shape", "GET /models is a JSON string that holds JSON.",
			on("models.list"), respelt(func(body string) string { return string(encode(body)) })),
		must("gzip-claimed-only", "tools.list.answers", "GET /tools says that it is gzipped, and is not.", on("tools.list"), onSuccess(withHeader("Content-Encoding", "gzip"))),
		must("gzip-unannounced", "json.body", "GET /tools is gzipped, and does not say so.",
			on("tools.list"), around(onSuccess(withHeader("Content-Encoding", "")), compress(false))),
		should("json-duplicate-key", "json.no-duplicate-keys", "GET / has `name` twice.", on("server.info"), startWith(`"name":"first"`)),
		should("json-duplicate-key-nested", "json.no-duplicate-keys", "An inference answer has a key twice in a nested object, once escaped.",
			unstreamed, startWith(`"meta":{"a":1,"\u0061":2}`)),
		legal("json-type-upper-case", "JSON is sent as `Application/JSON ; Charset=\"UTF-8\"`.", always, typed(`Application/JSON ; Charset="UTF-8"`)),
		legal("json-type-suffix", "JSON is sent as `application/vnd.example+json; v=2`.", always, typed("application/vnd.example+json; v=2")),
		legal("json-indented", "JSON is indented with tabs and CRLF, and has space around it.",
			always, onJSON(withText(func(body string) string {
				var indented bytes.Buffer
				_ = json.Indent(&indented, []byte(body), "", "\t") // onJSON passes only valid JSON.
				return " \r\n" + strings.ReplaceAll(indented.String(), "\n", "\r\n") + "\r\n\r\n"
			}))),
		legal("json-escaped", "Each slash, each letter e and all that is not ASCII is a \\u escape, in keys too.",
			always, onJSON(withText(escapeStrings))),
		legal("json-extra-fields", "Every object answer has more fields: nested, null, huge and non-ASCII.",
			always, edit(at("x-extra", to(json.RawMessage(`{"ü":[null,{"id":1,"name":2}],"big":12345678901234567890123,"tiny":1E-30}`))))),
		legal("json-null-error", "Every successful object has `error: null`.", always, set("error", nil)),
		legal("json-lone-surrogate", "A string in GET / holds the escape of half a surrogate pair.", on("server.info"), startWith(`"about":"\ud83d"`)),
		legal("gzip", "Every answer is gzipped for a client that accepts it.", acceptsGzip, compress(true)),
		legal("gzip-upper-case", "Gzip is announced as `GZIP`.", acceptsGzip, around(rehead(withHeader("Content-Encoding", "GZIP")), compress(true))),
		legal("chunked", "Every answer comes in three chunks, with no Content-Length.",
			always, inPieces(func(p []byte) [][]byte { return slices.Collect(slices.Chunk(p, len(p)/3+1)) })),
		legal("connection-close", "The connection is closed after every answer.", always, rehead(withHeader("Connection", "close"))),
		legal("status-201", "A successful POST is 201.", method(http.MethodPost), onSuccess(withStatus(http.StatusCreated))),
		legal("status-202", "A successful POST is 202.", method(http.MethodPost), onSuccess(withStatus(http.StatusAccepted))),
		legal("status-203", "A successful GET is 203.", method(http.MethodGet), onSuccess(withStatus(http.StatusNonAuthoritativeInfo))),
		legal("redirect-307", "Each request is first redirected to the same path with a query.",
			func(c *Call) bool { return c.Request.URL.RawQuery == "" }, reply(withStatus(http.StatusTemporaryRedirect), withHeader("Location", "?moved"))),
		legal("only-get-and-post", "HEAD and OPTIONS get 405.",
			func(c *Call) bool { return method(http.MethodHead)(c) || method(http.MethodOptions)(c) },
			reply(withError(http.StatusMethodNotAllowed, "Use GET or POST."), withHeader("Allow", "GET, POST"))),
	}
}

func onJSON(apply rewriting) action {
	return rewrite(func(a *Answer, c *Call) {
		if a.isJSON() && json.Valid(a.Body) {
			apply(a, c)
		}
	})
}

func escapeStrings(body string) string {
	var out strings.Builder
	inString, escapeLeft := false, 0
	for _, r := range body {
		switch {
		case escapeLeft == 1 && r == 'u':
			escapeLeft = 4
		case escapeLeft > 0:
			escapeLeft--
		case r == '\\':
			escapeLeft = 1
		case r == '"':
			inString = !inString
		case inString && (r == '/' || r == 'e' || r > '~'):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04X`, unit)
			}
			continue
		}
		out.WriteRune(r)
	}
	return out.String()
}
