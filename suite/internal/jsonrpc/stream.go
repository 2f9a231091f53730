package jsonrpc

import (
	"bytes"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

const (
	// maxReplies bounds how many of the server's own requests are answered during one call.
	maxReplies     = 10
	maxResumptions = 20
	maxRetryDelay  = 30 * time.Second
)

// streamWatch follows an event stream as it arrives. A server may leave the
// stream open after its response, or hold the response until its own request is answered.
type streamWatch struct {
	conv *conversation
	ask  ask
	// parsed is the end of the last whole event, and seen is the end of the last read.
	parsed, seen int
	replied      int
	replies      sync.WaitGroup
	// sending keeps the replies in turn, since a replay takes one request at a time.
	sending   sync.Mutex
	responses int
}

func (w *streamWatch) enough(body []byte) bool {
	if len(body) < w.seen {
		w.parsed, w.seen, w.responses = 0, 0, 0 // The request was sent again.
	}
	fresh := body[max(0, w.seen-1):]
	w.seen = len(body)
	if !slices.ContainsFunc([]string{"\n\n", "\r\r", "\n\r"}, func(blank string) bool { return bytes.Contains(fresh, []byte(blank)) }) {
		return false
	}
	start, done := w.parsed, false
	for event := range sse.Events(body[start:]) {
		if !event.Unfinished {
			w.parsed = start + event.End
		}
		if carriesMessage(event) {
			for _, m := range skim([]byte(event.Data)) {
				done = w.take(m) || done
			}
		}
	}
	return done
}

// finish waits for the replies. A replay has no transport to show it the stream, so it retraces them here.
func (w *streamWatch) finish(made *call) {
	if w.seen == 0 && made.MediaType() == eventStream {
		w.enough(made.Body())
	}
	w.replies.Wait()
}

func (w *streamWatch) take(m message) (last bool) {
	switch {
	case m.isResponse():
		w.responses++
		return w.ask.step != stepBatch || w.responses == batchSize
	case m.isRequest() && !w.conv.stateless() && w.replied < maxReplies:
		w.replied++
		request := engine.Request{
			Probe: w.ask.probe, Step: w.conv.name + " reply", Subject: m.id(),
			Method: http.MethodPost, Header: w.conv.header(ask{}), Body: reply(m), Nested: true,
		}
		w.replies.Go(func() {
			w.sending.Lock()
			defer w.sending.Unlock()
			w.conv.run.Send(request)
		})
	}
	return w.ask.step == stepListen
}

// resume polls a stream that the server closed before its response, as it may once it has sent an event id.
func (c *conversation) resume(last *call) *call {
	var eventID string
	var delay time.Duration
	for round := 1; last.awaitsAnswerOnStream(); round++ {
		for id := range eventIDs(last.committed(c.run.Sends(2))) {
			eventID = id
		}
		if eventID == "" {
			break
		}
		last.resumed = true
		delay = retryDelay(last.Body(), delay)
		if round > maxResumptions || delay > maxRetryDelay {
			c.run.Cannot("the server put off its response to "+last.Label()+" for longer than the suite polls", last.ask.probe)
			break
		}
		c.run.Pause(delay)
		again := last.ask
		again.verb, again.body, again.header = http.MethodGet, []byte{}, map[string]string{"Last-Event-Id": eventID}
		next := c.exchange(again)
		next.sent, last = last.sent, next
	}
	return last
}

func (c *call) awaitsAnswerOnStream() bool {
	return c.sent.isRequest() && !c.ask.malformed && c.Whole() && c.OK() && c.MediaType() == eventStream &&
		!slices.ContainsFunc(c.messages(), func(m message) bool { return m.isResponse() || m.notJSON != nil })
}

// committed is the part of the stream whose ids count. The first edition counted that of a cut-off event too.
func (c *call) committed(sinceSecondEdition bool) []byte {
	if sinceSecondEdition {
		return sse.Finished(c.Body())
	}
	return c.Body()
}

// eventIDs yields the ids that a stream sets. An event without its own id inherits
// the last one, so the parser is started afresh for each.
func eventIDs(stream []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		// An id may come after the last data, and is then reported with the event added here.
		rest := slices.Concat(stream, []byte("\ndata\n\n"))
		for len(rest) > 0 {
			var first sse.Event
			for first = range sse.Events(rest) {
				break
			}
			if first.End == 0 || first.ID != "" && !yield(first.ID) {
				return
			}
			rest = rest[first.End:]
		}
	}
}

// retryDelay is the last reconnection time that a stream sets.
func retryDelay(stream []byte, delay time.Duration) time.Duration {
	for line := range bytes.FieldsFuncSeq(stream, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if value, found := bytes.CutPrefix(line, []byte("retry:")); found {
			if ms, err := strconv.ParseUint(string(bytes.TrimPrefix(value, []byte(" "))), 10, 32); err == nil {
				delay = time.Duration(ms) * time.Millisecond
			}
		}
	}
	return delay
}
