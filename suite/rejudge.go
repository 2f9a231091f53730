package suite

import (
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
	"github.com/mcpconform/mcpconform/suite/internal/transport/httpsse"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// Rejudge judges a report's recorded exchanges again with this build's checks, offline.
// It believes nothing else in the report but its settings, and leaves it unchanged.
// A report of an earlier edition is judged by those of the checks that its edition
// had, with every correction since, and the result's Earlier is set. The result's shell
// commands are written afresh from the requests.
func Rejudge(report *reports.Report) (*reports.Report, error) {
	protocol, err := protocolNamed(report.Protocol)
	if err != nil {
		return nil, err
	}
	earlier, edition := protocol.Earlier(report)
	if earlier == nil {
		return replay(protocol, report, nil)
	}
	uncorrected, err := replay(earlier, report, nil)
	if err != nil {
		return nil, err
	}
	keepUntried(report, uncorrected)
	edition.Uncorrected = uncorrected
	relabelled := *report
	relabelled.Suite.CorrectedTo = reports.Edition
	corrected, err := replay(earlier, &relabelled, nil)
	if err != nil {
		return nil, err
	}
	corrected.Earlier = edition
	return corrected, nil
}

// keepUntried leaves a check not run where an earlier edition did. Edition 1 gave up on a whole group
// of checks when one of the group's requests failed, and this build judges those that it can. So
// a check may be stated as not run for a cause that the evidence bears out, which claims less than it shows.
func keepUntried(stated, judged *reports.Report) {
	found, causes := map[string]*reports.Check{}, map[string]bool{}
	for i := range judged.Checks {
		found[judged.Checks[i].ID] = &judged.Checks[i]
	}
	for _, c := range stated.Checks {
		if now := found[c.ID]; now != nil && now.Status == reports.NotRun {
			causes[c.Message] = true
		}
	}
	for _, c := range stated.Checks {
		now, blocker := found[c.ID], found[c.BlockedBy]
		if c.Status != reports.NotRun || now == nil || now.Status != reports.Passed && now.Status != reports.NotApplicable {
			continue
		}
		// A blocker that the user skipped has no status of its own.
		if causes[c.Message] || judged.Stopped != "" || blocker != nil && (blocker.Broken() || blocker.Status == reports.Excluded) {
			now.Status, now.Message, now.BlockedBy = c.Status, c.Message, c.BlockedBy
		}
	}
	judged.Conclude()
}

func replay(protocol *engine.Protocol, report *reports.Report, earlier *engine.Run) (*reports.Report, error) {
	chosen, err := plan.Read(report.Settings.Plan)
	if err != nil {
		return nil, err
	}
	describe := httpsse.Over(web.Describer(report), nil).Describe
	if chosen.Stdio && report.Protocol == reports.Context {
		describe = stdio.New("", nil).Describe
	}
	run, err := engine.Replay(protocol, report, chosen, describe, earlier)
	if err != nil {
		return nil, err
	}
	return run.Report(Version()), nil
}

// Digest identifies a protocol's set of checks. It is empty for an unknown protocol.
func Digest(name reports.Protocol) string {
	protocol, err := protocolNamed(name)
	if err != nil {
		return ""
	}
	return protocol.Digest()
}
