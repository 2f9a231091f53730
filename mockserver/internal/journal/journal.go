// Package journal keeps a session's latest requests. Recording only copies
// bytes; parsing and redaction wait until someone asks.
package journal

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxRecords = 1000
	maxBytes   = 4 << 20
	maxBody    = 64 << 10
	// recordOverhead is roughly the size of a record beside its text.
	recordOverhead = 200
)

// Outcome is what became of a request so far.
type Outcome struct {
	Status int
	// Cause is the message of an error answer, already redacted.
	Cause  string
	Faults []string
	Took   time.Duration
	Sent   int64
	Done   bool
}

type record struct {
	at time.Time
	// text is the method, the path with its query and each header, a line each; then an empty line and the body.
	text      []byte
	truncated bool
	outcome   Outcome
}

// Journal is a queue of records, bounded in number and in bytes. It is safe for concurrent use.
type Journal struct {
	// total counts the bytes of all the journals of a server.
	total *atomic.Int64

	mu sync.Mutex
	// records are numbered from first.
	records              []*record
	first                int64
	bytes, room, dropped int64
}

// New returns an empty journal that counts its bytes in total.
func New(total *atomic.Int64) *Journal { return &Journal{total: total, first: 1, room: maxBytes} }

// Begin records a request as it arrives, and returns its number.
func (j *Journal) Begin(r *http.Request, body []byte, at time.Time) int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	var next *record
	if len(j.records) == maxRecords {
		next = j.dropOldest() // Its memory is used again.
	} else {
		next = &record{}
	}
	text := append(appendHead(next.text[:0], r), body[:min(len(body), maxBody)]...)
	if cap(text) > 2*len(text)+recordOverhead {
		text = slices.Clone(text)
	}
	*next = record{at: at, text: text, truncated: len(body) > maxBody}
	j.records = append(j.records, next)
	j.count(cap(text) + recordOverhead)
	j.shrink(j.room)
	return j.first + int64(len(j.records)) - 1
}

func appendHead(text []byte, r *http.Request) []byte {
	text = append(append(text, r.Method...), '\n')
	text = append(append(append(append(text, r.URL.EscapedPath()...), '?'), r.URL.RawQuery...), '\n')
	for name, values := range r.Header {
		for _, value := range values {
			text = append(append(append(append(text, name...), ':'), value...), '\n')
		}
	}
	return append(text, '\n')
}

func (j *Journal) count(bytes int) {
	j.bytes += int64(bytes)
	j.total.Add(int64(bytes))
}

func (j *Journal) shrink(room int64) {
	for j.bytes > room {
		j.dropOldest()
	}
}

func (j *Journal) dropOldest() (oldest *record) {
	oldest, j.records[0] = j.records[0], nil
	j.records, j.first, j.dropped = j.records[1:], j.first+1, j.dropped+1
	j.count(-cap(oldest.text) - recordOverhead)
	return oldest
}

// Update notes the outcome of a request, if its record is still there. The fields of an upload are known only by then.
func (j *Journal) Update(seq int64, outcome Outcome, form url.Values) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if seq < j.first {
		return
	}
	r := j.records[seq-j.first]
	if r.outcome = outcome; form != nil {
		size, body := cap(r.text), form.Encode()
		r.text, r.truncated = append(r.text, body[:min(len(body), maxBody)]...), len(body) > maxBody
		j.count(cap(r.text) - size)
		j.shrink(j.room)
	}
}

// Clear forgets every record. Numbers go on from where they were.
func (j *Journal) Clear() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.shrink(0)
	j.dropped = 0
}

// Drop gives up every record for want of room, which queries then report. If that is for good, it keeps no more.
func (j *Journal) Drop(forGood bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.shrink(0); forGood {
		j.room = 0
	}
}
