package result

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
)

// Standing is how far a run supports a profile.
type Standing string

const (
	// Strict means every check of the profile that applies ran and held.
	Strict Standing = "strict"
	// Conformant means every check of the profile that applies was tried, and every must held.
	Conformant Standing = "conformant"
	// Withheld means a must was broken, or the run cannot tell.
	Withheld Standing = "withheld"
	// NotOffered means the server has nothing that the profile covers.
	NotOffered Standing = "not-offered"
)

// Label is the standing in words.
func (s Standing) Label() string { return strings.ReplaceAll(string(s), "-", " ") }

// coreProfile is the one on which every other profile rests.
const coreProfile = "core"

// Claim is what a run shows about one profile.
type Claim struct {
	Profile  string   `json:"profile"`
	Standing Standing `json:"standing"`
	// Reason says what kept the profile from the next level up.
	Reason string `json:"reason,omitempty"`
}

// Earned reports whether the profile is claimed, at either level.
func (c Claim) Earned() bool { return c.Standing == Strict || c.Standing == Conformant }

// Claims judges each profile that the checks name, core first. Whether the run was strict plays no part.
func (r *Report) Claims() []Claim {
	core := lists.Where(r.Checks, func(c *Check) bool { return c.Profile == coreProfile })
	others := lists.Where(r.Checks, func(c *Check) bool { return c.Profile != coreProfile })
	profiles := lists.GroupBy(slices.Concat(core, others), func(c *Check) string { return c.Profile })
	return lists.Map(profiles, func(own []*Check) Claim { return r.claim(own, core) })
}

func (r *Report) claim(own, core []*Check) Claim {
	claim := Claim{Profile: own[0].Profile, Standing: Withheld}
	if !slices.ContainsFunc(own, func(c *Check) bool { return c.Status != NotApplicable }) {
		return Claim{claim.Profile, NotOffered, own[0].Message}
	}
	obstacle := func(level Level) string {
		if inCore := shortfall(core, level); inCore != "" {
			return cmp.Or(shortfall(own, level), "in core, "+inCore)
		}
		return shortfall(own, level)
	}
	switch {
	case r.Stopped != "":
		claim.Reason = "the run stopped early"
	case len(r.Leftovers) > 0:
		claim.Reason = "the run left the server changed"
	case obstacle(Must) != "":
		claim.Reason = obstacle(Must)
	case !slices.ContainsFunc(own, func(c *Check) bool { return c.Status == Passed }):
		claim.Reason = shortfall(own, Should)
	case obstacle(Should) != "":
		claim.Standing, claim.Reason = Conformant, obstacle(Should)
	default:
		claim.Standing = Strict
	}
	return claim
}

// shortfall describes the checks that stand in the way of a level: Must for conformant, Should for strict.
func shortfall(checks []*Check, level Level) string {
	for _, kind := range []struct {
		statuses []Status
		words    string
	}{
		{[]Status{Failed, Warned}, " did not hold"},
		{[]Status{NotRun}, " did not run"},
		{[]Status{Excluded}, " did not run, by choice"},
	} {
		var ids []string
		for _, c := range checks {
			if slices.Contains(kind.statuses, c.Status) && c.bearsOn() == level {
				ids = append(ids, c.ID)
			}
		}
		if len(ids) > 0 {
			return words.Some(ids, 1) + kind.words
		}
	}
	return ""
}

// bearsOn is the level that a check which did not pass stands in the way of. A should
// that was never tried counts as a must, since its requests are evidence for the musts too.
func (c *Check) bearsOn() Level {
	if c.Broken() || c.BlockedBy != "" {
		return c.Level
	}
	return Must
}
