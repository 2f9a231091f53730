package reports

import (
	"fmt"

	"github.com/mcpconform/mcpconform/internal/render"
)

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
	for _, c := range is.Checks {
		why := c.Message
		if c.Level != earlier[c.ID].Level {
			why = fmt.Sprintf("it is a %s, not a %s; %s", c.Level, earlier[c.ID].Level, why)
		}
		add(Correction{c.ID, earlier[c.ID].Status.Label(), c.Status.Label(), why})
	}
	claimed := was.Claims()
	for i, c := range is.Claims() {
		add(Correction{"the profile " + c.Profile, claimed[i].Standing.Label(), c.Standing.Label(), c.Reason})
	}
	add(Correction{"the verdict", string(was.Verdict), string(is.Verdict), render.Meaning(is.data())})
	return found
}
