package engine

import (
	"fmt"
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
		Exchanges:     r.Sent(),
	}
	if s.editions.judged != s.editions.sent {
		report.Suite.CorrectedTo = s.editions.judged
	}
	if s.recorded == nil {
		report.Settings.Plan = withEdition(report.Settings.Plan)
	}
	for i := range r.Protocol.Checks {
		report.Checks = append(report.Checks, r.Result(i))
	}
	// Nothing is judged after this, and a replay may need the memory.
	r.evidence = nil
	clear(s.cache.kept)
	s.options.Secrets.Summary(report)
	report.Conclude()
	return report
}

// Planned is what a dry run would have sent beyond its reads.
func (r *Run) Planned() []reports.Exchange {
	for i := range r.session.planned {
		r.session.options.Secrets.Exchange(&r.session.planned[i])
	}
	return r.session.planned
}

// Sent is everything that was sent, without secrets.
func (r *Run) Sent() []reports.Exchange {
	exchanges := make([]reports.Exchange, len(r.session.exchanges))
	for i, x := range r.session.exchanges {
		exchanges[i] = x.Exchange
		r.session.options.Secrets.Exchange(&exchanges[i])
	}
	return exchanges
}

// Note adds to what the report says about the run.
func (r *Run) Note(note string) { r.session.Note(note) }

func (r *Run) advice() string {
	chosen := r.session.selection
	var missing Effect
	for i := range r.Protocol.Checks {
		if c := &r.Protocol.Checks[i]; chosen.exclusion(c) == "" {
			missing |= chosen.forbidden(c)
		}
	}
	if missing == 0 {
		return ""
	}
	return fmt.Sprintf("This run only read. To run the rest, add --allow all (or --allow %s); to judge the reads alone, add --allow none.", missing)
}
