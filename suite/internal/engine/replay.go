package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// Replay drives a protocol's probes over a report's exchanges. Nothing but the
// settings and the exchanges is believed: what applies is worked out afresh, and
// a request with no recorded answer leaves its checks not run. A protocol that
// Earlier returned reads the evidence as the edition that judged the report did.
func Replay(p *Protocol, report *reports.Report) (*Run, error) { return Retrace(p, report, nil) }

// Retrace is Replay for a report from someone else. A transport, which sends
// nothing, writes every shell command afresh, since the stated ones could do anything.
func Retrace(p *Protocol, report *reports.Report, transport Transport) (*Run, error) {
	options := Options{Transport: transport, Target: report.Target, Settings: report.Settings}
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
		p = p.levelledAs(s.editions.judged)
	}
	if planned := editionOf(report.Settings.Plan); known && report.Suite.Judged() <= reports.Edition && planned != report.Suite.Sent() {
		return nil, fmt.Errorf("%w: it names edition %d, and its plan is of edition %d", reports.ErrInconsistent, report.Suite.Sent(), planned)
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
		if transport != nil {
			x.Curl = ""
		}
		key := exchangeKey{x.Probe, x.Step, x.Subject}
		s.recorded[key] = append(s.recorded[key], x)
		if !x.Superseded {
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
		if known && slices.ContainsFunc(unclaimed, isFinal) {
			s.Stop("the report holds exchanges that its settings do not account for")
		}
	}
	if len(report.Leftovers) > 0 {
		s.leftovers = slices.Clone(report.Leftovers)
	}
	for i := range report.Leftovers {
		// The run tried to undo it, so the command is that of an exchange.
		undo := &s.leftovers[i].Undo
		if tried := slices.IndexFunc(report.Exchanges, func(x reports.Exchange) bool { return x.Curl == *undo }); tried >= 0 {
			*undo = s.exchanges[tried].Curl
		} else if transport != nil {
			*undo = "# The report holds no request that undoes it."
		}
	}
	s.started, run.duration = report.StartedAt, report.DurationMS
	return run, nil
}

func isFinal(x *Exchange) bool { return !x.Superseded }

// redescribe takes the method, the address and any file from the probe. The body and
// the headers are the recorded ones, since a report's plan lacks the inputs of tools.
func (s *Session) redescribe(req Request, x *Exchange) {
	if s.options.Transport == nil {
		return
	}
	if req.Form == nil {
		req.Body, req.Header = x.Request.Body, x.Request.Header.Clone()
		maps.DeleteFunc(req.Header, func(name string, values []string) bool {
			// The transport adds the user's secrets as variables. To curl, a name that starts with @ is a file.
			return slices.Contains(values, redact.Mask) || !httpguts.ValidHeaderFieldName(name) || strings.ContainsAny(strings.Join(values, ""), "\r\n")
		})
	}
	var described reports.Exchange
	s.options.Transport.Describe(&req, &described)
	if x.Curl = described.Curl; req.Follows != nil && req.Follows.Sent() {
		x.Curl = req.Follows.Curl + " && " + x.Curl
	}
}

func (s *Session) recall(req *Request) *Exchange {
	key := exchangeKey{req.Probe.Name, req.Step, req.Subject}
	queue := s.recorded[key]
	final := slices.IndexFunc(queue, isFinal)
	if final < 0 {
		why := &gap{reason: cmp.Or(s.stopped, "the report holds no evidence for it")}
		return s.unsent(req, cmp.Or(s.hanging(req), why))
	}
	for _, attempt := range queue[:final+1] {
		s.redescribe(*req, attempt)
	}
	s.recorded[key] = queue[final+1:]
	x := queue[final]
	x.Endpoint, x.Invalid, x.credentials = req.Endpoint, req.Invalid, req.Credentials
	return x
}
