package engine

import "github.com/mcpconform/mcpconform/reports"

// Findings are those that the check has recorded so far.
func (j *Judge) Findings() []reports.Finding { return j.findings }

// Vacuous makes the check not applicable, unless it found a fault: what it saw had nothing in it to prove.
func (j *Judge) Vacuous(reason string) {
	if len(j.findings) == 0 {
		j.judged, j.gap, j.absent = nil, nil, reason
	}
}
