package content

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
)

// frame is the text of one message: a body, a line of stdout, or the data of an event, which may lie in several lines.
type frame []span

type span struct{ start, end int }

func (f frame) text(body []byte) []byte {
	if len(f) == 1 {
		return body[f[0].start:f[0].end]
	}
	var text []byte
	for _, s := range f {
		text = append(append(text, body[s.start:s.end]...), '\n')
	}
	return text
}

// framesOf cuts an answer into frames. What lies between them is the stream's own syntax.
func framesOf(x *reports.Exchange) (frames []frame) {
	body, stdio := x.Response.Body, x.Request.Method == "STDIO"
	if !stdio && !strings.HasPrefix(strings.ToLower(x.Response.Header.Get("Content-Type")), "text/event-stream") {
		return []frame{{{0, len(body)}}}
	}
	var event frame
	for start := 0; start < len(body); {
		end := len(body)
		if i := bytes.IndexAny(body[start:], "\r\n"); i >= 0 {
			end = start + i
		}
		line := bytes.TrimPrefix(body[start:end], []byte("\uFEFF"))
		switch field, value, _ := bytes.Cut(line, []byte(":")); {
		case len(line) == 0 && event != nil:
			frames, event = append(frames, event), nil
		case len(line) == 0:
		case !stdio && string(field) == "data":
			event = append(event, span{end - len(value), end})
		case stdio, len(field) > 0 && string(field) != "id" && string(field) != "event" && string(field) != "retry":
			frames = append(frames, frame{{start, end}})
		}
		if start = end + 1; bytes.HasPrefix(body[end:], []byte("\r\n")) {
			start++
		}
	}
	return append(frames, event)
}

// edit replaces a span of a body.
type edit struct {
	span
	with string
}

// edited returns a response with edits made, in the order of the body, and with its chunks ending where they did.
func edited(response *reports.Response, edits []edit) *reports.Response {
	if len(edits) == 0 {
		return nil
	}
	changed := *response
	changed.Body, changed.Chunks = nil, nil
	from, chunks := 0, response.Chunks
	for _, e := range append(edits, edit{span: span{len(response.Body), len(response.Body) + 1}}) {
		for ; len(chunks) > 0 && chunks[0].End < e.end; chunks = chunks[1:] {
			changed.Chunks = append(changed.Chunks, reports.Chunk{AtMS: chunks[0].AtMS, End: len(changed.Body) + min(chunks[0].End, e.start) - from})
		}
		changed.Body = append(append(changed.Body, response.Body[from:e.start]...), e.with...)
		from = e.end
	}
	return &changed
}

// token is a key or a value without members, as it is written.
type token struct {
	raw []byte
	// pointer leads to the value, or to the object that has the key, through the keys as they are rewritten.
	pointer string
	// key is the key's number among the different keys of its object, or 0 for a value.
	key int
}

// level is an open object or array.
type level struct {
	pointer, member string
	// keys is nil in an array.
	keys    map[string]int
	index   int
	inValue bool
}

// These keep time and memory linear in a hostile answer. What is nested deeper is dropped, and pointers stop growing.
const deepest, longestPointer = 10_000, 512

// scan returns the edits that give each token of a frame the text that visit returns for it, if any.
// It reads broken JSON too and leaves it broken, since that is evidence.
func scan(body []byte, f frame, visit func(token) string) (edits []edit) {
	open := []level{{inValue: true}}
	for _, s := range f {
		var text []byte
		from := s.start
		for at := s.start; at < s.end; {
			if len(open) > deepest {
				text, from = append(append(text, body[from:at]...), '0'), s.end
				break
			}
			top, end := &open[len(open)-1], at+1
			pointer := top.pointer
			if top.inValue && len(pointer)+len(top.member) <= longestPointer && !strings.ContainsRune(" \t\r\n,:]}", rune(body[at])) {
				pointer += top.member
			}
			switch body[at] {
			case ' ', '\t', '\r', '\n':
			case '{':
				open = append(open, level{pointer: pointer, keys: map[string]int{}})
			case '[':
				open = append(open, level{pointer: pointer, member: "/0", inValue: true})
			case '}', ']':
				open = open[:max(1, len(open)-1)]
			case ':':
				top.inValue = true
			case ',':
				top.index++
				top.member, top.inValue = "/"+strconv.Itoa(top.index), top.keys == nil
			default:
				end = at + tokenLength(body[at:s.end])
				t := token{raw: body[at:end], pointer: pointer}
				if !top.inValue {
					if top.keys[textOf(t.raw)] == 0 {
						top.keys[textOf(t.raw)] = len(top.keys) + 1
					}
					t.key = top.keys[textOf(t.raw)]
				}
				if with := visit(t); with != "" {
					text, from, t.raw = append(append(text, body[from:at]...), with...), end, []byte(with)
				}
				if t.key > 0 {
					top.member = "/" + strings.ReplaceAll(strings.ReplaceAll(textOf(t.raw), "~", "~0"), "/", "~1")
				}
			}
			at = end
		}
		if text != nil {
			edits = append(edits, edit{span{s.start, from}, string(text)})
		}
	}
	return edits
}

func tokenLength(text []byte) int {
	if text[0] != '"' {
		if end := bytes.IndexAny(text, " \t\r\n{}[]:,\""); end >= 0 {
			return end
		}
		return len(text)
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// textOf is what a string token says. Any other token says nothing.
func textOf(raw []byte) (text string) {
	_ = json.Unmarshal(raw, &text)
	return text
}

var index = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/\d+\b`) })

// anyItem makes a pointer into structuredContent stand for every item of its arrays, since they share a schema.
func anyItem(pointer string) string {
	if !within(pointer, structured) {
		return pointer
	}
	return index().ReplaceAllString(pointer, "/*")
}

// isKept reports whether a token lies in a kept value, or is a key on the way to one.
func (t token) isKept(kept []string) bool {
	if len(kept) == 0 {
		return false
	}
	pointer := anyItem(t.pointer)
	return within(pointer, kept...) ||
		t.key > 0 && slices.ContainsFunc(kept, func(k string) bool { return within(k, pointer+"/"+textOf(t.raw)) })
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) //nolint:errchkjson // It is a string.
	return string(encoded)
}

// within reports whether a pointer is one of some others, or leads into one.
func within(pointer string, others ...string) bool {
	for _, other := range others {
		if rest, found := strings.CutPrefix(pointer, other); found && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}
