package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	bodyLimit   = 8 << 10
	headerLimit = 4 << 10
)

type pageExchange struct {
	ID                                         int
	Outcome                                    outcome
	Title, Answer, Endpoint, Purpose, Duration string
	Command, Trouble                           string
	Request, Response                          pageMessage
	// Broke holds the ids of the checks that found fault with it.
	Broke []string
}

type pageMessage struct{ Head, Body string }

// pageExchanges renders one at a time, so that the page is never whole in memory.
func (r *Report) pageExchanges() iter.Seq[pageExchange] {
	broke := map[int][]*Check{}
	for _, c := range r.checks((*Check).Broken) {
		for _, same := range groupBy(c.Findings, func(f Finding) int { return f.Exchange }) {
			broke[same[0].Exchange] = append(broke[same[0].Exchange], c)
		}
	}
	return func(yield func(pageExchange) bool) {
		for i := range r.Exchanges {
			if !yield(r.Exchanges[i].forPage(broke[i+1])) {
				return
			}
		}
	}
}

func (e *Exchange) forPage(broke []*Check) pageExchange {
	shown := pageExchange{
		ID: e.ID, Title: line(e.title()), Answer: e.answer(), Endpoint: line(e.endpoint()), Purpose: line(e.purpose()),
		Duration: duration(e.DurationMS), Command: command(e.Curl), Broke: mapSlice(mapSlice(broke, checkID), line),
		Request: message(e.Request.Method+" "+e.Request.URL, e.Request.Header, e.Request.Body),
	}
	if len(broke) > 0 {
		shown.Outcome = tallyOf(broke).worst()
	}
	if e.Trouble != nil {
		shown.Trouble = line(e.Trouble.Message)
	}
	if e.Response != nil {
		status := ""
		if e.Response.Status != 0 {
			status = fmt.Sprint(e.Response.Proto, " ", e.Response.Status, " ", http.StatusText(e.Response.Status))
		}
		shown.Response = message(status, e.Response.Header, e.Response.Body)
	}
	return shown
}

func (e *Exchange) purpose() string {
	parts := []string{e.Probe, e.Step, clip(e.Subject, titleLimit)}
	if e.Invalid {
		parts = append(parts, "wrong on purpose")
	}
	if e.Superseded {
		parts = append(parts, "sent again later")
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(parts, func(part string) bool { return part == "" })), " · ")
}

func message(first string, header http.Header, body Body) pageMessage {
	lines := []string{line(first)}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			lines = append(lines, line(name+": "+value))
		}
	}
	return pageMessage{clip(strings.TrimSpace(strings.Join(lines, "\n")), headerLimit), bodyText(body)}
}

func bodyText(body Body) string {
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
