package render

import (
	"fmt"
	"io"
	"sync"
)

// Progress shows how far the probes have got. It is safe for concurrent use.
type Progress struct {
	out   io.Writer
	width int

	mu       sync.Mutex
	nextLine int
	sent     int
	// awaited is the last wait that a log was told of.
	awaited string
	drawn   bool
	ended   bool
}

// NewProgress redraws one line on a terminal of the given width. With width 0
// it prints a plain line now and then, as suits a log.
func NewProgress(out io.Writer, width int) *Progress {
	return &Progress{out: out, width: width}
}

// Update reports how many requests have been sent, and the latest of them.
// With the same number as before, it reports what the run is waiting for.
func (p *Progress) Update(sent int, doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	status := fmt.Sprintf("Probing: request %d, %s", sent, Line(doing))
	waiting := sent == p.sent
	if p.sent = sent; waiting {
		status = "Probing: " + Line(doing)
	}
	switch {
	case p.width > 0:
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		text := append([]rune{spinner[sent%len(spinner)], ' '}, []rune(status)...)
		// A line that wrapped could not be redrawn.
		_, _ = fmt.Fprint(p.out, eraseLine, string(text[:min(len(text), p.width-1)]))
		p.drawn = true
	case waiting && doing != p.awaited:
		p.awaited = doing
		_, _ = fmt.Fprintln(p.out, status)
	case !waiting && sent >= p.nextLine:
		p.nextLine = sent + max(requestsPerLine, sent/2)
		_, _ = fmt.Fprintln(p.out, status)
	}
}

const requestsPerLine = 40

const eraseLine = "\r\x1b[K"

// End erases the line, and ignores later updates.
func (p *Progress) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = fmt.Fprint(p.out, eraseLine)
	}
	p.drawn, p.ended = false, true
}
