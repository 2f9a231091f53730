package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reports/result"
)

const (
	bodyLimit   = 8 << 10
	headerLimit = 4 << 10
)

func purpose(e *result.Exchange) string {
	parts := []string{e.Probe, e.Step, clip(e.Subject, titleLimit)}
	if e.Invalid {
		parts = append(parts, "wrong on purpose")
	}
	if e.Superseded {
		parts = append(parts, "sent again later")
	}
	return strings.Join(slices.Compact(nonEmpty(parts...)), " · ")
}

// statusLine is empty over stdio.
func statusLine(r *result.Response) string {
	if r.Status == 0 {
		return ""
	}
	return fmt.Sprint(r.Proto, " ", r.Status, " ", http.StatusText(r.Status))
}

func messageHead(first string, header http.Header) string {
	lines := []string{Line(first)}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			lines = append(lines, Line(name+": "+value))
		}
	}
	return clip(strings.TrimSpace(strings.Join(lines, "\n")), headerLimit)
}

func bodyText(body result.Body) string {
	if start := head(body, bodyLimit); !utf8.Valid(start) && bytes.IndexByte(start, 0) >= 0 {
		const binaryLimit = 512
		return printableBlock(clip(body, binaryLimit))
	}
	// Indentation grows with the square of the depth.
	const mostBrackets = 200
	var indented bytes.Buffer
	if len(body) <= bodyLimit/2 && bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) <= mostBrackets &&
		json.Indent(&indented, body, "", "  ") == nil && indented.Len() <= bodyLimit {
		body = indented.Bytes()
	}
	return printableBlock(clip(body, bodyLimit))
}
