package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/transport"
)

const (
	maxHeaderBytes = 256 << 10
	patience       = 500 * time.Millisecond
	idleReaders    = 16
)

// Options configure a Client.
type Options struct {
	TLS TLS
	// RoundTripper replaces the client's own connections, and with them TLS.
	RoundTripper http.RoundTripper
	// MaxBody is the largest answer that is kept, in bytes.
	MaxBody   int
	UserAgent string
}

// Client is the engine's transport for HTTP.
type Client struct {
	target    *Target
	userAgent string
	tlsFlags  []string
	// Reads share connections. Everything else gets its own: when a reused one
	// turns out closed, nobody can tell whether the server acted or is at fault.
	shared, single http.RoundTripper
	stoppedSharing atomic.Bool
	pool           *http.Transport
	bodies         *bodyStore
	queue          queue
	login          Login
	// witness is a read that once succeeded, repeated to see whether the server is still up.
	witness atomic.Pointer[engine.Request]
}

// NewClient returns a client for the target.
func NewClient(target *Target, options Options) (*Client, error) {
	config, err := options.TLS.config()
	if err != nil {
		return nil, err
	}
	newTransport := func(keepAlive bool) *http.Transport {
		return &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: config.Clone(), ForceAttemptHTTP2: true,
			DisableKeepAlives: !keepAlive, MaxIdleConnsPerHost: idleReaders,
			DisableCompression: true, MaxResponseHeaderBytes: maxHeaderBytes,
		}
	}
	pool := newTransport(true)
	return &Client{
		target: target, userAgent: options.UserAgent, tlsFlags: options.TLS.curlFlags(),
		shared: cmp.Or[http.RoundTripper](options.RoundTripper, pool),
		single: cmp.Or[http.RoundTripper](options.RoundTripper, newTransport(false)),
		pool:   pool, bodies: newBodyStore(options.MaxBody),
	}, nil
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.pool.CloseIdleConnections() }

// Exchange implements transport.Connection. A login is not part of the exchange, nor of its time limit.
func (c *Client) Exchange(ctx context.Context, req *engine.Request, timeout time.Duration, x *reports.Exchange) {
	if err := c.mayVisit(req); err != nil {
		x.Trouble = &reports.Trouble{Kind: reports.Unjudgeable, Message: err.Error()}
		return
	}
	c.withToken(ctx, req, x, func(token string) { c.exchange(ctx, req, token, timeout, x) })
}

// withToken makes an attempt that fills in x, and another whenever its answer leads to a better token.
func (c *Client) withToken(ctx context.Context, req *engine.Request, x *reports.Exchange, attempt func(token string)) {
	for renewals := 0; ; renewals++ {
		token := c.token(ctx, req)
		attempt(token)
		if !c.logsIn(req) || x.Response == nil || renewals == maxRenewals || !c.login.Answered(ctx, token, x.Response) {
			return
		}
		x.Response, x.Trouble = nil, nil
	}
}

func (c *Client) exchange(ctx context.Context, req *engine.Request, token string, timeout time.Duration, x *reports.Exchange) {
	ctx, clock := startClock(ctx, timeout)
	defer clock.stop()
	if req.Until != nil {
		go func() {
			<-req.Until
			clock.cancel(errListened)
		}()
	}
	via := c.single
	read := req.Method == http.MethodGet || req.Repeatable
	if read && !req.Alone && !c.stoppedSharing.Load() {
		via = c.shared
	}
	// A server with one thread serves nobody else while we keep a connection open.
	impatience := time.AfterFunc(min(patience, timeout/4), func() {
		c.stoppedSharing.CompareAndSwap(false, read)
		c.pool.CloseIdleConnections()
	})
	leave := c.queue.join(clock)
	response, err := c.do(ctx, via, req, token)
	leave()
	impatience.Stop()
	if err != nil {
		if !errors.Is(context.Cause(ctx), errListened) {
			x.Trouble = trouble(ctx, err, "no answer", timeout)
		}
		return
	}
	defer func() { _ = response.Body.Close() }()

	x.Response = &reports.Response{Status: response.StatusCode, Proto: response.Proto, Header: response.Header}
	elsewhere := redirectedAway(response)
	if elsewhere != "" && !req.Invalid && req.Credentials == engine.UsersCredentials {
		x.Trouble = &reports.Trouble{
			Kind:    reports.Unjudgeable,
			Message: "the server redirects to " + elsewhere,
		}
		return
	}
	if err = c.bodies.read(ctx, clock, req, response, x.Response); err != nil {
		keepExcerpt(x.Response)
		x.Trouble = trouble(ctx, err, "the answer did not end", timeout)
		return
	}
	c.queue.advance()
	sound := req.Method == http.MethodGet && response.StatusCode == http.StatusOK && req.Credentials == engine.UsersCredentials
	if sound && (req.Vital || c.witness.Load() == nil) {
		c.witness.Store(req)
	}
}

// Down implements transport.Connection.
func (c *Client) Down(ctx context.Context, timeout time.Duration) error {
	// One lost connection may be the very fault under test, so ask twice. Silence has been met once already.
	began := time.Now()
	if err := c.ping(ctx, timeout); err == nil || time.Since(began) >= timeout {
		return err
	}
	return c.ping(ctx, timeout)
}

func (c *Client) ping(ctx context.Context, timeout time.Duration) error {
	witness := c.witness.Load()
	req := cmp.Or(witness, &engine.Request{Method: http.MethodGet})
	token := c.token(ctx, req)
	ctx, clock := startClock(ctx, timeout)
	defer clock.stop()
	defer c.queue.join(clock)()
	response, err := c.do(ctx, c.single, req, token)
	if err != nil {
		return errors.New(trouble(ctx, err, "no answer", timeout).Message)
	}
	defer func() { _ = response.Body.Close() }()
	if engine.MediaType(response.Header.Get("Content-Type")) != "text/event-stream" {
		if _, err = io.CopyN(io.Discard, response.Body, excerpt); err != nil && ctx.Err() != nil {
			return errors.New(trouble(ctx, err, "the answer did not end", timeout).Message)
		}
	}
	if witness != nil && (transport.IsGatewayError(response.StatusCode) || response.StatusCode == http.StatusUnauthorized) {
		return fmt.Errorf("a read that worked before now gets %d", response.StatusCode)
	}
	return nil
}

func (c *Client) do(ctx context.Context, via http.RoundTripper, req *engine.Request, token string) (*http.Response, error) {
	headers, query := c.target.parameters(req)
	header, body := mergeHeaders(req, headers, parameter.actual), req.Body
	if token != "" {
		header.Set("Authorization", NoTokenYet+token)
	} else if c.logsIn(req) {
		header.Del("Authorization")
	}
	if req.Form != nil {
		var contentType string
		body, contentType = encodeForm(req.Form, req.Boundary)
		header.Set("Content-Type", contentType)
	}
	header.Set("User-Agent", cmp.Or(header.Get("User-Agent"), c.userAgent))
	header.Set("Accept-Encoding", cmp.Or(header.Get("Accept-Encoding"), "gzip"))
	if req.Repeatable {
		// With no value it is not sent, and net/http still resends on a stale connection.
		header["Idempotency-Key"] = nil
	}
	request, err := http.NewRequestWithContext(ctx, req.Method, c.target.address(req)+joinQuery(query, parameter.actual), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if req.Cuts != nil {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(transport.InPieces(body, req.Cuts)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = -1
	}
	request.Header, request.Host = header, cmp.Or(header.Get("Host"), request.Host)
	client := http.Client{Transport: via, CheckRedirect: followIfSafe}
	return client.Do(request)
}

// mergeHeaders puts the probe's own headers over the user's.
func mergeHeaders(req *engine.Request, users []parameter, spell func(p parameter, prefix string) string) http.Header {
	header := http.Header{}
	for _, p := range users {
		header.Add(p.name, spell(p, ""))
	}
	for name, values := range req.Header {
		// A name in lower case stays so, as Node.js sends it.
		if header.Del(name); name != strings.ToLower(name) {
			name = http.CanonicalHeaderKey(name)
		}
		header[name] = values
	}
	return header
}

// trouble puts an error in plain words. It drops url.Error's wrapping, which quotes the query.
func trouble(ctx context.Context, err error, late string, timeout time.Duration) *reports.Trouble {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	kind, message := reports.Broken, err.Error()
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, errTooLarge):
		kind = reports.Unjudgeable
	case errors.Is(err, errEndless):
		kind = reports.TimedOut
	case errors.Is(context.Cause(ctx), errTimedOut):
		kind, message = reports.TimedOut, fmt.Sprintf("%s within %s", late, timeout)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		message = "the connection was closed before the answer ended"
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		message = "a body that is not the gzip that Content-Encoding declares"
	case untrusted:
		message += "; trust it with --cacert FILE, or skip the check with --insecure"
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		message = "the server does not speak TLS; write the URL with http://"
	case strings.Contains(message, "certificate required"), strings.Contains(message, "bad certificate"):
		message += "; give a client certificate with --cert and --key"
	}
	return &reports.Trouble{Kind: kind, Message: message}
}
