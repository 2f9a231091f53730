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
	// session is that of the handshake. Only the goroutine that receives lines uses it.
	session string

	slots          chan struct{}
	calls, streams sync.WaitGroup
	inFlight       inFlight

	writing sync.Mutex
	out     io.Writer
	fail    context.CancelCauseFunc
}

// ServeStdio answers the lines of in, each of at most maxLine bytes, as POST requests to path.
// It returns when in or ctx ends, or out fails.
func ServeStdio(ctx context.Context, handler http.Handler, path string, maxLine int, in io.Reader, out io.Writer) error {
	serving, stop := context.WithCancelCause(ctx)
	b := &bridge{handler: handler, path: path, slots: make(chan struct{}, maxStdioCalls), out: out, fail: stop}
	// A read of standard input cannot be interrupted, so it has a goroutine that may be left behind.
	lines := make(chan []byte)
	go func() {
		defer close(lines)
		if err := readLines(serving, in, maxLine, lines); err != nil {
			stop(err)
		}
	}()
	for open := true; open; {
		var line []byte
		select {
		case line, open = <-lines:
			if open {
				b.receive(serving, line, maxLine)
			}
		case <-serving.Done():
			open = false
		}
	}
	deadline := time.AfterFunc(maxDrain, func() { stop(nil) })
	b.calls.Wait()
	deadline.Stop()
	stop(nil)
	b.streams.Wait()
	if b.session != "" {
		b.handler.ServeHTTP(newUnframer(func(int, []byte) {}), b.request(context.WithoutCancel(ctx), http.MethodDelete, nil))
	}
	if err := context.Cause(serving); ctx.Err() == nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// readLines sends each line that is not blank. Of a line that is too long it keeps just enough to show that.
func readLines(ctx context.Context, in io.Reader, maxLine int, lines chan<- []byte) error {
	reader := bufio.NewReaderSize(in, 64<<10)
	for {
		var line []byte
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			if part, err = reader.ReadSlice('\n'); len(line) <= maxLine {
				line = append(line, part...)
			}
		}
		if len(line) <= maxLine {
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		}
		if len(line) > 0 {
			select {
			case lines <- line:
			case <-ctx.Done():
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (b *bridge) receive(ctx context.Context, line []byte, maxLine int) {
	if len(line) > maxLine {
		b.write(encode(wire.Message{Version: "2.0", Error: encode(failure(wire.InvalidRequest, "a line is longer than %d bytes", maxLine))}))
		return
	}
	message := wire.ParseMessage(line)
	routing := message.Routing()
	r := b.request(ctx, http.MethodPost, line)
	if revision := routing.Meta.Revision; revision != "" {
		r.Header.Del(wire.SessionHeader)
		r.Header.Set(wire.VersionHeader, revision)
		r.Header.Set(wire.MethodHeader, message.Method)
		r.Header.Set(wire.NameHeader, wire.EncodeHeader(message.Subject()))
	}
	switch {
	case message.Method == "initialize":
		b.initialize(r, message)
	case message.IsCall():
		b.start(r, message)
	default:
		if message.Method == "notifications/cancelled" {
			b.inFlight.cancel(routing.RequestID)
		}
		b.exchange(r, message)
	}
}

// initialize is answered before the next line is read, as that needs its session.
func (b *bridge) initialize(r *http.Request, message *wire.Message) {
	if session := b.exchange(r, message).Get(wire.SessionHeader); session != "" {
		b.session = session
		changes := b.request(r.Context(), http.MethodGet, nil)
		b.streams.Go(func() { b.exchange(changes, &wire.Message{}) })
	}
}

func (b *bridge) start(r *http.Request, message *wire.Message) {
	ctx, cancel := context.WithCancel(r.Context())
	remove := b.inFlight.add(message.ID, cancel)
	run := func() {
		defer remove()
		defer cancel()
		b.exchange(r.WithContext(ctx), message)
	}
	if message.Method == wire.Listen {
		b.streams.Go(run)
		return
	}
	b.slots <- struct{}{}
	b.calls.Go(func() {
		run()
		<-b.slots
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
	answer := newUnframer(func(status int, data []byte) {
		// HTTP can refuse a notification or a response; here nothing may answer one.
		unanswerable := message.Version == "2.0" && !message.IsCall() && (message.Method != "" || message.Result != nil || message.Error != nil)
		if r.Context().Err() == nil && (status < http.StatusBadRequest || !unanswerable && r.Method == http.MethodPost) {
			b.write(data)
		}
	})
	b.handler.ServeHTTP(answer, r)
	answer.finish()
	return answer.header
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
