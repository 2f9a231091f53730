package web

import (
	"context"
	"io"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// Open is Exchange for an answer that outlasts its exchange. It returns the body unread, or nil
// after trouble. The time limit is for the headers, and the connection closes when ctx ends.
func (c *Client) Open(ctx context.Context, req *engine.Request, timeout time.Duration, x *reports.Exchange) (body io.Reader) {
	c.withToken(ctx, req, x, func(token string) { body = c.open(ctx, req, token, timeout, x) })
	return body
}

func (c *Client) open(ctx context.Context, req *engine.Request, token string, timeout time.Duration, x *reports.Exchange) io.Reader {
	ctx, clock := startClock(ctx, timeout)
	defer clock.timer.Stop()
	response, err := c.do(ctx, c.single, req, token)
	if err != nil {
		x.Trouble = trouble(ctx, err, "no answer", timeout)
		return nil
	}
	context.AfterFunc(ctx, func() { _ = response.Body.Close() })
	x.Response = &reports.Response{Status: response.StatusCode, Proto: response.Proto, Header: response.Header}
	body, err := decompressed(response)
	if err != nil {
		x.Trouble = trouble(ctx, err, "the answer did not begin", timeout)
		return nil
	}
	return body
}
