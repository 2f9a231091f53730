package client

import (
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
)

// wrongIDGrace is how long the right response may follow one with a wrong id.
// Once a server has shown that it gets ids wrong, the wait is misnumberedGrace.
const wrongIDGrace, misnumberedGrace = time.Second, 20 * time.Millisecond

// pipe is what it takes to tell whose a response is, where all calls share one stdout or one event stream.
type pipe struct {
	// issued has the id of every request, and is true for those that were given up.
	issued map[string]bool
	// notified is positive during a notification's exchange and the next, when a response without an id may be meant for it.
	notified    int
	misnumbered bool
	// old is set where the pipe is the stream of HTTP+SSE.
	old *oldTransport
}

// pipeWatch follows stdout during one exchange.
type pipeWatch struct {
	responder
	ask Request
	// pending has the ids that await a response.
	pending map[string]bool
	// timed is set once the wait has an end other than the time limit.
	timed bool
}

func (c *Client) sendOnPipe(r Request, request engine.Request) *engine.Exchange {
	if !r.cleanup {
		request.Lost = c.broken
	}
	if r.Batch > 0 {
		request.Listen = 0 // The patience for a batch starts with the first response.
	}
	w := &pipeWatch{Conversation: c.Conversation, ask: r, pending: map[string]bool{}, timed: request.Listen > 0}
	notified := c.pipe.notified
	c.pipe.notified--
	for _, m := range Parse(request.Body) {
		if m.IsRequest() {
			w.pending[m.ID()], c.pipe.issued[m.ID()] = true, false
		} else {
			c.pipe.notified = 2
		}
	}
	if setup := r.Method == MethodInitialize || r.Method == MethodInitialized; c.pipe.old != nil {
		c.overOldTransport(&request, w, setup)
	} else {
		request.Extra = stdio.Use{Process: c.name, Setup: setup, Close: r.cleanup, Reader: w}
	}
	x := c.Step.Send(request)
	if !x.Sent() {
		c.pipe.notified = notified
	}
	c.pipe.misnumbered = c.pipe.misnumbered || x.Whole() && x.Status() < http.StatusMultipleChoices && len(w.pending) > 0 && r.Patience == 0
	w.giveUp()
	return x
}

func (w *pipeWatch) giveUp() {
	for id := range w.pending {
		w.pipe.issued[id] = true
	}
	clear(w.pending)
}

// Take implements stdio.Reader. A late response does not belong in the exchange.
func (w *pipeWatch) Take(line []byte) (reaction stdio.Reaction) {
	for _, m := range skim(line) {
		if reply := w.reply(m); reply != nil {
			reaction.Replies = append(reaction.Replies, reply)
		}
		givenUp, issued := w.pipe.issued[m.ID()]
		switch {
		case m.IsRequest():
		// A line beyond our limits may be the response, and there is no telling.
		case m.BeyondLimits(), w.ask.Method == MethodListen && m.InSubscription():
			w.giveUp()
		case !m.IsResponse():
		case w.pending[m.ID()]:
			delete(w.pending, m.ID())
			if w.ask.Batch > 0 {
				reaction.Patience = w.ask.Patience
			}
		case w.pipe.misnumbered:
			reaction.Patience = misnumberedGrace
		case givenUp:
			reaction.Drop = true
		case m.ID() == "" && w.pipe.notified > 0:
		case !issued && !w.timed:
			reaction.Patience = wrongIDGrace
		}
		w.timed = w.timed || reaction.Patience > 0
	}
	reaction.Done = len(w.pending) == 0
	return reaction
}

// IsMessage implements stdio.Reader.
func (*pipeWatch) IsMessage(line []byte) bool {
	return slices.ContainsFunc(skim(line), func(m Message) bool { return m.BeyondLimits() || m.IsMessage() })
}
