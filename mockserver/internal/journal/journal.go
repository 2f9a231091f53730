// Package journal keeps a session's latest requests. Recording only copies
// bytes; parsing and redaction wait until someone asks.
package journal

import (
	"net/http"
	"net/url"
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

// Journal is a ring of records, bounded in number and in bytes. It is safe for concurrent use.
type Journal struct {
	// total counts the bytes of all the journals of a server.
	total *atomic.Int64

	mu sync.Mutex
	// ring holds the records numbered first to next-1, record n at n % len(ring).
	ring           []record
	first, next    int64
	bytes, dropped int64
	closed         bool
}

// New returns an empty journal that counts its bytes in total.
func New(total *atomic.Int64) *Journal { return &Journal{total: total, first: 1, next: 1} }

func (j *Journal) slot(seq int64) *record { return &j.ring[seq%int64(len(j.ring))] }

// Begin records a request as it arrives, and returns its number.
func (j *Journal) Begin(r *http.Request, body []byte, at time.Time) int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return 0
	}
	before := j.bytes
	var text []byte
	if j.next-j.first == maxRecords {
		text = j.dropOldest()[:0]
	}
	j.makeRoom()
	kept := body[:min(len(body), maxBody)]
	text = append(appendHead(text, r), kept...)
	if cap(text) > 2*len(text)+recordOverhead {
		text = append([]byte(nil), text...)
	}
	*j.slot(j.next) = record{at: at, text: text, truncated: len(kept) < len(body)}
	j.next++
	j.settle(before, cap(text)+recordOverhead)
	return j.next - 1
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

// makeRoom grows a full ring, so that a session with few requests stays small.
func (j *Journal) makeRoom() {
	if j.next-j.first < int64(len(j.ring)) {
		return
	}
	grown := make([]record, min(max(2*len(j.ring), 4), maxRecords))
	for seq := j.first; seq < j.next; seq++ {
		grown[seq%int64(len(grown))] = *j.slot(seq)
	}
	j.ring = grown
}

// settle counts added bytes, drops what no longer fits, and passes the change on to the total.
func (j *Journal) settle(before int64, added int) {
	for j.bytes += int64(added); j.bytes > maxBytes; {
		j.dropOldest()
	}
	if j.bytes != before {
		j.total.Add(j.bytes - before)
	}
}

// dropOldest returns the dropped record's memory for reuse.
func (j *Journal) dropOldest() []byte {
	oldest := j.slot(j.first)
	text := oldest.text
	*oldest = record{}
	j.first++
	j.dropped++
	j.bytes -= int64(cap(text) + recordOverhead)
	return text
}

// Update notes the outcome of a request, if its record is still there.
func (j *Journal) Update(seq int64, outcome Outcome) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if seq >= j.first {
		j.slot(seq).outcome = outcome
	}
}

// SetForm gives the record of an upload its fields, which are known only once it has been read.
func (j *Journal) SetForm(seq int64, form url.Values) {
	body := form.Encode()
	j.mu.Lock()
	defer j.mu.Unlock()
	if seq >= j.first {
		r := j.slot(seq)
		size := cap(r.text)
		r.text, r.truncated = append(r.text, body[:min(len(body), maxBody)]...), len(body) > maxBody
		j.settle(j.bytes, cap(r.text)-size)
	}
}

// Clear forgets every record. Numbers go on from where they were.
func (j *Journal) Clear() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.empty()
	j.dropped = 0
}

// Drop gives up every record for want of room, which queries then report.
func (j *Journal) Drop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.empty()
}

// Close gives up every record, and takes no more.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.empty()
	j.closed = true
}

func (j *Journal) empty() {
	j.total.Add(-j.bytes)
	j.dropped += j.next - j.first
	j.ring, j.first, j.bytes = nil, j.next, 0
}
