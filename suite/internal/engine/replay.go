package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// recording is a report's exchanges, as a replay finds them.
type recording struct {
	// mu is for a probe that listens to a stream while it sends.
	mu sync.Mutex
	// queues holds the attempts that no probe has asked for yet.
	queues   map[exchangeKey][]*Exchange
	probes   map[string]bool
	timedOut []*Exchange
	// describe writes the command that repeats a request.
	describe func(*Request, *reports.Exchange)
}

type exchangeKey struct{ probe, step, subject string }

func (r *recording) holds(probe string) bool { return r != nil && r.probes[probe] }

// Replay runs a protocol's probes over a report's exchanges. Nothing but the
// settings and the exchanges is believed: what applies is worked out afresh, and
// a request with no recorded answer leaves its checks not run. describe writes every shell
// command afresh, since the stated ones could do anything. A protocol that
// Earlier returned reads the evidence as the edition that judged the report did.
// earlier, if any, is the run that made the report, whose work need not be done again.
func Replay(p *Protocol, report *reports.Report, plan any, describe func(*Request, *reports.Exchange), earlier *Run) (*Run, error) {
	options := Options{Target: report.Target, Settings: report.Settings, Plan: plan}
	s, err := newSession(p, options)
	if err != nil {
		return nil, err
	}
	known := report.Suite.Digest == p.Digest()
	if p.digest != "" {
		s.editions = editions{report.Suite.Sent(), report.Suite.Judged()}
	}
	if planned := editionOf(report.Settings.Plan); known && report.Suite.Judged() <= reports.Edition && planned != report.Suite.Sent() {
		return nil, fmt.Errorf("%w: it names edition %d, and its plan is of edition %d", reports.ErrInconsistent, report.Suite.Sent(), planned)
	}
	if !s.Sends(2) {
		s.selection.inUse = s.selection.allowed
	}
	s.recorded = &recording{queues: map[exchangeKey][]*Exchange{}, probes: map[string]bool{}, describe: describe}
	for i, recorded := range report.Exchanges {
		if recorded.ID != i+1 {
			return nil, fmt.Errorf("exchange %d has the id %d: exchanges were removed or reordered", i+1, recorded.ID)
		}
		if recorded.Response != nil {
			// Probes note the images that they find, and must not write to the caller's report.
			response := *recorded.Response
			recorded.Response = &response
		}
		x := &Exchange{Exchange: recorded, asked: &Request{}, cache: &s.cache, memo: &sync.Map{}}
		if earlier != nil && bytes.Equal(x.Body(), earlier.session.exchanges[i].Body()) {
			x.memo = earlier.session.exchanges[i].memo
		}
		s.exchanges, x.Curl = append(s.exchanges, x), ""
		key := exchangeKey{x.Probe, x.Step, x.Subject}
		s.recorded.queues[key], s.recorded.probes[x.Probe] = append(s.recorded.queues[key], x), true
		if x.TimedOut() && !x.Superseded {
			s.recorded.timedOut = append(s.recorded.timedOut, x)
		}
	}
	s.stopped = report.Stopped
	run, err := s.run(p)
	if err != nil {
		return nil, err
	}
	for _, unclaimed := range s.recorded.queues {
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
		} else {
			*undo = "# The report holds no request that undoes it."
		}
	}
	s.started, run.duration = report.StartedAt, report.DurationMS
	return run, nil
}

func isFinal(x *Exchange) bool { return !x.Superseded }

// redescribe takes the method, the address and any file from the probe. The body and
// the headers are the recorded ones, since a report's plan lacks the inputs of tools.
func (r *recording) redescribe(x *Exchange) {
	req := *x.asked
	if req.Form == nil {
		req.Body, req.Header = x.Request.Body, x.Request.Header.Clone()
		maps.DeleteFunc(req.Header, func(name string, values []string) bool {
			// The transport adds the user's secrets as variables. To curl, a name that starts with @ is a file.
			return slices.Contains(values, redact.Mask) || !httpguts.ValidHeaderFieldName(name) || strings.ContainsAny(strings.Join(values, ""), "\r\n")
		})
	}
	var described reports.Exchange
	r.describe(&req, &described)
	x.Curl = described.Curl
	x.prefixCommand()
}

func (s *Session) recall(req *Request) *Exchange {
	r, key := s.recorded, exchangeKey{req.Probe, req.Step, req.Subject}
	r.mu.Lock()
	defer r.mu.Unlock()
	queue := r.queues[key]
	final := slices.IndexFunc(queue, isFinal)
	if final < 0 {
		if cause := cmp.Or(req.Lost, r.timeoutBehind(req)); cause != nil {
			return s.NewExchange(req).InvalidateBy(cause)
		}
		return s.NewExchange(req).Invalidate(cmp.Or(s.Stopped(), "the report holds no evidence for it"))
	}
	for _, attempt := range queue[:final+1] {
		attempt.asked = req
		r.redescribe(attempt)
	}
	r.queues[key] = queue[final+1:]
	x := queue[final]
	x.Endpoint, x.Invalid = req.Endpoint, req.Invalid
	return x
}

// timeoutBehind returns the time-out that accounts for a request of which there is no record.
func (r *recording) timeoutBehind(req *Request) *Exchange {
	for _, accounts := range []func(*Exchange) bool{
		func(x *Exchange) bool { return x.Endpoint == req.Endpoint && x.Probe == req.Probe },
		func(x *Exchange) bool {
			return x.Endpoint == req.Endpoint && req.Endpoint != "" || x.Inference && req.Inference
		},
	} {
		if i := slices.IndexFunc(r.timedOut, accounts); i >= 0 {
			return r.timedOut[i]
		}
	}
	return nil
}
