// Package sse parses a recorded event stream as the WHATWG HTML standard says.
// It also reports what a client would drop silently, which is what a check needs.
package sse

import (
	"bytes"
	"iter"
)

// Event is one dispatched event.
type Event struct {
	// Name is the event field; it is empty for the default, "message".
	Name string
	ID   string
	Data string
	// End is the offset just past the blank line that dispatched it.
	End int
	// Unfinished marks data that the stream ended on, which no client delivers.
	Unfinished bool
}

// Events yields a stream's events in order. An unfinished one can only come last.
func Events(stream []byte) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var event Event
		var data []byte
		rest := bytes.TrimPrefix(stream, []byte("\uFEFF"))
		for len(rest) > 0 {
			var line []byte
			line, rest = cutLine(rest)
			if len(line) > 0 {
				field, value, _ := bytes.Cut(line, []byte(":"))
				value = bytes.TrimPrefix(value, []byte(" "))
				switch string(field) {
				case "data":
					data = append(append(data, value...), '\n')
				case "event":
					event.Name = string(value)
				case "id":
					if bytes.IndexByte(value, 0) < 0 {
						event.ID = string(value)
					}
				}
				continue
			}
			if len(data) > 0 {
				event.Data, event.End = string(data[:len(data)-1]), len(stream)-len(rest)
				if !yield(event) {
					return
				}
			}
			event, data = Event{ID: event.ID}, data[:0]
		}
		if len(data) > 0 {
			event.Data, event.End, event.Unfinished = string(data[:len(data)-1]), len(stream), true
			yield(event)
		}
	}
}

// Finished is the stream up to its last blank line. A client commits nothing after that, not even an id.
func Finished(stream []byte) []byte {
	end := 0
	for rest := stream; len(rest) > 0; {
		var line []byte
		if line, rest = cutLine(rest); len(line) == 0 {
			end = len(stream) - len(rest)
		}
	}
	return stream[:end]
}

// Values has the value of each line that sets a field, such as id or retry, whether or not an event comes of it.
func Values(stream []byte, field string) (values []string) {
	for rest := bytes.TrimPrefix(stream, []byte("\uFEFF")); len(rest) > 0; {
		var line []byte
		line, rest = cutLine(rest)
		if value, found := bytes.CutPrefix(line, []byte(field+":")); found {
			values = append(values, string(bytes.TrimPrefix(value, []byte(" "))))
		}
	}
	return values
}

// cutLine splits at the first LF, CR or CRLF.
func cutLine(text []byte) (line, rest []byte) {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return text, nil
	}
	if bytes.HasPrefix(text[end:], []byte("\r\n")) {
		return text[:end], text[end+2:]
	}
	return text[:end], text[end+1:]
}
