package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
)

// enlarged repeats a stored run, so that it has that many times the checks and exchanges.
func enlarged(b *testing.B, times int) *Report {
	r, err := Read(storedReport)
	if err != nil {
		b.Fatal(err)
	}
	checks, exchanges := r.Checks, r.Exchanges
	for round := 1; round < times; round++ {
		shift := func(id int) int { return id + round*len(exchanges) }
		for _, e := range exchanges {
			e.ID = shift(e.ID)
			r.Exchanges = append(r.Exchanges, e)
		}
		for _, c := range checks {
			c.ID, c.Evidence = fmt.Sprint(c.ID, round), lists.Map(c.Evidence, shift)
			c.Findings = lists.Map(c.Findings, func(f Finding) Finding { f.Exchange = shift(f.Exchange); return f })
			r.Checks = append(r.Checks, c)
		}
	}
	r.Conclude()
	return r
}

func BenchmarkReports(b *testing.B) {
	for _, times := range []int{1, 10} {
		r := enlarged(b, times)
		text := []byte(rendered(b, r.WriteJSON))
		jobs := renderers(r)
		jobs["parse"] = func(io.Writer) error { _, err := Parse(text); return err }
		jobs["diff"] = func(w io.Writer) error {
			d, _ := Compare(r, r)
			return render.Terminal{}.WriteDiff(w, d, false)
		}
		for _, name := range slices.Sorted(maps.Keys(jobs)) {
			b.Run(fmt.Sprintf("%s/%dx", name, times), func(b *testing.B) {
				for b.Loop() {
					if err := jobs[name](io.Discard); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
