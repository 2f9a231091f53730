package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
	"github.com/mcpconform/mcpconform/schemas"
)

// Entry is one request, with its credentials redacted.
type Entry struct {
	Seq           int64             `json:"seq"`
	Time          time.Time         `json:"time"`
	Method        string            `json:"method"`
	Path          string            `json:"path"`
	Query         string            `json:"query"`
	Endpoint      string            `json:"endpoint"`
	Headers       map[string]string `json:"headers"`
	Body          string            `json:"body"`
	BodyTruncated bool              `json:"bodyTruncated"`
	JSON          json.RawMessage   `json:"json,omitempty"`
	Form          map[string]string `json:"form,omitempty"`
	Status        int               `json:"status"`
	Error         string            `json:"error,omitempty"`
	Faults        []string          `json:"faults"`
	DurationMs    float64           `json:"durationMs"`
	ResponseBytes int64             `json:"responseBytes"`
	Done          bool              `json:"done"`
}

// Page is the answer to a query.
type Page struct {
	// Entries are the newest that match, oldest first.
	Entries []Entry `json:"entries"`
	// Total counts all that match, whatever the limit.
	Total int `json:"total"`
	// Dropped counts the requests that the journal had no room to keep.
	Dropped int64 `json:"dropped"`
}

// Filter picks entries.
type Filter struct {
	after, limit, status             int64
	endpoint, method, path, contains string
	// byStatus tells no filter from 0, the status of a request that has no answer yet.
	byStatus bool
}

// ParseFilter reads a query string. An unknown parameter is an error, lest an assertion pass by a slip.
func ParseFilter(query string) (Filter, error) {
	f := Filter{limit: math.MaxInt64}
	values, err := url.ParseQuery(query)
	if err != nil {
		return f, err
	}
	f.byStatus = values.Get("status") != ""
	texts := map[string]*string{"endpoint": &f.endpoint, "method": &f.method, "path": &f.path, "contains": &f.contains}
	numbers := map[string]*int64{"after": &f.after, "limit": &f.limit, "status": &f.status}
	for name := range values {
		switch value := values.Get(name); {
		case len(values[name]) > 1:
			return f, fmt.Errorf("%.40q is given more than once; a filter takes one value", name)
		case texts[name] != nil:
			*texts[name] = value
		case numbers[name] == nil:
			return f, fmt.Errorf("unknown parameter %.40q; the filters are endpoint, method, path, status, contains, after and limit", name)
		case value != "":
			if *numbers[name], err = strconv.ParseInt(value, 10, 64); err != nil || *numbers[name] < 0 {
				return f, fmt.Errorf("%s: expected a whole number, 0 or more, got %.40q", name, value)
			}
		}
	}
	return f, rest.CheckEndpointID(f.endpoint)
}

// Query returns the entries that a filter picks.
func (j *Journal) Query(filter Filter, redactor Redactor) Page {
	first, records, dropped := j.snapshot(filter.after)
	page := Page{Entries: []Entry{}, Dropped: dropped}
	for i, r := range records {
		if filter.byStatus && filter.status != int64(r.outcome.Status) {
			continue
		}
		if entry := r.entry(first+int64(i), redactor); filter.picks(entry) {
			page.Entries = append(page.Entries, entry)
		}
	}
	page.Total = len(page.Entries)
	page.Entries = page.Entries[max(0, int64(page.Total)-filter.limit):]
	return page
}

// snapshot copies the records after a number, so that requests need not wait while they are parsed.
func (j *Journal) snapshot(after int64) (first int64, records []record, dropped int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	first = max(j.first, min(after, j.next)+1)
	for seq := first; seq < j.next; seq++ {
		r := *j.slot(seq)
		r.text = slices.Clone(r.text)
		records = append(records, r)
	}
	return first, records, j.dropped
}

func (f Filter) picks(e Entry) bool {
	decoded, _ := url.PathUnescape(e.Path)
	return (f.endpoint == "" || f.endpoint == e.Endpoint) &&
		(f.method == "" || strings.EqualFold(f.method, e.Method)) &&
		(f.path == "" || f.path == e.Path || f.path == decoded) &&
		strings.Contains(e.Body, f.contains)
}

func (r record) entry(seq int64, redactor Redactor) Entry {
	head, body, _ := bytes.Cut(r.text, []byte("\n\n"))
	lines := strings.Split(string(head), "\n")
	path, query, _ := strings.Cut(lines[1], "?")
	o := r.outcome
	e := Entry{
		Seq: seq, Time: r.at.UTC(), Method: lines[0], Path: redactor.Text(path), Query: redactor.form(query),
		Endpoint: rest.EndpointID(lines[0], path), Headers: map[string]string{}, BodyTruncated: r.truncated,
		Status: o.Status, Error: o.Cause, Faults: append([]string{}, o.Faults...),
		DurationMs: float64(o.Took.Microseconds()) / 1000, ResponseBytes: o.Sent, Done: o.Done,
	}
	for _, line := range lines[2:] {
		name, value, _ := strings.Cut(line, ":")
		name, value = strings.ToLower(name), redactor.header(name, value)
		if earlier, repeated := e.Headers[name]; repeated {
			value = earlier + ", " + value
		}
		e.Headers[name] = value
	}
	e.Body = redactor.body(string(body))
	if strings.HasPrefix(strings.ToLower(e.Headers["content-type"]), "multipart/") {
		fields, _ := url.ParseQuery(e.Body)
		e.Form = map[string]string{}
		for name := range fields {
			e.Form[name] = redactor.Text(fields.Get(name))
		}
	} else if _, err := schemas.Decode([]byte(e.Body)); err == nil {
		e.JSON = json.RawMessage(e.Body)
	}
	return e
}
