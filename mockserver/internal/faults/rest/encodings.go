package rest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func encodingFaults() []Fault {
	typed := func(contentType string) Action { return onJSON(WithHeader("Content-Type", contentType)) }
	startWith := func(members string) Action {
		return editText(func(body string) string { return strings.Replace(body, "{", "{"+members+",", 1) })
	}
	followedBy := func(tail string) Action { return editText(func(body string) string { return body + tail }) }
	return []Fault{
		Must("json-typed-as-text", "json.content-type", "Every JSON body is sent as text/plain.", Always, typed("text/plain; charset=utf-8")),
		Must("json-typed-as-html", "json.content-type", "GET /tools is sent as text/html.", on("tools.list"), typed("text/html")),
		Must("json-untyped", "json.content-type", "GET /status has no Content-Type.", on("server.status"), typed("")),
		Must("json-typed-as-jsonp", "json.content-type", "GET /health is sent as application/jsonp.", on("health.check"), typed("application/jsonp")),
		Must("json-typed-as-text-on-post", "json.content-type", "An activation's answer is sent as text/plain.",
			on("models.activate"), onSuccess(WithHeader("Content-Type", "text/plain"))),
		Must("json-trailing-bytes", "json.body", "HTML follows the JSON of GET /.", on("server.info"), followedBy("<!-- 3 ms -->")),
		Must("json-two-values", "json.body", "GET /modules holds a second JSON value.", on("modules.list"), followedBy("\n{}")),
		Must("json-trailing-comma", "json.body", "GET /tools has a trailing comma.",
			on("tools.list"), editText(func(body string) string { return strings.TrimSuffix(strings.TrimSpace(body), "}") + ",}" })),
		Must("json-single-quotes", "json.body", "GET /health is quoted as Python prints it.",
			on("health.check"), editText(strings.NewReplacer(`"`, "'").Replace)),
		Must("json-unfinished", "json.body", "GET /resources ends in the middle of its JSON.",
			on("resources.list"), editText(func(body string) string { return body[:len(body)/2] })),
		Must("json-empty-body", "json.body", "GET /status is 200 with no body.", on("server.status"), editText(func(string) string { return "" })),
		Must("json-invalid-utf8", "json.body", "GET /models holds a Latin-1 byte.", on("models.list"), startWith("\"vendor\":\"Caf\xe9\"")),
		Must("json-raw-newline", "json.body", "A string in GET / holds a raw line feed.", on("server.info"), startWith("\"about\":\"one\ntwo\"")),
		Must("json-infinity", "json.body", "A resource holds Infinity.", on("resources.read"), startWith(`"visibility":Infinity`)),
		Must("json-bom", "json.body", "GET / starts with a byte order mark.", on("server.info"), editText(func(body string) string { return "\ufeff" + body })),
		Must("json-encoded-twice", "models.list.shape", "GET /models is a JSON string that holds JSON.",
			on("models.list"), editText(func(body string) string { return string(Encode(body)) })),
		Must("gzip-claimed-only", "tools.list.answers", "GET /tools says that it is gzipped, and is not.", on("tools.list"), onSuccess(WithHeader("Content-Encoding", "gzip"))),
		Must("gzip-unannounced", "json.body", "GET /tools is gzipped, and does not say so.",
			on("tools.list"), Around(onSuccess(WithHeader("Content-Encoding", "")), compress(false))),
		Should("json-duplicate-key", "json.no-duplicate-keys", "GET / has `name` twice.", on("server.info"), startWith(`"name":"first"`)),
		Should("json-duplicate-key-nested", "json.no-duplicate-keys", "An inference answer has a key twice in a nested object, once escaped.",
			unstreamed, startWith(`"meta":{"a":1,"\u0061":2}`)),
		Legal("json-type-upper-case", "JSON is sent as `Application/JSON ; Charset=\"UTF-8\"`.", Always, typed(`Application/JSON ; Charset="UTF-8"`)),
		Legal("json-type-suffix", "JSON is sent as `application/vnd.example+json; v=2`.", Always, typed("application/vnd.example+json; v=2")),
		Legal("json-indented", "JSON is indented with tabs and CRLF, and has space around it.",
			Always, onJSON(WithText(func(body string) string {
				return " \r\n" + strings.ReplaceAll(Indent(body, "\t"), "\n", "\r\n") + "\r\n\r\n"
			}))),
		Legal("json-escaped", "Each slash, each letter e and all that is not ASCII is a \\u escape, in keys too.",
			Always, onJSON(WithText(escapeStrings))),
		Legal("json-extra-fields", "Every object answer has more fields: nested, null, huge and non-ASCII.",
			Always, edit(Set("x-extra", json.RawMessage(`{"ü":[null,{"id":1,"name":2}],"big":12345678901234567890123,"tiny":1E-30}`)))),
		Legal("json-null-error", "Every successful object has `error: null`.", Always, set("error", nil)),
		Legal("json-lone-surrogate", "A string in GET / holds the escape of half a surrogate pair.", on("server.info"), startWith(`"about":"\ud83d"`)),
		Legal("gzip", "Every answer is gzipped for a client that accepts it.", acceptsGzip, compress(true)),
		Legal("gzip-upper-case", "Gzip is announced as `GZIP`.", acceptsGzip, Around(onHead(WithHeader("Content-Encoding", "GZIP")), compress(true))),
		Legal("chunked", "Every answer comes in three chunks, with no Content-Length.",
			Always, inPieces(func(p []byte) [][]byte { return slices.Collect(slices.Chunk(p, len(p)/3+1)) })),
		Legal("connection-close", "The connection is closed after every answer.", Always, onHead(WithHeader("Connection", "close"))),
		Legal("status-201", "A successful POST is 201.", Method(http.MethodPost), onSuccess(WithStatus(http.StatusCreated))),
		Legal("status-202", "A successful POST is 202.", Method(http.MethodPost), onSuccess(WithStatus(http.StatusAccepted))),
		Legal("status-203", "A successful GET is 203.", Method(http.MethodGet), onSuccess(WithStatus(http.StatusNonAuthoritativeInfo))),
		Legal("redirect-307", "Each request is first redirected to the same path with a query.",
			func(c *Call) bool { return c.Request.URL.RawQuery == "" }, Reply(WithStatus(http.StatusTemporaryRedirect), WithHeader("Location", "?moved"))),
		Legal("only-get-and-post", "HEAD and OPTIONS get 405.",
			Method(http.MethodHead, http.MethodOptions), Reply(withError(http.StatusMethodNotAllowed, "Use GET or POST."), WithHeader("Allow", "GET, POST"))),
	}
}

func onJSON(rewrite Rewriting) Action {
	return RewriteIf(isJSON, func(a *Answer, c *Call) {
		if json.Valid(a.Body) {
			rewrite(a, c)
		}
	})
}

func escapeStrings(body string) string {
	quoted, escapable := regexp.MustCompile(`"(?:[^"\\]|\\.)*"`), regexp.MustCompile(`\\u....|\\.|[/e]|[^\x00-~]`)
	escape := func(found string) (escaped string) {
		if found[0] == '\\' {
			return found
		}
		for _, unit := range utf16.Encode([]rune(found)) {
			escaped += fmt.Sprintf(`\u%04X`, unit)
		}
		return escaped
	}
	return quoted.ReplaceAllStringFunc(body, func(text string) string { return escapable.ReplaceAllStringFunc(text, escape) })
}
