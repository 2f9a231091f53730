package suite

import (
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// Rejudge judges a report's recorded exchanges again with this build's checks, offline.
// It believes nothing else in the report but its settings, and leaves it unchanged.
func Rejudge(report *reports.Report) (*reports.Report, error) {
	protocol, err := protocolNamed(report.Protocol)
	if err != nil {
		return nil, err
	}
	run, err := engine.Replay(protocol, report)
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
