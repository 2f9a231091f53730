package journal

import (
	"bytes"
	"cmp"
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

// Query returns the entries that a query string picks. An unknown filter is an error, lest an assertion pass by a slip.
func (j *Journal) Query(query string, redactor Redactor) (Page, error) {
	filters, err := url.ParseQuery(query)
	numbers := map[string]int64{"after": 0, "limit": math.MaxInt64, "status": -1}
	if err = cmp.Or(err, readFilters(filters, numbers), rest.CheckEndpointID(filters.Get("endpoint"))); err != nil {
		return Page{}, err
	}
	first, records, dropped := j.snapshot(numbers["after"])
	entries := []Entry{}
	for i, r := range records {
		if status := numbers["status"]; status >= 0 && status != int64(r.outcome.Status) {
			continue
		}
		if entry := r.entry(first+int64(i), redactor); entry.passes(filters) {
			entries = append(entries, entry)
		}
	}
	return Page{entries[max(0, int64(len(entries))-numbers["limit"]):], len(entries), dropped}, nil
}

// readFilters checks the filters, and puts those that are numbers in place of their defaults.
func readFilters(filters url.Values, numbers map[string]int64) (err error) {
	for name, values := range filters {
		switch _, numeric := numbers[name]; {
		case len(values) > 1:
			return fmt.Errorf("%.40q is given more than once; a filter takes one value", name)
		case !numeric && !slices.Contains([]string{"endpoint", "method", "path", "contains"}, name):
			return fmt.Errorf("unknown parameter %.40q; the filters are endpoint, method, path, status, contains, after and limit", name)
		case numeric && values[0] != "":
			if numbers[name], err = strconv.ParseInt(values[0], 10, 64); err != nil || numbers[name] < 0 {
				return fmt.Errorf("%s: expected a whole number, 0 or more, got %.40q", name, values[0])
			}
		}
	}
	return nil
}

// snapshot copies the records after a number, so that requests need not wait while they are parsed.
func (j *Journal) snapshot(after int64) (first int64, records []record, dropped int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	skipped := min(max(after-j.first+1, 0), int64(len(j.records)))
	for _, r := range j.records[skipped:] {
		records = append(records, record{r.at, slices.Clone(r.text), r.truncated, r.outcome})
	}
	return j.first + skipped, records, j.dropped
}

func (e Entry) passes(filters url.Values) bool {
	decoded, _ := url.PathUnescape(e.Path)
	return slices.Contains([]string{"", e.Endpoint}, filters.Get("endpoint")) &&
		strings.EqualFold(cmp.Or(filters.Get("method"), e.Method), e.Method) &&
		slices.Contains([]string{"", e.Path, decoded}, filters.Get("path")) &&
		strings.Contains(e.Body, filters.Get("contains"))
}

func (r record) entry(seq int64, redactor Redactor) Entry {
	head, body, _ := bytes.Cut(r.text, []byte("\n\n"))
	lines := strings.Split(string(head), "\n")
	path, query, _ := strings.Cut(lines[1], "?")
	o := r.outcome
	e := Entry{
		Seq: seq, Time: r.at.UTC(), Method: lines[0], Path: redactor.Text(path), Query: redactor.form(query),
		Endpoint: rest.Resolve(lines[0], path).Endpoint, Headers: map[string]string{}, BodyTruncated: r.truncated,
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
