package mockserver

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

type requestLog struct {
	mu  sync.Mutex
	out io.Writer
}

// write logs a request. The query is left out, as it may hold a credential.
func (l *requestLog) write(r *http.Request, x *exchange) {
	began, outcome, target := x.began, x.outcome, r.URL.EscapedPath()
	if isContext(&x.request) {
		target = strings.TrimSpace(target + " " + describeCall(x.body.Bytes()))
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
	line = strings.Map(printable, line) + "\n"
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = io.WriteString(l.out, line) // A broken log must not break the answer.
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return unicode.ReplacementChar
}
