package reports

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

// Progress shows how far the probes have got. It is safe for concurrent use.
type Progress struct {
	out   io.Writer
	width int

	mu      sync.Mutex
	quarter int
	drawn   bool
	ended   bool
}

// NewProgress redraws one line on a terminal of the given width. With width 0
// it prints a plain line for each quarter of the work, as suits a log.
func NewProgress(out io.Writer, width int) *Progress {
	return &Progress{out: out, width: width, quarter: -1}
}

// Update reports that done of total probes have ended, and what is under way.
func (p *Progress) Update(done, total int, doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	total = max(total, done, 1)
	if p.width > 0 {
		const cells = 20
		filled := cells * done / total
		text := []rune(fmt.Sprintf("Probing %s%s %d/%d %s", strings.Repeat("━", filled), strings.Repeat("·", cells-filled), done, total, line(doing)))
		// A line that wrapped could not be redrawn.
		_, _ = fmt.Fprint(p.out, eraseLine, string(text[:min(len(text), p.width-1)]))
		p.drawn = true
	} else if quarter := 4 * done / total; quarter > p.quarter && done < total {
		p.quarter = quarter
		_, _ = fmt.Fprintf(p.out, "Probing: %d of %d done\n", done, total)
	}
}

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
