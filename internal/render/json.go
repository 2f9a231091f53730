package render

import (
	"bufio"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reports/result"
)

// JSON writes a report or a baseline, indented and safe to print. Bodies are left out at
// first and then written piece by piece, since one can grow sixfold when it is escaped.
func JSON(w io.Writer, value any) error {
	var bodies []result.Body
	standIn := jsontext.Value(`"` + rand.Text() + `"`)
	setAside := jsonv2.MarshalToFunc(func(out *jsontext.Encoder, body result.Body) error {
		bodies = append(bodies, body)
		return out.WriteValue(standIn)
	})
	outline, err := jsonv2.Marshal(value, json.DefaultOptionsV1(), jsonv2.FormatNilSliceAsNull(false),
		jsontext.EscapeForHTML(false), jsontext.WithIndent("  "), jsonv2.WithMarshalers(setAside))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // Keeps its first error for Flush.
	for i, between := range strings.Split(printableJSON(string(outline))+"\n", string(standIn)) {
		if i > 0 {
			writeBody(out, bodies[i-1])
		}
		_, _ = out.WriteString(between)
	}
	return out.Flush()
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
		const pieceBytes = 32 << 10
		piece := head(body, pieceBytes)
		body = body[len(piece):]
		quoted, _ := jsontext.AppendQuote(nil, []byte(piece)) // It fails only for invalid UTF-8.
		text := string(quoted[1 : len(quoted)-1])
		if len(body) > 0 {
			text = strings.ReplaceAll(text, "#", `\u0023`) // A log command could straddle two pieces.
		}
		_, _ = out.WriteString(printableJSON(text))
	}
	_ = out.WriteByte('"')
}

// printableJSON writes as \uXXXX what Printable would escape and the encoder has not.
func printableJSON(text string) string {
	escaped := escapeHidden(text, "\n", func(char string) string { return fmt.Sprintf(`\u%04x`, []rune(char)[0]) })
	return defuseLogCommands(escaped, `\u005b`)
}
