package reports

import (
	"cmp"
	"fmt"
)

// Edition numbers this build's set of checks. It rises with each release that adds or corrects one.
const Edition = 2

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

func (s Suite) editionInWords() string {
	words := fmt.Sprintf("edition %d", s.Sent())
	if s.CorrectedTo != 0 {
		words += fmt.Sprintf(", read with the corrections of edition %d", s.CorrectedTo)
	}
	return words
}

// EarlierEdition is how a report's own edition of the checks differs from this build's.
type EarlierEdition struct {
	// Uncorrected is the evidence as the edition that judged the report reads it.
	Uncorrected *Report
	// NotCovered has the ids of the checks that were added since.
	NotCovered []string
	// Edited means that the report does not state the checks which its edition had.
	Edited bool
}

// Correction is a result that was right by its edition, and that this build reads differently.
type Correction struct {
	// What is a check's id, "the verdict" or "the profile" and its name.
	What, Was, Is, Why string
}

// String is the correction on one line.
func (c Correction) String() string {
	text := fmt.Sprintf("%s was %s, and is %s", c.What, c.Was, c.Is)
	if c.Why != "" {
		text += ": " + c.Why
	}
	return text
}

// corrections compares two readings of the same evidence by the same checks.
func corrections(was, is *Report) []Correction {
	var found []Correction
	add := func(c Correction) {
		if c.Was != c.Is {
			found = append(found, c)
		}
	}
	earlier := was.checksByID()
	for _, c := range is.checks(nil) {
		why := c.Message
		if c.Level != earlier[c.ID].Level {
			why = fmt.Sprintf("it is a %s, not a %s; %s", c.Level, earlier[c.ID].Level, why)
		}
		add(Correction{c.ID, outcome(earlier[c.ID].Status).Label(), outcome(c.Status).Label(), why})
	}
	claimed := was.Claims()
	for i, c := range is.Claims() {
		add(Correction{"the profile " + c.Profile, claimed[i].Standing.Label(), c.Standing.Label(), c.Reason})
	}
	add(Correction{"the verdict", string(was.Verdict), string(is.Verdict), is.meaning()})
	return found
}
