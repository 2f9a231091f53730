package core

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// The headers by which one request chooses its own seed and timing.
const (
	seedHeader   = "X-Mock-Seed"
	timingHeader = "X-Mock-Timing"
)

// Request is a session as one request finds it, with the seed and timing that its headers choose.
type Request struct {
	*State
	Seed    uint64
	timing  config.Timing
	session *Session
}

// Begin reads the headers of a request.
func (s *Session) Begin(header http.Header) (r Request, err error) {
	now := s.State()
	r = Request{State: now, Seed: *cmp.Or(now.ownSeed, new(cmp.Or(s.service.Seed, now.seed))), session: s}
	if values := header[seedHeader]; len(values) > 0 {
		if r.Seed, err = strconv.ParseUint(values[0], 10, 64); err != nil {
			return r, Invalid("%s: expected a whole number, 0 or more, got %.40q", seedHeader, values[0])
		}
	}
	if values := header[timingHeader]; len(values) > 0 {
		if r.timing, err = config.ParseTiming(values[0]); err != nil {
			return r, Invalid("%s: %v", timingHeader, err)
		}
	}
	return r, nil
}
