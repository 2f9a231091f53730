package content

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reports"
)

const (
	placeholder = "[content]"
	structured  = "/result/structuredContent"
	// protocolNames are the keys that the Model Context Protocol puts around content.
	protocolNames = `jsonrpc id method params result error _meta resultType ttlMs cacheScope inputRequests requestState
		content contents messages structuredContent isError description role type text data blob mimeType uri name title size
		resource icons src sizes theme annotations audience priority lastModified progressToken progress total message level logger
		mode requestedSchema properties required items url elicitationId maxTokens tools toolChoice requestId
		task tasks taskId status statusMessage createdAt lastUpdatedAt ttl pollInterval pollIntervalMs nextCursor code`
)

// protocolValue matches the pointers of the values in a message that are the protocol's, and not content.
var protocolValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/(jsonrpc|id|method|params/(progressToken|progress|total|level)|(params|result)/_meta/io\.modelcontextprotocol~1.*|` +
		`(result/inputRequests/[^/]*/)?params/(mode|requestId|requestedSchema(/properties/[^/]*)?/type|messages/\d+/(role|content(/\d+)?/(type|mimeType)))|` +
		`result/(resultType|isError|ttlMs|cacheScope|requestState|inputRequests/[^/]*/method|contents/\d+/(uri|mimeType)|messages/\d+/role|` +
		`(content/\d+|messages/\d+/content)/(type|(resource/)?mimeType|annotations/(audience/\d+|priority|lastModified)|icons/\d+/theme)))$`)
})

// taskValue is protocolValue for what only a message about tasks has.
var taskValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/((params|result(/task|/tasks/\d+)?)/(taskId|status|createdAt|lastUpdatedAt|ttl|pollInterval(Ms)?)|result/nextCursor)$`)
})

// errorWords matches the pointers of what a server says of a failure. A tool's text is that only beside isError.
var errorWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/error(/|$)|^/result/content/\d+/text$`) })

// envelope is as much of a message as decides what in it is content.
type envelope struct {
	Result struct {
		IsError                                        bool
		Content, Contents, Messages, StructuredContent json.RawMessage
		TaskID, Task, Tasks, Result, Error             json.RawMessage
	}
	Params struct{ TaskID json.RawMessage }
	// aboutTask is set for a task's state, and nested when that holds a response, whose envelope this then is.
	aboutTask, nested bool
}

func envelopeOf(text []byte) (e envelope) {
	_ = json.Unmarshal(text, &e) // What does not fit stays empty.
	r := e.Result
	e.aboutTask = r.TaskID != nil || r.Task != nil || r.Tasks != nil || e.Params.TaskID != nil
	if e.nested = r.TaskID != nil && (r.Result != nil || r.Error != nil); e.nested {
		_ = json.Unmarshal(r.Result, &e.Result) // As above.
	}
	return e
}

// unnested gives the tokens of the response in a task the pointers that they would have in one of its own, as findings do.
func (e *envelope) unnested(visit func(token) string) func(token) string {
	return func(t token) string {
		if e.nested && (within(t.pointer, "/result/result") || within(t.pointer, "/result/error")) {
			t.pointer = strings.TrimPrefix(t.pointer, "/result")
		}
		return visit(t)
	}
}

// isProtocol reports whether the value at a pointer is no content.
func (e *envelope) isProtocol(pointer string) bool {
	return protocolValue().MatchString(pointer) && !strings.HasSuffix(pointer, "~1model-immediate-response") || e.aboutTask && taskValue().MatchString(pointer)
}

func (e *envelope) hasContent() bool {
	return e.aboutTask || e.Result.Content != nil || e.Result.Contents != nil || e.Result.Messages != nil || e.Result.StructuredContent != nil
}

func (e *envelope) saysWhatFailed(pointer string) bool {
	return errorWords().MatchString(pointer) && (e.Result.IsError || within(pointer, "/error"))
}

// declaredNames are the keys that are no data: the protocol's own, and those that the list of tools shows anyway.
func declaredNames(exchanges []reports.Exchange) map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(protocolNames) {
		names[name] = true
	}
	for i := range exchanges {
		if x := &exchanges[i]; x.Endpoint == "tools/list" && x.Response != nil && bytes.Contains(x.Response.Body, []byte(`"outputSchema"`)) {
			for _, f := range framesOf(x) {
				scan(f.text(x.Response.Body), func(t token) string {
					if strings.Contains(t.pointer, "/outputSchema/") {
						names[textOf(t.raw)] = true
					}
					return ""
				})
			}
		}
	}
	return names
}

// withPlaceholders replaces an answer's content, but for the values at the kept pointers.
func withPlaceholders(x *reports.Exchange, protocol reports.Protocol, names map[string]bool, kept []string) *reports.Response {
	body := x.Response.Body
	asked := slices.Contains([]string{"resources/read", "prompts/get", "tools/call"}, x.Endpoint) || strings.HasPrefix(x.Endpoint, "tasks/") ||
		strings.Contains(x.Endpoint, " /resources/{") || strings.Contains(x.Endpoint, " /tools/{")
	// Over stdio and HTTP+SSE, a response can turn up in a later exchange.
	shared := x.Request.Method == "STDIO" || protocol == reports.Context && isStream(x)
	misplaced := shared && (bytes.Contains(body, []byte(`"content"`)) || bytes.Contains(body, []byte(`"contents"`)) ||
		bytes.Contains(body, []byte(`"taskId"`)))
	if !asked && !misplaced {
		return nil
	}
	return rewriteFrames(x, func(text []byte) []byte {
		message := bytes.TrimPrefix(text, []byte("\uFEFF"))
		e := envelopeOf(message)
		if !e.hasContent() && (!asked || x.Response.Status >= http.StatusBadRequest) {
			return text
		}
		var rewritten, unread []byte
		if protocol == reports.Control {
			rewritten, unread = scan(text, restData(x, message, kept))
		} else {
			rewritten, unread = scan(text, e.unnested(messageData(&e, names, kept)))
		}
		return append(rewritten, brokenPlaceholder(unread)...)
	})
}

// breakage matches what tells how a text stops being JSON, and nothing of what it says.
var breakage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s,:{}\[\]]*(NaN|-?Infinity|undefined|")?`)
})

// brokenPlaceholder stands for the part of a text that is no JSON. It is none either, since that is evidence.
func brokenPlaceholder(unread []byte) string {
	start := breakage().Find(unread)
	if len(start) == len(unread) {
		return string(start)
	}
	return string(start) + placeholder + invalidByte(unread)
}

// restData treats all of a body as data, unless it is nothing but an error, or the result of the suite's own sums.
func restData(x *reports.Exchange, text []byte, kept []string) func(token) string {
	var members map[string]json.RawMessage
	if json.Unmarshal(text, &members) == nil && len(members) == 1 && members["error"] != nil && x.Request.Method == http.MethodPost {
		kept = []string{""}
	}
	if string(x.Request.Body) == `{"expression":"2 + 2"}` || x.Probe == "other-sums" || x.Probe == "calculator-habits" {
		kept = append(slices.Clone(kept), "/result")
	}
	return func(t token) string {
		// This key tells an error from a result.
		if t.key > 0 && t.pointer == "" && textOf(t.raw) == "error" || t.isKept(kept) {
			return ""
		}
		return placeholderFor(t)
	}
}

// messageData treats as data whatever the protocol does not define in a message.
func messageData(e *envelope, names map[string]bool, kept []string) func(token) string {
	data := func(t token) string {
		name := ""
		if t.key > 0 {
			name = textOf(t.raw)
		}
		if t.key > 0 && (names[name] || strings.HasPrefix(name, "io.modelcontextprotocol/")) ||
			t.isKept(kept) || e.isProtocol(t.pointer) || e.saysWhatFailed(t.pointer) {
			return ""
		}
		return placeholderFor(t)
	}
	original := e.Result.StructuredContent
	var value any
	if json.Unmarshal(original, &value) != nil {
		return data
	}
	repeatsStructured := func(text string) bool {
		var said any
		return json.Unmarshal([]byte(text), &said) == nil && reflect.DeepEqual(said, value)
	}
	if e.Result.IsError {
		// A failing tool's words stay, and so does structuredContent that only repeats them.
		var blocks []struct{ Text string }
		_ = json.Unmarshal(e.Result.Content, &blocks) // What does not fit stays empty.
		if slices.ContainsFunc(blocks, func(block struct{ Text string }) bool { return repeatsStructured(block.Text) }) {
			kept = append(slices.Clone(kept), structured)
		}
		return data
	}
	// The text that repeats structuredContent goes on repeating it.
	repetition := sync.OnceValue(func() string {
		rewritten, _ := scan(original, func(t token) string {
			t.pointer = structured + t.pointer
			return data(t)
		})
		if bytes.Equal(rewritten, original) {
			return ""
		}
		return quoted(string(rewritten))
	})
	return func(t token) string {
		if t.key == 0 && errorWords().MatchString(t.pointer) && repeatsStructured(textOf(t.raw)) {
			return repetition()
		}
		return data(t)
	}
}

// placeholderFor gives a placeholder of a token's own type.
func placeholderFor(t token) string {
	switch raw := string(t.raw); {
	case raw == `""`, raw == "null", raw == "false":
		return ""
	case raw == "true":
		return "false"
	case raw[0] != '"' && strings.Contains(raw, "."):
		return "0.5"
	case raw[0] != '"':
		return "0"
	}
	text := placeholder
	switch name := t.pointer[strings.LastIndexByte(t.pointer, '/')+1:]; {
	case t.key > 0:
		text = "key" + strconv.Itoa(t.key)
	case within(t.pointer, structured):
	case name == "uri" || name == "src":
		text = "content:replaced"
	case name == "blob" || name == "data":
		if _, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(textOf(t.raw), "=")); err == nil {
			text = base64.StdEncoding.EncodeToString([]byte(placeholder))
		}
	}
	return `"` + text + invalidByte(t.raw) + `"`
}

func invalidByte(text []byte) string {
	if utf8.Valid(text) {
		return ""
	}
	return "\xff"
}

// withMaskedErrors masks the strings in which a server speaks of a failure, and those that it logs.
func withMaskedErrors(x *reports.Exchange, mask func(string) string, kept []string) *reports.Response {
	body, refusal := x.Response.Body, x.Response.Status >= http.StatusBadRequest
	if !refusal && !bytes.Contains(body, []byte(`rror"`)) && !bytes.Contains(body, []byte(`"level"`)) {
		return nil
	}
	return rewriteFrames(x, func(text []byte) []byte {
		if refusal && !json.Valid(text) {
			return []byte(mask(string(text)))
		}
		e := envelopeOf(text)
		rewritten, unread := scan(text, e.unnested(func(t token) string {
			isMessage := refusal || e.saysWhatFailed(t.pointer) || within(t.pointer, "/params/data") || e.Result.IsError && within(t.pointer, structured)
			if t.key > 0 || !isMessage || t.isKept(kept) || protocolValue().MatchString(t.pointer) {
				return ""
			}
			if said, masked := textOf(t.raw), mask(textOf(t.raw)); masked != said {
				return quoted(masked)
			}
			return ""
		}))
		return append(rewritten, mask(string(unread))...)
	})
}
