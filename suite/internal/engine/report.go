package engine

import (
	"time"

	"github.com/mcpconform/mcpconform/reports"
)

// Report judges whatever is left and returns the whole result, without secrets.
func (r *Run) Report(version string) *reports.Report {
	s := r.session
	report := &reports.Report{
		FormatVersion: reports.FormatVersion,
		Suite:         reports.Suite{Version: version, Edition: s.editions.sent, Digest: r.Protocol.Digest()},
		Protocol:      r.Protocol.Name,
		Target:        s.options.Target,
		StartedAt:     s.started.UTC().Truncate(time.Millisecond),
		DurationMS:    r.duration,
		Settings:      s.selection.Settings,
		Stopped:       s.stopped,
		Notes:         s.notes,
		Advice:        r.advice(),
		Leftovers:     s.leftovers,
		Exchanges:     r.Exchanges(),
	}
	if s.editions.judged != s.editions.sent {
		report.Suite.CorrectedTo = s.editions.judged
	}
	report.Settings.Plan = withEdition(s.Plan.stored(s.options.Secrets), s.editions.sent)
	for _, i := range r.Protocol.ReadingOrder() {
		report.Checks = append(report.Checks, r.Result(i))
	}
	s.options.Secrets.Summary(report)
	report.Conclude()
	return report
}
