package suite

import (
	"encoding/json"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/result"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/web"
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
		return replay(protocol, report)
	}
	uncorrected, err := replay(earlier, report)
	if err != nil {
		return nil, err
	}
	edition.Uncorrected = (*result.Report)(uncorrected)
	relabelled := *report
	relabelled.Suite.CorrectedTo = reports.Edition
	corrected, err := replay(earlier, &relabelled)
	if err != nil {
		return nil, err
	}
	corrected.Earlier = edition
	return corrected, nil
}

func replay(protocol *engine.Protocol, report *reports.Report) (*reports.Report, error) {
	run, err := engine.Retrace(protocol, report, describerOf(report))
	if err != nil {
		return nil, err
	}
	return run.Report(Version()), nil
}

func describerOf(report *reports.Report) engine.Transport {
	var plan engine.Plan
	if json.Unmarshal(report.Settings.Plan, &plan) == nil && plan.Stdio && report.Protocol == reports.Context {
		return jsonrpc.NewStdio("", nil)
	}
	return web.Describer(report)
}

// Digest identifies a protocol's set of checks. It is empty for an unknown protocol.
func Digest(name reports.Protocol) string {
	protocol, err := protocolNamed(name)
	if err != nil {
		return ""
	}
	return protocol.Digest()
}
