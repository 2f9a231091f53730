package result

import "cmp"

// Suite identifies the checks that judged a run.
type Suite struct {
	Version string `json:"version"`
	// Edition is that of the checks which made the run. Format version 1 leaves it out: see Sent.
	Edition int `json:"edition,omitempty"`
	// CorrectedTo is set when the evidence was judged again with a later edition's corrections.
	CorrectedTo int `json:"correctedTo,omitempty"`
	// Digest is "sha256:" and a hash that identifies the edition's checks for the protocol.
	Digest string `json:"digest"`
}

// Sent is the edition that made the run's requests, and whose checks the report has.
func (s Suite) Sent() int { return cmp.Or(s.Edition, 1) }

// Judged is the edition whose reading of the evidence the report gives.
func (s Suite) Judged() int { return cmp.Or(s.CorrectedTo, s.Sent()) }
