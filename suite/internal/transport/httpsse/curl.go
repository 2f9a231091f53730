package httpsse

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// session opens a stream, reads its endpoint, posts the messages there and prints the events.
const session = `%s | { while read -r line && [ "${line#data:}" = "$line" ]; do :; done; endpoint=$(printf %%s "${line#data:}" | tr -d ' \r'); ` +
	`for message in %s; do %s -s --data-raw "$message"; echo; done; cat; }`

// Describe implements transport.Connection. An endpoint lasts only as long as its stream, so the command opens a new one.
func (c *Connection) Describe(req *engine.Request, x *reports.Exchange) {
	c.Client.Describe(req, x)
	use, ours := req.Extra.(Use)
	if !ours {
		return
	}
	stream := use.Stream
	if req.Method == http.MethodGet {
		x.Curl += " -s --no-buffer --max-time 3"
		stream.opening = x.Curl
		return
	}
	messages := slices.Clone(stream.setup)
	for line := range bytes.Lines(req.Body) {
		messages = append(messages, web.Quote(string(bytes.TrimSpace(line))))
	}
	if use.Setup {
		stream.setup = messages
	}
	var post reports.Exchange
	bare := *req
	bare.Path, bare.Body = "/?", nil
	c.Client.Describe(&bare, &post)
	command := strings.Replace(post.Curl, web.Quote(post.Request.URL), web.Quote(stream.Base)+`"$endpoint"`, 1)
	x.Curl = fmt.Sprintf(session, stream.opening, strings.Join(messages, " "), command)
}
