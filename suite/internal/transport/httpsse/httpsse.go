// Package httpsse is the connection over HTTP+SSE, the transport of 2024-11-05. A GET opens one
// stream for all that the server sends, and each message of the client's is a POST.
//
// An exchange has the highest status of its POSTs, and as its body the events that came meanwhile.
// If its last POST is refused, it has that answer instead.
package httpsse

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

const (
	// refusalGrace is how long a response may follow a POST that was refused, and postGrace how long a POST may outlast its response.
	refusalGrace, postGrace = 200 * time.Millisecond, time.Second
	// shortestToken keeps a counter from being masked wherever its digits occur.
	shortestToken = 16
)

// Use is the Extra of a request over this transport. A GET opens the stream.
type Use struct {
	Stream *Stream
	// Setup marks a request that has to be repeated ahead of any later one.
	Setup bool
	// Reader is shown each event, with its framing.
	stdio.Reader
}

// Connection leaves requests without a Use to the HTTP client.
type Connection struct {
	*web.Client
	recorded atomic.Int64

	mu      sync.Mutex
	secrets *redact.Secrets
}

// Over adds the transport to an HTTP client.
func Over(client *web.Client, secrets *redact.Secrets) *Connection {
	return &Connection{Client: client, secrets: secrets}
}

// Exchange implements transport.Connection.
func (c *Connection) Exchange(ctx context.Context, req *engine.Request, timeout time.Duration, x *reports.Exchange) {
	use, ours := req.Extra.(Use)
	if !ours {
		c.Client.Exchange(ctx, req, timeout, x)
		return
	}
	room := min(stdio.MaxExchangeBytes, stdio.MaxRunBytes-int(c.recorded.Load()))
	if req.Method == http.MethodGet {
		c.open(ctx, req, use, timeout, room, x)
	} else {
		c.send(ctx, req, use, timeout, room, x)
	}
	if x.Response != nil {
		c.recorded.Add(int64(len(x.Response.Body)))
	}
}

func (c *Connection) open(ctx context.Context, req *engine.Request, use Use, timeout time.Duration, room int, x *reports.Exchange) {
	use.Stream.Close() // The request may be a retry.
	ctx, use.Stream.cancel = context.WithCancel(ctx)
	body := c.Open(ctx, req, timeout, x)
	if body == nil {
		return
	}
	streams := x.Response.Status == http.StatusOK && engine.MediaType(x.Response.Header.Get("Content-Type")) == "text/event-stream"
	use.Stream.read(ctx, body)
	channel := use.Stream.Channel
	if !streams {
		channel.Ended = func() *reports.Trouble { return nil }
	}
	channel.Follow(ctx, use, 0, timeout, room, x)
	c.keepTokensSecret(x.Response.Body)
}

// keepTokensSecret masks what the server hands out in the query of its endpoint.
func (c *Connection) keepTokensSecret(events []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for event := range sse.Events(events) {
		_, query, _ := strings.Cut(event.Data, "?")
		values, _ := url.ParseQuery(query) // It returns the pairs that it could read.
		for name := range values {
			if redact.IsCredential(name) && len(values.Get(name)) >= shortestToken {
				c.secrets.Add(name, values.Get(name))
			}
		}
	}
}

// send follows the stream while it posts, since a server may hold a POST until it has sent the response.
func (c *Connection) send(ctx context.Context, req *engine.Request, use Use, timeout time.Duration, room int, x *reports.Exchange) {
	posting, stopPosting := context.WithCancel(ctx)
	defer stopPosting()
	following, stopFollowing := context.WithCancel(ctx)
	defer stopFollowing()
	var answers []*reports.Exchange
	posted := make(chan struct{})
	go func() {
		defer close(posted)
		for line := range bytes.Lines(req.Body) {
			answer := c.post(posting, *req, bytes.TrimSpace(line), timeout)
			if posting.Err() != nil {
				return
			}
			answers = append(answers, answer)
			if answer.Trouble != nil || answer.Response.Status == http.StatusTooManyRequests {
				break
			}
		}
		if endsInRefusal(answers) {
			time.AfterFunc(refusalGrace, stopFollowing)
		}
	}()

	x.Response = &reports.Response{Header: http.Header{"Content-Type": {"text/event-stream"}}}
	channel := use.Stream.Channel
	channel.Reply = func(message []byte) { go c.post(ctx, *req, message, timeout) }
	done := channel.Follow(following, use, req.Listen, timeout, room, x)
	defer time.AfterFunc(postGrace, stopPosting).Stop()
	<-posted
	// A refusal that comes of a stream that has ended says nothing of the request.
	if endsInRefusal(answers) && !done && (x.Trouble == nil || following.Err() != nil) {
		last := answers[len(answers)-1]
		x.Response, x.Trouble = last.Response, last.Trouble
		return
	}
	for _, answer := range answers {
		if answer.Response != nil && answer.Response.Status > x.Response.Status {
			x.Response.Status, x.Response.Proto = answer.Response.Status, answer.Response.Proto
		}
	}
}

func (c *Connection) post(ctx context.Context, req engine.Request, message []byte, timeout time.Duration) *reports.Exchange {
	var x reports.Exchange
	req.Body, req.Enough = message, func([]byte) bool { return true }
	c.Client.Exchange(ctx, &req, timeout, &x)
	return &x
}

func endsInRefusal(answers []*reports.Exchange) bool {
	last := len(answers) - 1
	return last >= 0 && (answers[last].Trouble != nil || answers[last].Response.Status/100 != 2)
}
