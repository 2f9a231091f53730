package reports

import (
	"io"
	"strings"
)

// WriteAnnotations prints GitHub Actions workflow commands for what needs
// attention. GitHub shows ten of each kind, so one cause gets one.
func (r *Report) WriteAnnotations(w io.Writer) error {
	var out strings.Builder
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(kind, title string, lines ...string) {
		out.WriteString("::" + kind + " title=" + property.Replace(line(title)) + "::" + data.Replace(strings.Join(lines, "\n")) + "\n")
	}
	for _, left := range r.Leftovers {
		annotate("error", "Left changed on the server", line(left.What), "Undo with: "+command(left.Undo))
	}
	if r.unfinished() {
		annotate("error", "The run is incomplete", r.whyUnfinished()...)
	}
	if len(r.StaleBaseline) > 0 {
		annotate("error", "The baseline is out of date", mapSlice(r.StaleBaseline, func(e StaleEntry) string { return line(e.sentence()) })...)
	}
	for _, alike := range byCause(r.checksWith(outcome(Failed), outcome(Warned))) {
		kind := "error"
		if alike[0].Status == Warned {
			kind = "warning"
		}
		annotate(kind, someOf(mapSlice(alike, checkID), 1), r.explain(alike[0], causesShown))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
