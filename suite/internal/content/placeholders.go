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
		resource icons src sizes theme annotations audience priority lastModified progressToken progress total message level logger`
)

// protocolValue matches the pointers of the values in a message that are the protocol's, and not content.
var protocolValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/(jsonrpc|id|method|params/(progressToken|progress|total|level)|(params|result)/_meta/io\.modelcontextprotocol~1.*|` +
		`result/(resultType|isError|ttlMs|cacheScope|requestState|inputRequests/[^/]*/method|contents/\d+/(uri|mimeType)|messages/\d+/role|` +
		`(content/\d+|messages/\d+/content)/(type|(resource/)?mimeType|annotations/(audience/\d+|priority|lastModified)|icons/\d+/theme)))$`)
})

// errorWords matches the pointers of what a server says of a failure. A tool's text is that only beside isError.
var errorWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/error(/|$)|^/result/content/\d+/text$`) })

// envelope is as much of a message as decides what in it is content.
type envelope struct {
	Result struct {
		IsError                                        bool
		Content, Contents, Messages, StructuredContent json.RawMessage
	}
}

func envelopeOf(text []byte) (e envelope) {
	_ = json.Unmarshal(text, &e) // What does not fit stays empty.
	return e
}

func (e *envelope) hasContent() bool {
	return e.Result.Content != nil || e.Result.Contents != nil || e.Result.Messages != nil || e.Result.StructuredContent != nil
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
				scan(x.Response.Body, f, func(t token) string {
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
	asked := slices.Contains([]string{"resources/read", "prompts/get", "tools/call"}, x.Endpoint) ||
		strings.Contains(x.Endpoint, " /resources/{") || strings.Contains(x.Endpoint, " /tools/{")
	// Over stdio, a response can turn up in a later exchange.
	stray := x.Request.Method == "STDIO" && (bytes.Contains(body, []byte(`"content"`)) || bytes.Contains(body, []byte(`"contents"`)))
	if !asked && !stray {
		return nil
	}
	var edits []edit
	for _, f := range framesOf(x) {
		text := bytes.TrimSpace(bytes.TrimPrefix(f.text(body), []byte("\uFEFF")))
		e := envelopeOf(text)
		switch {
		case len(text) == 0, !e.hasContent() && (!asked || x.Response.Status >= http.StatusBadRequest):
		case text[0] != '{' && text[0] != '[' && !json.Valid(text):
			for _, s := range f {
				edits = append(edits, edit{s, placeholder + invalidByte(body[s.start:s.end])})
			}
		case protocol == reports.Control:
			edits = append(edits, scan(body, f, restData(x, text, kept))...)
		default:
			edits = append(edits, scan(body, f, messageData(&e, names, kept))...)
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	return edited(x.Response, edits)
}

// restData treats all of a body as data, unless it is nothing but an error, or the result of the suite's own sum.
func restData(x *reports.Exchange, text []byte, kept []string) func(token) string {
	var members map[string]json.RawMessage
	if json.Unmarshal(text, &members) == nil && len(members) == 1 && members["error"] != nil && x.Request.Method == http.MethodPost {
		kept = []string{""}
	}
	if string(x.Request.Body) == `{"expression":"2 + 2"}` {
		kept = append(slices.Clone(kept), "/result")
	}
	return func(t token) string {
		// This key tells an error from a result.
		if t.key > 0 && t.pointer == "" && textOf(t.raw) == "error" || t.isKept(kept) {
			return ""
		}
		return standIn(t)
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
			t.isKept(kept) || protocolValue().MatchString(t.pointer) || e.saysWhatFailed(t.pointer) {
			return ""
		}
		return standIn(t)
	}
	original := e.Result.StructuredContent
	var value any
	if json.Unmarshal(original, &value) != nil {
		return data
	}
	isTwin := func(text string) bool {
		var said any
		return json.Unmarshal([]byte(text), &said) == nil && reflect.DeepEqual(said, value)
	}
	if e.Result.IsError {
		// A failing tool's words stay, and so does structuredContent that only repeats them.
		var blocks []struct{ Text string }
		_ = json.Unmarshal(e.Result.Content, &blocks) // What does not fit stays empty.
		if slices.ContainsFunc(blocks, func(block struct{ Text string }) bool { return isTwin(block.Text) }) {
			kept = append(slices.Clone(kept), structured)
		}
		return data
	}
	// The text that repeats structuredContent goes on repeating it.
	twin := sync.OnceValue(func() string {
		edits := scan(original, frame{{0, len(original)}}, func(t token) string {
			t.pointer = structured + t.pointer
			return data(t)
		})
		if changed := edited(&reports.Response{Body: reports.Body(original)}, edits); changed != nil {
			return quoted(string(changed.Body))
		}
		return ""
	})
	return func(t token) string {
		if t.key == 0 && errorWords().MatchString(t.pointer) && isTwin(textOf(t.raw)) {
			return twin()
		}
		return data(t)
	}
}

// standIn is a placeholder of a token's own type, and broken where the token is.
func standIn(t token) string {
	raw := string(t.raw)
	switch {
	case slices.Contains([]string{`""`, "null", "false", "NaN", "Infinity", "-Infinity", "undefined", "\uFEFF"}, raw):
		return ""
	case raw == "true":
		return "false"
	case raw[0] != '"' && !json.Valid(t.raw):
		return "x" + invalidByte(t.raw)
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
	switch text = `"` + text + invalidByte(t.raw); {
	case json.Valid(t.raw):
		return text + `"`
	case len(raw) > 1 && raw[len(raw)-1] == '"':
		return text + "\t\"" // It has a bad escape or a control character.
	}
	return text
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
	var edits []edit
	for _, f := range framesOf(x) {
		text := f.text(body)
		if refusal && len(f) == 1 && !json.Valid(text) {
			edits = append(edits, edit{f[0], mask(string(text))})
			continue
		}
		e := envelopeOf(text)
		edits = append(edits, scan(body, f, func(t token) string {
			spoken := refusal || e.saysWhatFailed(t.pointer) || within(t.pointer, "/params/data") || e.Result.IsError && within(t.pointer, structured)
			if t.key > 0 || !spoken || t.isKept(kept) || protocolValue().MatchString(t.pointer) {
				return ""
			}
			if said, masked := textOf(t.raw), mask(textOf(t.raw)); masked != said {
				return quoted(masked)
			}
			return ""
		})...)
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	return edited(x.Response, edits)
}
