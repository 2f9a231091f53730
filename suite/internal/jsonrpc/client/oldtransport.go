package client

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
	"github.com/mcpconform/mcpconform/suite/internal/transport/httpsse"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// EndpointEvent names the event that tells a client of HTTP+SSE where to post.
const EndpointEvent = "endpoint"

// oldTransport is a conversation's side of HTTP+SSE.
type oldTransport struct {
	stream httpsse.Stream
	get    *Call
	// path is that of the endpoint, with its query. It is empty if there is none that the suite may post to.
	path string
}

// Stream is the GET that began a conversation over HTTP+SSE. It is nil over the other transports.
func (c *Conversation) Stream() *Call {
	if c.pipe.old == nil {
		return nil
	}
	return c.pipe.old.get
}

// ServerURL is the one by which a client knows the server. Over HTTP+SSE, messages go to another.
func (c *Call) ServerURL() string { return cmp.Or(c.Conversation.Stream(), c).Request.URL }

// fallBack is negotiate over HTTP+SSE, for a server that refused Streamable HTTP as one with that transport does.
func (v *Server) fallBack(s *engine.Step) *Client {
	refusals, tried := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, v.tried
	if !s.Sends(2) || len(v.Newest()) > 0 || !slices.Contains(refusals, tried[0].Opening.Status()) || v.whyNotJudged() != "" {
		return nil
	}
	s.InTurn()
	v.OldTransport, v.tried = true, nil
	first := v.negotiate(s)
	get := v.tried[0].Stream()
	if _, found := get.EndpointData(); !found && get.Status() != http.StatusUnauthorized {
		v.OldTransport, v.tried, v.fruitlessGet = false, tried, get
	}
	return first
}

// OpenStream makes the GET of HTTP+SSE, and reports whether it led to an endpoint. Open begins with it.
func (c *Client) OpenStream(step string, header map[string]string) bool {
	c.pipe.old.get = c.exchange(Request{Step: step, Verb: http.MethodGet, Header: header, Malformed: true})
	data, _ := c.pipe.old.get.EndpointData()
	target, err := url.Parse(c.Target())
	if err != nil || !c.pipe.old.get.HasEndpoint() {
		return false
	}
	endpoint, _ := target.Parse(data) // HasEndpoint has parsed it.
	if !web.SameOrigin(endpoint, target) {
		c.Stop("the endpoint event points to another origin, " + match.Clip(endpoint.Scheme+"://"+endpoint.Host) +
			", which is not contacted; if that is the same server, check it at that address")
		return false
	}
	base, appended := strings.CutSuffix(endpoint.String(), data)
	if !appended {
		base = target.ResolveReference(&url.URL{Path: "."}).String()
	}
	c.pipe.old.path, c.pipe.old.stream.Base = endpoint.RequestURI(), base
	return true
}

// EndpointData is that of the first endpoint event in the answer.
func (c *Call) EndpointData() (data string, found bool) {
	if c.Status() != http.StatusOK || c.MediaType() != EventStream {
		return "", false
	}
	return endpointIn(c.Body())
}

// HasEndpoint reports whether an endpoint event came, with a URI. url.Parse alone would take JSON for a path.
func (c *Call) HasEndpoint() bool {
	data, found := c.EndpointData()
	_, err := url.Parse(data)
	return found && err == nil && !strings.ContainsAny(data, `"<>`)
}

func endpointIn(stream []byte) (data string, found bool) {
	for event := range sse.Events(stream) {
		if event.Name == EndpointEvent && !event.Unfinished {
			return strings.TrimSpace(event.Data), true
		}
	}
	return "", false
}

// overOldTransport addresses a request to the stream or its endpoint.
func (c *Client) overOldTransport(request *engine.Request, w *pipeWatch, setup bool) {
	request.Method, request.Header = cmp.Or(w.ask.Verb, http.MethodPost), c.header(w.ask)
	request.Extra = httpsse.Use{Stream: &c.pipe.old.stream, Setup: setup, Reader: eventWatch{w}}
	if request.Method == http.MethodGet {
		request.Header.Del(HeaderVersion) // None is agreed yet.
	} else {
		request.Path, request.FromRoot = c.pipe.old.path, true
	}
}

// eventWatch is a pipeWatch for messages that come as events.
type eventWatch struct{ *pipeWatch }

// Take implements stdio.Reader.
func (w eventWatch) Take(event []byte) stdio.Reaction {
	if w.ask.Verb == http.MethodGet {
		_, found := endpointIn(event)
		return stdio.Reaction{Done: found}
	}
	for data := range eventData(event) {
		return w.pipeWatch.Take(data)
	}
	return stdio.Reaction{}
}
