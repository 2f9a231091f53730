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
		if len(lines) > 0 {
			out.WriteString("::" + kind + " title=" + property.Replace(Line(title)) + "::" + data.Replace(strings.Join(lines, "\n")) + "\n")
		}
	}
	annotate("error", "Left changed on the server", leftoverLines(r)...)
	annotate("error", "The run is incomplete", whyUnfinished(r)...)
	annotate("error", "The baseline is out of date", lists.Map(r.StaleBaseline, staleLine)...)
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
