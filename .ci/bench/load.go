package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	connections      = 16
	maxRoundRequests = 100_000
)

// A load sends one workload to one server, round after round.
type load struct {
	server   *server
	workload workload
	// requests holds the bytes to send for each prompt, and verified an answer to it that was found right.
	requests, verified [][]byte
	clients            [connections]client
}

// A client is one connection. It only stores answers, so that judging them slows no server's round.
type client struct {
	bodies  bytes.Buffer
	answers []storedAnswer
}

type storedAnswer struct{ prompt, length int }

type roundResult struct {
	requests     int
	elapsed, cpu time.Duration
}

func newLoad(s *server, w workload) (*load, error) {
	l := &load{server: s, workload: w, verified: make([][]byte, len(prompts()))}
	for _, prompt := range prompts() {
		var wire bytes.Buffer
		if err := w.request(s.contender, s.url(), prompt).Write(&wire); err != nil {
			return nil, err
		}
		l.requests = append(l.requests, wire.Bytes())
	}
	return l, nil
}

// round sends requests until it has sent limit or the duration is over, then verifies every answer.
func (l *load) round(limit int, duration time.Duration) (roundResult, error) {
	before, err := l.server.cpuTime()
	if err != nil {
		return roundResult{}, err
	}
	var result roundResult
	result.elapsed, err = l.drive(limit, duration)
	after, cpuErr := l.server.cpuTime()
	if err := cmp.Or(err, cpuErr); err != nil {
		return result, fmt.Errorf("%s: %w", l.server.name, err)
	}
	result.cpu = after - before
	for i := range l.clients {
		c := &l.clients[i]
		result.requests += len(c.answers)
		for _, answer := range c.answers {
			if err := l.verify(answer.prompt, c.bodies.Next(answer.length)); err != nil {
				return result, fmt.Errorf("%s: %w", l.server.name, err)
			}
		}
		c.answers = c.answers[:0]
	}
	return result, nil
}

func (l *load) drive(limit int, duration time.Duration) (time.Duration, error) {
	// One thread leaves the other cores to the server.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var (
		sent  atomic.Int64
		group sync.WaitGroup
		errs  [connections]error
	)
	began := time.Now()
	next := func() (prompt int, more bool) {
		n := int(sent.Add(1))
		return n % len(l.requests), n <= limit && time.Since(began) < duration
	}
	for i := range l.clients {
		group.Go(func() { errs[i] = l.converse(&l.clients[i], began.Add(duration+time.Minute), next) })
	}
	group.Wait()
	return time.Since(began), cmp.Or(errs[:]...)
}

// converse writes to the socket itself: http.Client costs more CPU than the servers that it would measure.
func (l *load) converse(c *client, deadline time.Time, next func() (int, bool)) error {
	connection, err := net.Dial("tcp", l.server.address)
	if err != nil {
		return err
	}
	defer connection.Close()
	if err := connection.SetDeadline(deadline); err != nil {
		return err
	}
	reader := bufio.NewReaderSize(connection, 32<<10)
	for prompt, more := next(); more; prompt, more = next() {
		if _, err := connection.Write(l.requests[prompt]); err != nil {
			return err
		}
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			return err
		}
		length, err := c.bodies.ReadFrom(response.Body)
		if err := cmp.Or(err, response.Body.Close()); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("status %s", response.Status)
		}
		c.answers = append(c.answers, storedAnswer{prompt, int(length)})
	}
	return nil
}

func (l *load) verify(prompt int, body []byte) error {
	if len(body) > 0 && bytes.Equal(body, l.verified[prompt]) {
		return nil
	}
	if err := l.workload.verify(l.server.contender, prompts()[prompt], body); err != nil {
		return fmt.Errorf("%w: %.300q", err, body)
	}
	l.verified[prompt] = bytes.Clone(body)
	return nil
}

var httpClient = &http.Client{Timeout: time.Minute}

// send makes one ordinary request, which must succeed. headers are names and values in turn.
func send(method, url string, body []byte, headers ...string) ([]byte, error) {
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %.300s", method, url, response.Status, answer)
	}
	return answer, err
}
