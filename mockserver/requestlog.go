package mockserver

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// describe gives the line of the log for a request. The query is left out, as it may hold a credential.
func (x *exchange) describe(r *http.Request) string {
	began, outcome, target := x.began, x.outcome, r.URL.EscapedPath()
	if isContext(&x.request) {
		message := wire.ParseMessage(x.body.Bytes())
		target = strings.TrimSpace(target + " " + message.Method + " " + message.Subject())
	}
	status := "---"
	if outcome.Status != 0 {
		status = strconv.Itoa(outcome.Status)
	}
	line := fmt.Sprintf("%s %s %.20s %.300s %.1fms", began.Format(time.TimeOnly), status, r.Method, x.redactor.Text(target), outcome.Took.Seconds()*1000)
	if outcome.Faults != nil {
		line += " [fault: " + strings.Join(outcome.Faults, ", ") + "]"
	}
	if outcome.Cause != "" {
		line += " - " + outcome.Cause
	}
	return strings.Map(printable, line)
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return unicode.ReplacementChar
}
