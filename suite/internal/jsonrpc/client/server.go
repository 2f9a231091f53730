package client

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

const (
	// Connect names the requests that begin and end conversations.
	Connect = "connect"

	// UnknownHandshake and UnknownStateless do not exist. A server with both kinds may take an early date for a handshake.
	UnknownHandshake, UnknownStateless wire.Revision = "1999-01-01", "2999-01-01"

	// discoverPatience is added to a multiple of the time that the server took to start.
	discoverPatience = 2 * time.Second
)

// Server is what a run knows of its target.
type Server struct {
	Plan plan.Plan
	// Handshake is the conversation in the newest revision with a handshake, and Stateless in the newest without.
	// Each is nil when the server offers none.
	Handshake, Stateless *Conversation
	// OldTransport is set once the server is found to speak HTTP+SSE.
	OldTransport bool
	// fruitlessGet looked for that transport, and did not find it.
	fruitlessGet *Call

	mu    sync.Mutex
	calls []*Call
	// tried holds the conversations that Converse began, or failed to.
	tried []*Conversation
}

// NewClient prepares a conversation, which the caller opens and closes. name tells its exchanges from those of others.
func (v *Server) NewClient(s *engine.Step, name string, revision wire.Revision) *Client {
	c := &Client{s, &Conversation{
		Server: v, name: name, Asked: revision, Version: revision, pipe: pipe{issued: map[string]bool{}}, lists: map[Kind]*Listing{},
	}}
	if v.OldTransport {
		c.name, c.pipe.old = "sse "+name, &oldTransport{}
	}
	return c
}

func (v *Server) keep(c *Call) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.calls = append(v.calls, c)
}

// Calls is everything that was sent, newest revision first, since the first finding is the one that is shown.
func (v *Server) Calls() []*Call {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.SortedFunc(slices.Values(v.calls), func(a, b *Call) int {
		return cmp.Or(cmp.Compare(b.Revision(), a.Revision()), cmp.Compare(a.ID, b.ID))
	})
}

// Openings are Converse's attempts to begin a conversation, in the order in which they were made.
func (v *Server) Openings() (openings []*Call) {
	for _, c := range v.tried {
		openings = append(openings, c.Opening)
	}
	slices.SortStableFunc(openings, func(a, b *Call) int { return cmp.Compare(a.ID, b.ID) })
	return openings
}

// Newest is those of Stateless and Handshake that there are.
func (v *Server) Newest() []*Conversation {
	return slices.DeleteFunc([]*Conversation{v.Stateless, v.Handshake}, func(c *Conversation) bool { return c == nil })
}

// Offered lists the revisions that are judged, newest first.
func (v *Server) Offered() []wire.Revision {
	return newestFirst(func(r wire.Revision) bool {
		return slices.ContainsFunc(v.tried, func(c *Conversation) bool { return c.Judged && c.Version == r })
	})
}

// LatestHandshake is the newest of the offered revisions that has one.
func (v *Server) LatestHandshake() wire.Revision {
	return slices.Max(append(slices.DeleteFunc(v.Offered(), wire.Revision.Stateless), ""))
}

// Named lists the revisions that the server said it supports, in any way.
func (v *Server) Named() (named []wire.Revision) {
	for _, c := range v.tried {
		named = append(append(named, c.Opening.Supported()...), c.Agreed())
		if c.UnknownVersion != nil {
			named = append(named, c.UnknownVersion.Supported()...)
		}
	}
	return named
}

// Handshakes are those that the transport has, newest first. Streamable HTTP came with the second.
func (v *Server) Handshakes() []wire.Revision {
	return newestFirst(func(r wire.Revision) bool {
		return hasHandshake(r) && (v.Plan.Stdio || v.OldTransport || r.StreamableHTTP())
	})
}

func hasHandshake(r wire.Revision) bool { return r.Known() && !r.Stateless() }

func newestFirst(keep func(wire.Revision) bool) []wire.Revision {
	kept := slices.DeleteFunc(wire.Revisions(), func(r wire.Revision) bool { return !keep(r) })
	slices.Reverse(kept)
	return kept
}

// Converse opens a conversation in each revision that the server offers, and ends it after use. It holds one at a
// time: a server may keep only its latest session, and a second copy of a command may not be able to start.
func (v *Server) Converse(s *engine.Step, use func(*Conversation)) {
	if v.Plan.Stdio {
		s.InTurn() // Calls share one pipe.
	}
	hold := func(c *Client) {
		defer c.Close()
		if c.Judged {
			c.finishHandshake(false)
			use(c.Conversation)
		}
	}
	v.holdHandshakes(v.negotiate(s), hold)
	v.holdStateless(s, hold)
	v.holdHandshakes(v.fallBack(s), hold)

	// What the server would have said to an opening decides which revisions are judged, so none may drop out unseen.
	for _, c := range v.Calls() {
		if c.Probe == Connect && !c.Ask.cleanup && c.Trouble != nil && c.Trouble.Kind == reports.Unjudgeable {
			s.BlockedBy(c)
		}
	}
	if broken := v.brokenOpening(); broken != nil && len(v.Newest()) == 0 && s.Stopped() == "" && v.whyNotJudged() == "" {
		broken.Conversation.Judged = true
		s.BlockedBy(broken)
	}
}

func (v *Server) try(s *engine.Step, asked wire.Revision, opening Request) *Client {
	c := v.NewClient(s, string(asked), asked)
	c.Open(opening)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.tried = append(v.tried, c.Conversation)
	return c
}

// negotiate opens a conversation as a client of the latest handshake would, or returns nil.
func (v *Server) negotiate(s *engine.Step) *Client {
	for _, asked := range newestFirst(hasHandshake) {
		c := v.try(s, asked, Request{Step: "initialize"})
		if c.Opening.Result() != nil && (c.Agreed() == "" || hasHandshake(c.Agreed())) {
			c.Judged, c.Newest, v.Handshake = true, true, c.Conversation
			return c
		}
		c.Close()
		if !c.Opening.Whole() || c.Opening.Denied() || c.Opening == c.Stream() {
			break
		}
	}
	return nil
}

func (v *Server) holdHandshakes(first *Client, hold func(*Client)) {
	if first == nil {
		return
	}
	hold(first)
	untried := slices.DeleteFunc(v.Handshakes(), func(r wire.Revision) bool { return r >= first.Asked })
	for _, asked := range append(untried, UnknownHandshake) {
		c := v.try(first.Step, asked, Request{Step: "initialize"})
		if c.Opening.Trouble != nil && asked.Known() {
			c.NotRun("whether the server offers " + string(asked) + " is not known: " + c.Opening.Trouble.Message)
		}
		c.Judged = c.Agreed() == asked && asked.Known() && asked != first.Version
		hold(c)
	}
}

// holdStateless asks for each stateless revision. An older server may answer with any error or with none, and is not judged for it.
func (v *Server) holdStateless(s *engine.Step, hold func(*Client)) {
	var patience time.Duration
	if v.Plan.Stdio && v.Handshake != nil {
		patience = discoverPatience + 3*time.Duration(v.Handshake.Opening.DurationMS)*time.Millisecond
	}
	for _, asked := range newestFirst(wire.Revision.Stateless) {
		c := v.try(s, asked, Request{Step: "discover", Patience: patience})
		opening, result := c.Opening, c.Opening.Result()
		// A result that lists no versions is a broken DiscoverResult only if it looks like one at all.
		c.Judged = slices.Contains(opening.Supported(), asked) || len(opening.Supported()) == 0 && result["resultType"] != nil && c.Capabilities != nil
		if c.Judged || result == nil && opening.Whole() && !opening.Denied() && (!c.Stdio() || opening.Answered()) {
			// A stateless server that lacks server/discover still shows itself here.
			c.UnknownVersion = c.Send(Request{
				Step: "unsupported version", Method: c.ServedMethod(), Malformed: true, Patience: patience,
				Meta: object{MetaVersion: UnknownStateless}, Header: map[string]string{HeaderVersion: string(UnknownStateless)},
			})
			c.Judged = c.Judged || slices.Contains(c.UnknownVersion.Supported(), asked)
		}
		if c.Judged && v.Stateless == nil {
			c.Newest, v.Stateless = true, c.Conversation
		}
		hold(c)
	}
}

// Conclude tells a server that was judged from one that cannot be, which stops the run, and from none at all, which is an error.
func (v *Server) Conclude(s *engine.Step) error {
	switch {
	case len(v.Newest()) > 0:
		var offered []string
		for _, r := range v.Offered() {
			offered = append(offered, string(r))
		}
		s.Note("The server was judged by the revisions that it offers: " + strings.Join(offered, ", ") + ".")
	case s.Stopped() != "":
	case v.whyNotJudged() != "":
		s.Stop(v.whyNotJudged())
	case v.brokenOpening() == nil:
		return errors.New("no Model Context Protocol server is there: " + v.whatIsThere())
	}
	return nil
}

func (v *Server) whyNotJudged() string {
	for _, c := range v.Openings() {
		if c.Denied() {
			return fmt.Sprintf("the server refused %s with %d; give credentials that it accepts with --token or --header", c.Label(), c.Status())
		}
	}
	newest := slices.Max(v.Named())
	if _, err := time.Parse(time.DateOnly, string(newest)); err == nil && newest > wire.Latest() {
		return "the server speaks only revisions that this release does not know, such as " + string(newest)
	}
	return ""
}

// brokenOpening is the first answer of a server that began no conversation, though it speaks JSON-RPC or named an endpoint. Or it is nil.
func (v *Server) brokenOpening() *Call {
	for _, c := range v.Openings() {
		if v.OldTransport || bytes.Contains(c.Body(), []byte(`"jsonrpc"`)) {
			return c
		}
	}
	return nil
}

func (v *Server) whatIsThere() string {
	first, get := v.Openings()[0], ""
	switch {
	case !first.Sent():
		return "there is no record of a first request"
	case first.Trouble != nil:
		return first.Trouble.Message
	case first.Conversation.Stdio():
		return "initialize got " + match.Show(first.Body())
	case v.fruitlessGet != nil && v.fruitlessGet.MediaType() == EventStream:
		get = ", and GET opened a stream with no endpoint event"
	case v.fruitlessGet != nil && v.fruitlessGet.Denied():
		get = ", and GET was forbidden"
	}
	return fmt.Sprintf("initialize got %d and %s%s. Give the URL of the endpoint, which often ends in /mcp, or for HTTP+SSE in /sse",
		first.Status(), match.Show(first.Body()), get)
}
