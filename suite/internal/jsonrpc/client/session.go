package client

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// A server that should exit on its own gets exitPatience; others get briefExit before a signal.
const exitPatience, briefExit = 3 * time.Second, 250 * time.Millisecond

// Open begins the conversation with initialize, or in a stateless revision with server/discover.
// Over HTTP+SSE, a GET that leads to no endpoint is the opening.
func (c *Client) Open(r Request) *Call {
	switch {
	case c.pipe.old != nil && !c.OpenStream("open stream", r.Header):
		c.Opening, c.broken = c.Stream(), c.Stream().Exchange
	case c.Stateless():
		r.Method = MethodDiscover
		c.Opening = c.Send(r)
	default:
		r.Method = MethodInitialize
		r.Params = object{"protocolVersion": c.Asked, "capabilities": c.ownCapabilities(), "clientInfo": c.clientInfo()}
		first := c.exchange(r)
		if first.OK() {
			c.SessionID, c.extraSessions = first.Header(HeaderSession), nil
		}
		c.Opening = c.resume(first)
		if hasHandshake(c.Agreed()) {
			c.Version = c.Agreed()
		}
	}
	c.Capabilities = ObjectAt(c.Opening.Result(), "capabilities")
	return c.Opening
}

// lostSession reports whether a 404 means that the server has ended the session. A ping tells that from a wrong answer.
func (c *Client) lostSession(made *Call) bool {
	r := made.Ask
	if c.SessionID == "" || made.Status() != http.StatusNotFound || r.OutsideSession {
		return false
	}
	ping := c.exchange(Request{
		Step: "session still open", Subject: strings.Join([]string{r.Step, r.Method, r.Subject}, " "),
		Method: MethodPing, Malformed: true, OutsideSession: true,
	})
	return ping.Status() == http.StatusNotFound && !ping.MethodMissing()
}

// noteSession remembers a session that the server opened unasked, to end it too.
func (c *Conversation) noteSession(made *Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := made.Header(HeaderSession)
	if made.OK() && !slices.Contains(c.extraSessions, id) && id != "" && id != c.SessionID && id != made.Ask.Header[HeaderSession] {
		c.extraSessions = append(c.extraSessions, id)
	}
}

// End closes the process's stdin or the stream, or deletes the session: once, and even when the run has stopped. It is nil if there is none.
func (c *Client) End() *Call {
	switch {
	case c.ending != nil:
	case c.pipe.old != nil:
		c.pipe.old.stream.Close()
		c.ending = c.Stream()
	case c.Stdio() && c.Opening.Sent():
		end := Request{Step: "close stdin", Patience: briefExit, cleanup: true}
		if c.Newest {
			end.Patience = exitPatience
		}
		c.ending = c.cleaner().Send(end)
	case c.SessionID != "":
		if c.ending = c.endSession(Request{}); c.ending.Denied() && c.Credentials == engine.NoCredentials {
			// A server may let a client without credentials shake hands, and do nothing else.
			c.Credentials = engine.UsersCredentials
			c.endSession(Request{})
		}
	}
	return c.ending
}

// Close is End, and ends the sessions that the server opened unasked.
func (c *Client) Close() {
	c.End()
	// A server that makes up an id for every answer keeps no sessions, so a few are enough.
	const most = 4
	ids := slices.Sorted(slices.Values(c.extraSessions))
	for _, id := range ids[:min(len(ids), most)] {
		c.endSession(Request{Subject: id, Header: map[string]string{HeaderSession: id}})
	}
}

func (c *Client) endSession(r Request) *Call {
	r.Step, r.Verb, r.Malformed, r.OutsideSession, r.cleanup = "end session", http.MethodDelete, true, true, true
	return c.cleaner().Send(r)
}

func (c *Client) cleaner() *Client { return c.For(c.As(Connect, engine.Read)) }
