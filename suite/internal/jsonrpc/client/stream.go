package client

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

const (
	maxResumptions = 20
	maxRetryDelay  = 30 * time.Second
	// headersPatience is for a server that holds back a stream's headers until its first event.
	headersPatience = 250 * time.Millisecond
)

// streamWatch follows an event stream as it arrives. A server may leave the
// stream open after its response, or hold the response until its own request is answered.
type streamWatch struct {
	responder
	ask Request
	// parsed is the end of the last whole event, and seen is the end of the last read.
	parsed, seen int
	responses    int
}

func (w *streamWatch) watch(body []byte, send func(engine.Request)) (done bool) {
	if w.ask.opened != nil {
		w.ask.opened()
	}
	if len(body) < w.seen {
		w.parsed, w.seen, w.responses = 0, 0, 0 // The request was sent again.
	}
	fresh := body[max(0, w.seen-1):]
	w.seen = len(body)
	if !slices.ContainsFunc([]string{"\n\n", "\r\r", "\n\r"}, func(blank string) bool { return bytes.Contains(fresh, []byte(blank)) }) {
		return false
	}
	start := w.parsed
	for event := range sse.Events(body[start:]) {
		if !event.Unfinished {
			w.parsed = start + event.End
		}
		if carriesMessage(event) {
			for _, m := range skim([]byte(event.Data)) {
				done = w.take(m, send) || done
			}
		}
	}
	return done
}

func (w *streamWatch) take(m Message, send func(engine.Request)) (last bool) {
	if m.IsResponse() {
		w.responses++
		return w.responses >= w.ask.Batch
	}
	if reply := w.reply(m); reply != nil {
		send(engine.Request{Step: w.name + " reply", Subject: m.ID(), Method: http.MethodPost, Header: w.header(Request{}), Body: reply})
	}
	return w.ask.Method == MethodListen
}

// WhileListening keeps the GET stream open during calls of a method, as clients do, and returns that stream.
// The server may send its requests there.
func (c *Client) WhileListening(method string, calls func()) (stream *Call) {
	done, open := make(chan struct{}), make(chan struct{})
	opened := sync.OnceFunc(func() { close(open) })
	var listening sync.WaitGroup
	defer listening.Wait()
	defer close(done)
	listening.Go(func() {
		defer opened()
		stream = c.exchange(Request{
			Step: "listen meanwhile", Method: method, Verb: http.MethodGet, Body: []byte{}, OutsideSession: true, until: done, opened: opened,
		})
	})
	select {
	case <-open:
	case <-time.After(headersPatience):
	}
	calls()
	return
}

// resume polls a stream that the server closed before its response, as it may once it has sent an event id.
func (c *Client) resume(last *Call) *Call {
	var eventID string
	var delay time.Duration
	for round := 1; last.awaitsAnswerOnStream(); round++ {
		for _, id := range last.EventIDs(c.Sends(2)) {
			eventID = id
		}
		if eventID == "" {
			break
		}
		last.resumed = true
		delay = retryDelay(last.Body(), delay)
		if round > maxResumptions || delay > maxRetryDelay {
			c.invalidate(last, "the server put off its response to "+last.Label()+" for longer than the suite polls")
			break
		}
		c.Pause(delay)
		again := last.Ask
		again.Verb, again.Body, again.Header = http.MethodGet, []byte{}, map[string]string{HeaderLastEvent: eventID}
		next := c.exchange(again)
		next.Outgoing, last = last.Outgoing, next
	}
	return last
}

func (c *Call) awaitsAnswerOnStream() bool {
	return c.Outgoing.IsRequest() && !c.Ask.Malformed && c.Whole() && c.OK() && c.MediaType() == EventStream &&
		!slices.ContainsFunc(c.Messages(), func(m Message) bool { return m.IsResponse() || m.NotJSON != nil })
}

// EventIDs are those that the answer sets. The first edition counted that of a cut-off event too.
func (c *Call) EventIDs(finishedOnly bool) []string {
	stream := c.Body()
	if finishedOnly {
		stream = sse.Finished(stream)
	}
	return slices.DeleteFunc(sse.Values(stream, "id"), func(id string) bool { return id == "" || strings.Contains(id, "\x00") })
}

// retryDelay is the last reconnection time that a stream sets.
func retryDelay(stream []byte, delay time.Duration) time.Duration {
	for _, value := range sse.Values(stream, "retry") {
		if ms, err := strconv.ParseUint(value, 10, 32); err == nil {
			delay = time.Duration(ms) * time.Millisecond
		}
	}
	return delay
}
