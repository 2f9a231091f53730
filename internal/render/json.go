package render

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reports/result"
)

// JSON writes the whole report. Bodies are encoded piece by piece, since
// one of them can grow sixfold when it is escaped.
func JSON(w io.Writer, r *result.Report) error {
	outline := *r
	outline.Checks = append([]result.Check{}, r.Checks...)
	outline.Exchanges = []result.Exchange{}
	text, err := EncodeJSON(&outline, "")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // Keeps its first error for Flush.
	split := strings.LastIndex(text, exchangesMember) + len(exchangesMember)
	_, _ = out.WriteString(text[:split])
	separator := "\n"
	for i := range r.Exchanges {
		_, _ = out.WriteString(separator + exchangeIndent)
		if err := writeExchange(out, r.Exchanges[i]); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, _ = out.WriteString("\n  " + text[split:] + "\n")
	return out.Flush()
}

const (
	exchangesMember = `"exchanges": [`
	exchangeIndent  = "    "
	// A quote inside a string is escaped, so these match only the members themselves.
	bodyMember  = `"body": `
	bodyStandIn = bodyMember + `"-"`
	pieceBytes  = 32 << 10
)

func writeExchange(out *bufio.Writer, e result.Exchange) error {
	var bodies []result.Body
	setAside := func(b *result.Body) {
		if len(*b) > 0 {
			bodies, *b = append(bodies, *b), result.Body("-")
		}
	}
	setAside(&e.Request.Body)
	if e.Response != nil {
		e.Response = new(*e.Response)
		setAside(&e.Response.Body)
	}
	rest, err := EncodeJSON(&e, exchangeIndent)
	if err != nil {
		return err
	}
	for _, body := range bodies {
		var before string
		before, rest, _ = strings.Cut(rest, bodyStandIn)
		_, _ = out.WriteString(before + bodyMember)
		writeBody(out, body)
	}
	_, err = out.WriteString(rest)
	return err
}

func writeBody(out *bufio.Writer, body result.Body) {
	if !utf8.Valid(body) {
		_, _ = out.WriteString(`{"base64": "`)
		encoder := base64.NewEncoder(base64.StdEncoding, out)
		_, _ = encoder.Write(body)
		_ = encoder.Close()
		_, _ = out.WriteString(`"}`)
		return
	}
	_ = out.WriteByte('"')
	for len(body) > 0 {
		piece := head(body, pieceBytes)
		quoted, _ := EncodeJSON(string(piece), "") // A string always encodes.
		quoted = quoted[1 : len(quoted)-1]
		if body = body[len(piece):]; len(body) > 0 {
			// A log command could straddle two pieces.
			quoted = escapeTrailingHash(quoted)
		}
		_, _ = out.WriteString(quoted)
	}
	_ = out.WriteByte('"')
}

func escapeTrailingHash(quoted string) string {
	if last := strings.LastIndexByte(quoted, '#'); last >= 0 {
		return quoted[:last] + `\u0023` + quoted[last+1:]
	}
	return quoted
}

// EncodeJSON is indented JSON that is also safe to print: what Printable would escape is written as \uXXXX.
func EncodeJSON(value any, prefix string) (string, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	text := strings.TrimSuffix(buffer.String(), "\n")
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for i, r := range text {
		if r >= 0x7f && hidden(r) {
			fmt.Fprintf(&out, `%s\u%04x`, text[copied:i], r)
			copied = i + utf8.RuneLen(r)
		}
	}
	out.WriteString(text[copied:])
	return defuseLogCommands(out.String(), `\u005b`), nil
}
