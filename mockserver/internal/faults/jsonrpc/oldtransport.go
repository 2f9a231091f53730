package jsonrpc

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	server "github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func oldTransportFaults() []Fault {
	const deprecated = "sse.deprecated "
	anyOrigin := func(method string) Action {
		return Around(OnlyIf(Method(method), sendHeader("Origin", "")), oldTransport{}.serve)
	}
	return []Fault{
		Should("old-transport", deprecated, "`/mcp` speaks only HTTP+SSE, the transport of 2024-11-05.", Always, oldTransport{}.serve),
		Should("old-unusual-events", deprecated, "HTTP+SSE with CRLF, comments, keep-alive events, no name for messages, and 200 for a POST.", Always, oldTransport{
			opening:  ": hello\r\n\r\ndata:%s\r\nevent:endpoint\r\n\r\n",
			event:    "event:ping\r\ndata:alive\r\n\r\ndata:\r\ndata:%s\r\n\r\n",
			accepted: http.StatusOK,
		}.serve),
		Should("old-endpoint-second", deprecated+"sse.endpoint-first", "HTTP+SSE with a greeting ahead of the `endpoint` event.",
			Always, oldTransport{opening: "event: hello\ndata: welcome\n\nevent: endpoint\ndata: %s\n\n"}.serve),
		Must("old-endpoint-quoted", deprecated+"sse.endpoint", "HTTP+SSE whose `endpoint` event holds a JSON string.",
			Always, oldTransport{opening: "event: endpoint\ndata: %q\n\n"}.serve),
		Must("old-endpoint-missing", deprecated+"lifecycle.offered", "HTTP+SSE whose endpoint gets 404, as behind a proxy that adds a prefix.",
			Always, Either(Method(http.MethodPost), plain(http.StatusNotFound, "Not Found"), oldTransport{}.serve)),
		Must("old-any-origin-get", deprecated+"sse.origin", "HTTP+SSE that opens a stream for a foreign `Origin`.", Always, anyOrigin(http.MethodGet)),
		Must("old-any-origin-post", deprecated+"sse.origin", "HTTP+SSE that takes messages from a foreign `Origin`.", Always, anyOrigin(http.MethodPost)),
	}
}

// oldTransport serves HTTP+SSE through the stdio bridge, as both have one channel each way. Its zero value is the usual form.
type oldTransport struct {
	// opening is a format for the endpoint, and event one for a message.
	opening, event string
	accepted       int
}

// streamID is the key under which a session remembers the input of an open stream.
type streamID string

func (o oldTransport) serve(w http.ResponseWriter, c *Call) {
	// The bridge passes by the guards, so they are asked first, with a request that gets 405 behind them.
	body, knock := c.Body(), *c
	knock.SetBody(nil)
	knock.Request.Method = http.MethodOptions
	answer := knock.Record()
	id := streamID(c.Request.URL.Query().Get("sessionId"))
	switch input, open := c.Memory.Load(id); {
	case answer.Status != http.StatusMethodNotAllowed:
		answer.Send(w)
	case c.Request.Method == http.MethodGet:
		o.stream(w, c)
	case c.Request.Method != http.MethodPost || id == "":
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "Method Not Allowed", http.StatusMethodNotAllowed)
	case !open:
		http.Error(w, "no such session", http.StatusNotFound)
	default:
		fmt.Fprintln(input.(io.Writer), strings.ReplaceAll(string(body), "\n", "\t"))
		w.WriteHeader(cmp.Or(o.accepted, http.StatusAccepted))
	}
}

func (o oldTransport) stream(w http.ResponseWriter, c *Call) {
	const maxMessage = 4 << 20
	id := streamID(rand.Text())
	in, input := io.Pipe()
	defer in.Close()
	c.Memory.Store(id, input)
	defer c.Memory.Delete(id)

	send := (&Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {wire.EventStream}}}).Begin(w)
	fmt.Fprintf(send, cmp.Or(o.opening, "event: endpoint\ndata: %s\n\n"), wire.PublicURL(c.Request).EscapedPath()+"?sessionId="+string(id))
	events := wire.Split("\n", func(line []byte) {
		fmt.Fprintf(send, cmp.Or(o.event, "event: message\ndata: %s\n\n"), bytes.TrimSpace(line))
	})
	_ = server.ServeStdio(c.Request.Context(), c.Next, c.Request.URL.Path, maxMessage, in, events) // A sink never fails.
}
