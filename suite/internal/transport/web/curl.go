package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// Describe implements transport.Connection.
func (c *Client) Describe(req *engine.Request, x *reports.Exchange) {
	headers, query := c.target.parameters(req)
	x.Request = reports.Request{
		Method: req.Method,
		URL:    c.target.address(req) + joinQuery(query, parameter.shown),
		Header: mergeHeaders(req, headers, parameter.shown),
		Body:   req.Body,
	}
	if req.Form != nil {
		x.Request.Header.Set("Content-Type", "multipart/form-data")
		x.Request.Body = describeForm(req.Form)
	}
	x.Curl = c.curl(req, headers, query)
}

// Describer returns a client for a report's target that is good only for Describe.
// The first request shows which secrets the user gave, and their variables stand for them.
func Describer(report *reports.Report) *Client {
	address, header := report.Target, http.Header{}
	if first := report.Exchange(1); first != nil {
		if _, query, found := strings.Cut(first.Request.URL, "?"); found {
			address += "?" + query
		}
		for name, values := range first.Request.Header {
			if slices.Contains(values, redact.Mask) && httpguts.ValidHeaderFieldName(name) {
				header[name] = []string{redact.Mask}
			}
		}
		// Only the stated line tells a token from another scheme.
		if header["Authorization"] != nil && strings.Contains(first.Curl, "$MCPCONFORM_TOKEN") {
			header.Set("Authorization", "Bearer "+redact.Mask)
		}
	}
	target, err := NewTarget(address, header, &redact.Secrets{})
	if err != nil {
		// Masking a secret can break the address, and that is no reason to refuse the evidence.
		target = &Target{origin: "http://target.invalid"}
	}
	return &Client{target: target}
}

// describeForm stands in for an upload, which may be large and private.
func describeForm(form []engine.FormField) []byte {
	var text []byte
	for _, field := range form {
		text = fmt.Appendf(text, "%s=%s", field.Name, field.Value)
		if field.Content != nil {
			text = fmt.Appendf(text, " (a file of %d bytes)", len(field.Content))
		}
		text = append(text, '\n')
	}
	return text
}

func (c *Client) curl(req *engine.Request, headers, query []parameter) string {
	address := c.target.address(req)
	words := append([]string{"curl", "-i"}, c.tlsFlags...)
	if strings.Contains(address, "[") {
		words = append(words, "--globoff")
	}
	if req.Method == http.MethodHead {
		words = append(words, "--head")
	} else if req.Method != http.MethodGet {
		words = append(words, "-X", req.Method)
	}
	words = append(words, Quote(address)+joinQuery(query, parameter.quoted))
	for _, name := range slices.Sorted(maps.Keys(req.Header)) {
		for _, value := range req.Header[name] {
			words = append(words, "-H", Quote(name+": "+value))
		}
	}
	for _, p := range headers {
		if req.Header[p.name] == nil {
			words = append(words, "-H", p.quoted(p.name+": "))
		}
	}
	if req.Cuts != nil {
		words = append(words, "-H", Quote("Transfer-Encoding: chunked"))
	}
	if req.Enough != nil {
		words = append(words, "--no-buffer")
	}
	if req.Header.Get("Accept-Encoding") == "" {
		words = append(words, "--compressed")
	}
	if quoted := Quote(string(req.Body)); quoted[0] == '$' {
		// Debian's sh does not know $'…'.
		words = slices.Concat([]string{"printf", "%b", inOctal(req.Body), "|"}, words, []string{"--data-binary", "@-"})
	} else if len(req.Body) > 0 {
		words = append(words, "--data-raw", quoted)
	}
	for _, field := range req.Form {
		switch {
		case field.Content == nil:
			words = append(words, "--form-string", Quote(field.Name+"="+field.Value))
		case len(field.Content) == 0:
			words = append(words, "-F", Quote(field.Name+"=@/dev/null;filename="+field.Value+";type="+audioType(field)))
		case field.Path != "":
			words = append(words, "-F", Quote(field.Name+"=@"+strconv.Quote(field.Path)+renamed(field)+";type="+audioType(field)))
		default:
			words = slices.Insert(words, 0, "mcpconform", "sample-audio", "|")
			words = append(words, "-F", Quote(field.Name+"=@-;filename="+field.Value+";type="+audioType(field)))
		}
	}
	return strings.Join(words, " ")
}

// inOctal is the shell word with which printf %b writes exactly these bytes.
func inOctal(data []byte) string {
	var text []byte
	for _, b := range data {
		if b < ' ' || b > '~' || b == '\\' {
			text = fmt.Appendf(text, `\0%03o`, b)
		} else {
			text = append(text, b)
		}
	}
	return Quote(string(text))
}

// Quote makes text one shell word on one line, with no character that a terminal acts on.
func Quote(text string) string {
	if before, unit, times := repetition(text); times > 1 {
		after := text[len(before)+times*len(unit):]
		return fmt.Sprintf(`%s"$(yes %s | head -n %d | tr -d '\n')"%s`, Quote(before), Quote(unit), times, Quote(after))
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	quoted := []byte("$'")
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\x%02x`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}

// repetition finds the padding in the middle of a long text, which a command need not spell out.
func repetition(text string) (before, unit string, times int) {
	const long, sample = 4 << 10, 256
	if len(text) < long {
		return "", "", 0
	}
	start := len(text) / 2
	period := 1 + strings.Index(text[start+1:], text[start:start+sample])
	for period > 0 && start > 0 && text[start-1] == text[start-1+period] {
		start--
	}
	// An option of yes, or half a character, cannot begin it.
	start += max(0, strings.IndexFunc(text[start:], unicode.IsLetter))
	unit = text[start:min(start+period, len(text))]
	for unit != "" && !strings.Contains(unit, "\n") && strings.HasPrefix(text[start+times*period:], unit) {
		times++
	}
	return text[:start], unit, times
}
