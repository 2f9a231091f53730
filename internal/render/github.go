package render

import (
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/reports/result"
)

// Annotations prints GitHub Actions workflow commands for what needs
// attention. GitHub shows ten of each kind, so one cause gets one.
func Annotations(w io.Writer, r *result.Report) error {
	var out strings.Builder
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(kind, title string, lines ...string) {
		out.WriteString("::" + kind + " title=" + property.Replace(Line(title)) + "::" + data.Replace(strings.Join(lines, "\n")) + "\n")
	}
	for _, left := range r.Leftovers {
		annotate("error", "Left changed on the server", Line(left.What), "Undo with: "+command(left.Undo))
	}
	if why := whyUnfinished(r); why != nil {
		annotate("error", "The run is incomplete", why...)
	}
	if len(r.StaleBaseline) > 0 {
		annotate("error", "The baseline is out of date", lists.Map(r.StaleBaseline, func(e result.StaleEntry) string { return Line(staleLine(e)) })...)
	}
	for _, alike := range byCause(checksWith(r, failed, warned)) {
		kind := "error"
		if alike[0].Status == result.Warned {
			kind = "warning"
		}
		annotate(kind, words.Some(lists.Map(alike, checkID), 1), explain(r, alike[0], causesShown))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
