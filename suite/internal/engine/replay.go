package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/reports"
)

// Replay drives a protocol's probes over a report's exchanges. Nothing but the
// settings and the exchanges is believed: what applies is worked out afresh, and
// a request with no recorded answer leaves its checks not run. A protocol that
// Earlier returned reads the evidence as the edition that judged the report did.
func Replay(p *Protocol, report *reports.Report) (*Run, error) {
	options := Options{Target: report.Target, Settings: report.Settings}
	if err := json.Unmarshal(report.Settings.Plan, &options.Plan); err != nil {
		return nil, fmt.Errorf("settings.plan cannot be read: %w", err)
	}
	if options.Plan.MaxItems < 1 {
		return nil, fmt.Errorf("settings.plan.maxItems is %d, which no run can have", options.Plan.MaxItems)
	}
	s, err := newSession(p, options)
	if err != nil {
		return nil, err
	}
	known := report.Suite.Digest == p.Digest()
	if p.digest != "" {
		s.editions = editions{report.Suite.Sent(), report.Suite.Judged()}
	}
	s.recorded = map[exchangeKey][]*Exchange{}
	for i, recorded := range report.Exchanges {
		if recorded.ID != i+1 {
			return nil, fmt.Errorf("exchange %d has the id %d: exchanges were removed or reordered", i+1, recorded.ID)
		}
		if recorded.Response != nil {
			// Probes note the images that they find, and must not write to the caller's report.
			response := *recorded.Response
			recorded.Response = &response
		}
		x := &Exchange{Exchange: recorded, decoder: &s.decoder}
		s.exchanges = append(s.exchanges, x)
		if !x.Superseded {
			key := exchangeKey{x.Probe, x.Step, x.Subject}
			s.recorded[key] = append(s.recorded[key], x)
			s.noteTimeout(x)
		}
	}
	s.stopped = report.Stopped
	run, err := drive(p, s)
	if err != nil {
		return nil, err
	}
	for _, unclaimed := range s.recorded {
		// Otherwise an edit to the settings could hide damning evidence in plain sight.
		if len(unclaimed) > 0 && known {
			s.Stop("the report holds exchanges that its settings do not account for")
		}
	}
	if len(report.Leftovers) > 0 {
		// Only a live run knows the commands that undo them.
		s.leftovers = slices.Clone(report.Leftovers)
	}
	s.started, run.duration = report.StartedAt, report.DurationMS
	return run, nil
}

func (s *Session) recall(req *Request) *Exchange {
	key := exchangeKey{req.Probe.Name, req.Step, req.Subject}
	queue := s.recorded[key]
	if len(queue) == 0 {
		why := &gap{reason: cmp.Or(s.stopped, "the report holds no evidence for it")}
		return s.unsent(req, cmp.Or(s.hanging(req), why))
	}
	s.recorded[key] = queue[1:]
	x := queue[0]
	x.Endpoint, x.Invalid, x.credentials = req.Endpoint, req.Invalid, req.Credentials
	return x
}
