package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	// excerpt is how much is kept of an answer that cannot be judged, and the size that always fits.
	excerpt = 16 << 10
	// largeBody is the size past which answers are read one at a time, to bound memory.
	largeBody = 1 << 20
	// endlessFactor times the size limit is read before an answer counts as endless.
	endlessFactor = 8
	maxChunks     = 2000
	// unaskedStream is how long a GET listens to an event stream that nobody asked for.
	unaskedStream = 500 * time.Millisecond
)

var (
	errListened = errors.New("listened long enough")
	errTooLarge = errors.New("too large to judge")
	errEndless  = errors.New("the answer did not end")
)

// bodyStore reads answers within a limit for each and a limit for the run.
type bodyStore struct {
	limit int
	room  atomic.Int64
	turn  chan struct{}
}

func newBodyStore(limit int) *bodyStore {
	store := &bodyStore{limit: limit, turn: make(chan struct{}, 1)}
	store.room.Store(int64(limit + limit/2))
	return store
}

// read fills in the answer's body and, for an event stream, how it arrived.
func (s *bodyStore) read(ctx context.Context, clock *clock, req *engine.Request, response *http.Response, into *reports.Response) error {
	stream := engine.MediaType(response.Header.Get("Content-Type")) == "text/event-stream"
	listen := req.Listen
	if listen == 0 && req.Enough == nil && req.Method == http.MethodGet {
		listen = unaskedStream
	}
	if stream && listen > 0 {
		defer time.AfterFunc(listen, func() { clock.cancel(errListened) }).Stop()
	}
	enough := func() bool { return stream && req.Enough != nil && req.Enough(into.Body) }
	if enough() {
		return nil
	}
	body, err := decompressed(response)

	block, large := make([]byte, excerpt), false
	for err == nil && len(into.Body) <= s.limit {
		var n int
		n, err = body.Read(block)
		into.Body = append(into.Body, block[:n]...)
		if stream && n > 0 {
			chunk := reports.Chunk{AtMS: engine.Milliseconds(time.Since(clock.began)), End: len(into.Body)}
			into.Chunks = append(into.Chunks[:min(len(into.Chunks), maxChunks-1)], chunk)
			if enough() {
				err = io.EOF
			}
		}
		if !large && len(into.Body) > largeBody {
			large = true
			clock.pausedDuring(func() { s.turn <- struct{}{} })
			defer func() { <-s.turn }() // It is deferred once, and held to the end.
		}
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(context.Cause(ctx), errListened):
		return s.keep(into)
	case err == nil:
		return s.drain(body)
	}
	return err
}

// decompressed undoes gzip here and not in net/http, which would drop the header from the evidence.
func decompressed(response *http.Response) (io.Reader, error) {
	if !strings.HasSuffix(strings.ToLower(response.Header.Get("Content-Encoding")), "gzip") {
		return response.Body, nil
	}
	return gzip.NewReader(response.Body)
}

func (s *bodyStore) keep(into *reports.Response) error {
	size := int64(len(into.Body))
	if size > excerpt && s.room.Add(-size) < 0 {
		s.room.Add(size)
		return fmt.Errorf("%w: the run's answers pass %d MiB in all; raise --max-body or lower --max-items", errTooLarge, (s.limit+s.limit/2)>>20)
	}
	return nil
}

// drain tells an answer that is merely too large for us from one that never ends.
func (s *bodyStore) drain(body io.Reader) error {
	_, err := io.CopyN(io.Discard, body, int64(s.limit)*(endlessFactor-1))
	switch {
	case err == nil:
		return fmt.Errorf("%w within %d MiB", errEndless, s.limit*endlessFactor>>20)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: the answer is over %d MiB; raise --max-body", errTooLarge, s.limit>>20)
	}
	return err
}

func keepExcerpt(into *reports.Response) {
	if len(into.Body) <= excerpt {
		return
	}
	into.Body = bytes.Clone(into.Body[:excerpt])
	into.Chunks = slices.DeleteFunc(into.Chunks, func(chunk reports.Chunk) bool { return chunk.End > excerpt })
}
