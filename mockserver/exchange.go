package mockserver

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// exchange is one request and the writer of its answer. It notes what is sent, for the metrics, the journal and the log.
type exchange struct {
	w http.ResponseWriter
	// request is a copy, whose path and body may be replaced.
	request  http.Request
	body     wire.Body
	redactor journal.Redactor

	began   time.Time
	outcome journal.Outcome
	// session and seq are set for a request that a session's journal records.
	session *session
	seq     int64
	// unread is set while the client may still be sending the body.
	unread bool
	// routine marks a request that is logged only if it fails.
	routine bool
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func newExchange(w http.ResponseWriter, r *http.Request, redactor journal.Redactor) *exchange {
	x := exchanges.Get().(*exchange)
	x.w, x.request, x.redactor, x.began, x.unread = w, *r, redactor, time.Now(), r.ContentLength != 0
	return x
}

func (x *exchange) release(bodies *atomic.Int64) {
	x.body.Release(bodies)
	*x = exchange{body: x.body}
	exchanges.Put(x)
}

func (x *exchange) Header() http.Header         { return x.w.Header() }
func (x *exchange) Unwrap() http.ResponseWriter { return x.w }

// WriteHeader settles the records before the client can see the answer, so that it never finds them behind.
func (x *exchange) WriteHeader(status int) {
	if x.outcome.Status == 0 && status >= http.StatusOK {
		x.outcome.Status, x.outcome.Took = status, time.Since(x.began)
		if x.session != nil {
			x.session.rest.Metrics.Count(status, x.outcome.Took)
			x.session.journal.Update(x.seq, x.outcome, x.request.PostForm)
		}
		if x.refusedEarly() {
			x.Header().Set("Connection", "close")
		}
	}
	x.w.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (int, error) {
	if x.outcome.Status == 0 {
		x.WriteHeader(http.StatusOK)
	}
	if x.outcome.Status >= http.StatusBadRequest && x.outcome.Sent == 0 {
		x.outcome.Cause = x.cause(p)
	}
	n, err := x.w.Write(p)
	x.outcome.Sent += int64(n)
	return n, err
}

// cause reads the message of a REST or JSON-RPC error, for the journal and the log.
func (x *exchange) cause(body []byte) string {
	const longest = 500
	var answer struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &answer) // Any other body has no message to give.
	message := x.redactor.Cause(answer.Error.Message, x.request.URL.Path, x.body.Bytes())
	if len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "…"
	}
	return message
}

func (x *exchange) noteFault(name string) { x.outcome.Faults = append(x.outcome.Faults, name) }

func (x *exchange) refusedEarly() bool {
	return x.unread && x.outcome.Status >= http.StatusBadRequest && x.request.ProtoMajor == 1
}

// finish completes the journal's record.
func (x *exchange) finish() {
	x.outcome.Took, x.outcome.Done = time.Since(x.began), true
	if x.outcome.Status == 0 && x.request.Context().Err() != nil {
		x.outcome.Status = statusClientLeft
	}
	if x.session != nil {
		x.session.journal.Update(x.seq, x.outcome, nil)
	}
}

// linger sends a refusal, then reads on for a moment. A client that is
// still sending would otherwise see a broken pipe and not the cause.
func (x *exchange) linger(body io.Reader) {
	control := http.NewResponseController(x.w)
	if control.SetReadDeadline(time.Now().Add(2*time.Second)) == nil && control.Flush() == nil {
		_, _ = io.Copy(io.Discard, body) // However it ends, the connection closes.
	}
}
