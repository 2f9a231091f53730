package listen

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"
)

type watchedListener struct {
	net.Listener
	serving context.Context
	stall   time.Duration
}

func (l *watchedListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	tcp, ok := accepted.(*net.TCPConn)
	if !ok {
		return accepted, err
	}
	c := &conn{TCPConn: tcp, stall: l.stall}
	// Browsers open spare connections, for which Shutdown would wait five seconds.
	c.forget = context.AfterFunc(l.serving, func() {
		if !c.used.Load() {
			tcp.Close()
		}
	})
	return c, nil
}

// conn fails a write that makes no progress. The server's WriteTimeout would
// bound a whole answer, and so cut a paced stream.
type conn struct {
	*net.TCPConn
	stall  time.Duration
	used   atomic.Bool
	forget func() bool
	// readBy is the deadline that the next read is to set, in Unix nanoseconds, or 0.
	readBy atomic.Int64
	// renewed is when the deadline was last moved. Only one goroutine writes at a time.
	renewed time.Time
}

// SetReadDeadline puts a future deadline off until a read needs it. Most are replaced
// before then, as a request usually arrives whole, and each would cost a timer.
func (c *conn) SetReadDeadline(deadline time.Time) error {
	if !deadline.IsZero() && time.Until(deadline) > 0 {
		c.readBy.Store(deadline.UnixNano())
		return nil
	}
	c.readBy.Store(0)
	return c.TCPConn.SetReadDeadline(deadline)
}

func (c *conn) Read(p []byte) (int, error) {
	if deadline := c.readBy.Swap(0); deadline != 0 {
		_ = c.TCPConn.SetReadDeadline(time.Unix(0, deadline)) // The read reports a closed connection.
	}
	n, err := c.TCPConn.Read(p)
	if n > 0 {
		c.used.Store(true)
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	if refusal := inEnvelope(p); refusal != nil {
		_, err := c.write(refusal)
		return len(p), err
	}
	return c.write(p)
}

func (c *conn) write(p []byte) (sent int, err error) {
	for {
		// Moving a deadline costs a timer, so it is done now and then.
		if time.Since(c.renewed) > c.stall/8 {
			c.renewed = time.Now()
			_ = c.TCPConn.SetWriteDeadline(c.renewed.Add(c.stall)) // The write reports a closed connection.
		}
		n, err := c.TCPConn.Write(p[sent:])
		if sent += n; n == 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			return sent, err
		}
	}
}

// SetWriteDeadline does nothing, since net/http would clear the deadline after each request.
func (*conn) SetWriteDeadline(time.Time) error { return nil }

func (c *conn) Close() error {
	c.forget()
	return c.TCPConn.Close()
}

// watchStreams drops an HTTP/2 client that reads its connection but gives one stream no room.
func watchStreams(next http.Handler, stall time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 1 {
			next.ServeHTTP(w, r)
			return
		}
		s := &stream{w, http.NewResponseController(w), stall}
		next.ServeHTTP(s, r)
		_ = s.control.SetWriteDeadline(time.Now().Add(stall)) // It covers what is still buffered.
	})
}

type stream struct {
	http.ResponseWriter
	control *http.ResponseController
	stall   time.Duration
}

func (s *stream) inTime(write func() error) error {
	return errors.Join(s.control.SetWriteDeadline(time.Now().Add(s.stall)), write(), s.control.SetWriteDeadline(time.Time{}))
}

func (s *stream) Write(p []byte) (n int, err error) {
	err = s.inTime(func() error {
		n, err = s.ResponseWriter.Write(p)
		return err
	})
	return n, err
}

func (s *stream) FlushError() error { return s.inTime(s.control.Flush) }
