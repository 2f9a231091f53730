package jsonrpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const (
	// maxStdioCalls bounds the calls in progress; past it, input waits to be read.
	maxStdioCalls = 256
	// maxDrain is how long the calls in progress may take to finish once input has ended.
	maxDrain = 5 * time.Second
)

// bridge carries each line of input to an HTTP handler, and each message of its answers to a line of output.
// So the mock's faults, journal and log act over stdio as they do over HTTP.
type bridge struct {
	handler http.Handler
	path    string
	maxLine int
	// session is that of the handshake. Only the goroutine that receives lines uses it.
	session string

	calls, streams errgroup.Group
	inFlight       inFlight

	writing sync.Mutex
	out     io.Writer
	fail    context.CancelCauseFunc
}

// ServeStdio answers the lines of in, each of at most maxLine bytes, as POST requests to path.
// It returns when in or ctx ends, or out fails.
func ServeStdio(ctx context.Context, handler http.Handler, path string, maxLine int, in io.Reader, out io.Writer) error {
	serving, stop := context.WithCancelCause(ctx)
	b := &bridge{handler: handler, path: path, maxLine: maxLine, out: out, fail: stop}
	b.calls.SetLimit(maxStdioCalls)
	// A read of standard input cannot be interrupted, so it has a goroutine that may be left behind.
	input, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, in)
		feed.CloseWithError(err)
	}()
	context.AfterFunc(serving, func() { input.Close() })
	var err error
	for lines := bufio.NewReaderSize(input, 64<<10); err == nil && serving.Err() == nil; {
		err = b.receive(serving, lines)
	}
	if !errors.Is(err, io.EOF) {
		stop(err)
	}
	deadline := time.AfterFunc(maxDrain, func() { stop(nil) })
	_ = b.calls.Wait() // No call fails.
	deadline.Stop()
	stop(nil)
	_ = b.streams.Wait()
	if err := context.Cause(serving); ctx.Err() == nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// receive serves the next line. Of one that is too long it keeps just enough to show that.
func (b *bridge) receive(ctx context.Context, lines *bufio.Reader) error {
	var line, part []byte
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		if part, err = lines.ReadSlice('\n'); len(line) <= b.maxLine {
			line = append(line, part...)
		}
	}
	if len(line) > b.maxLine {
		b.write(encode(object{"jsonrpc": "2.0", "error": failure(wire.InvalidRequest, "a line is longer than %d bytes", b.maxLine)}))
	} else if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(wire.ByteOrderMark))); len(line) > 0 {
		b.serve(ctx, line)
	}
	return err
}

func (b *bridge) serve(ctx context.Context, line []byte) {
	message, r := wire.ParseMessage(line), b.request(ctx, http.MethodPost, line)
	if revision := message.Params.Meta.Revision; revision != "" {
		r.Header.Del(wire.SessionHeader)
		r.Header.Set(wire.VersionHeader, revision)
		r.Header.Set(wire.MethodHeader, message.Method)
		r.Header.Set(wire.NameHeader, wire.EncodeHeader(message.Subject()))
	}
	switch {
	case message.Method == "initialize":
		// It is answered before the next line is read, as that needs its session.
		if session := b.exchange(r, message).Get(wire.SessionHeader); session != "" {
			b.session = session
			b.start(&b.streams, b.request(ctx, http.MethodGet, nil), &wire.Message{})
		}
	case message.Method == wire.Listen:
		b.start(&b.streams, r, message)
	case message.IsCall():
		b.start(&b.calls, r, message)
	default:
		if message.Method == "notifications/cancelled" {
			b.inFlight.cancel(message.Params.RequestID)
		}
		b.exchange(r, message)
	}
}

func (b *bridge) start(group *errgroup.Group, r *http.Request, message *wire.Message) {
	ctx, cancel := context.WithCancel(r.Context())
	remove := b.inFlight.add(message.ID, cancel)
	group.Go(func() error {
		defer remove()
		defer cancel()
		b.exchange(r.WithContext(ctx), message)
		return nil
	})
}

func (b *bridge) request(ctx context.Context, method string, body []byte) *http.Request {
	r := &http.Request{
		Method: method, URL: &url.URL{Path: b.path}, RequestURI: b.path, Proto: wire.StdioProto, Host: "localhost", RemoteAddr: "stdio",
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + wire.EventStream}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
	if b.session != "" {
		r.Header.Set(wire.SessionHeader, b.session)
	}
	return r.WithContext(ctx)
}

// exchange writes out the answer to a request, and returns its header.
func (b *bridge) exchange(r *http.Request, message *wire.Message) http.Header {
	return unframe(func(w http.ResponseWriter) { b.handler.ServeHTTP(w, r) }, func(status int, data []byte) {
		// HTTP can refuse a notification or a response; here nothing may answer one.
		unanswerable := message.Version == "2.0" && !message.IsCall() && (message.Method != "" || message.Result != nil || message.Error != nil)
		if r.Context().Err() == nil && (status < http.StatusBadRequest || !unanswerable && r.Method == http.MethodPost) {
			b.write(data)
		}
	}).Header
}

func (b *bridge) write(line []byte) {
	if !bytes.HasSuffix(line, []byte("\n")) {
		line = append(slices.Clip(line), '\n')
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	if _, err := b.out.Write(line); err != nil {
		b.fail(err)
	}
}
