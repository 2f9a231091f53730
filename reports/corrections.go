package reports

import (
	"fmt"
	"strings"

	"github.com/mcpconform/mcpconform/internal/render"
)

// corrections has a sentence for each result on which two readings of the same evidence by the same checks differ.
func corrections(before, now *Report) (found []string) {
	add := func(what, was, is, why string) {
		if was != is {
			found = append(found, strings.TrimSuffix(fmt.Sprintf("%s was %s, and is %s: %s", what, was, is, why), ": "))
		}
	}
	earlier := before.checksByID()
	for _, c := range now.Checks {
		why := c.Message
		if c.Level != earlier[c.ID].Level {
			why = fmt.Sprintf("it is a %s, not a %s; %s", c.Level, earlier[c.ID].Level, why)
		}
		add(c.ID, earlier[c.ID].Status.Label(), c.Status.Label(), why)
	}
	claimed := before.Claims()
	for i, c := range now.Claims() {
		add("the profile "+c.Profile, claimed[i].Standing.Label(), c.Standing.Label(), c.Reason)
	}
	add("the verdict", string(before.Verdict), string(now.Verdict), render.Meaning(&now.Report))
	return found
}
