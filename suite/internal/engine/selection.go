package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
)

// Effect is a set of things that a probe does beyond reading.
type Effect uint8

// The effects that --allow names.
const (
	Read      Effect = 0
	Inference Effect = 1 << (iota - 1)
	State
	Tools
	allEffects = Inference | State | Tools
)

var effectNames = []string{"inference", "state", "tools"}

// String spells the set as --allow does.
func (e Effect) String() string {
	var names []string
	for i, name := range effectNames {
		if e&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// selection is which checks the user wants and what their probes may do.
type selection struct {
	reports.Settings
	allowed Effect
	// inUse leaves out an effect when the user skipped every check that needs it.
	inUse Effect
}

func newSelection(p *Protocol, settings reports.Settings) (selection, error) {
	s := selection{Settings: settings}
	for _, name := range settings.Allow {
		switch i := slices.Index(effectNames, name); {
		case i >= 0:
			s.allowed |= 1 << i
		case name == "all":
			s.allowed = allEffects
		case name != "none":
			return s, fmt.Errorf("--allow %q: use all, none, or any of inference, state and tools", name)
		case len(settings.Allow) > 1:
			return s, errors.New("--allow none cannot be combined with anything else")
		}
	}
	for _, pattern := range slices.Concat(s.Only, s.Skip) {
		if !slices.ContainsFunc(p.Checks, func(c Check) bool { return Matches(pattern, c.ID) }) {
			return s, fmt.Errorf("%q matches no check of the %s; `mcpconform list` shows their ids", pattern, p.Name.Title())
		}
	}
	if !slices.ContainsFunc(p.Checks, func(c Check) bool { return s.exclusion(&c) == "" }) {
		return s, errors.New("--only, --skip and --allow leave no check to run")
	}
	var needed, skipped Effect
	for i := range p.Checks {
		if c := &p.Checks[i]; matchesAny(s.Skip, c.ID) {
			skipped |= c.Effect()
		} else {
			needed |= c.Effect()
		}
	}
	s.inUse = s.allowed &^ (skipped &^ needed)
	return s, nil
}

// Validate reports whether the settings make sense for the protocol.
func Validate(p *Protocol, settings reports.Settings) error {
	_, err := newSelection(p, settings)
	return err
}

// Matches reports whether a pattern selects an id: a glob, or the id's first dotted parts.
func Matches(pattern, id string) bool {
	whole, _ := path.Match(pattern, id)
	prefix, _ := path.Match(pattern+".*", id)
	return whole || prefix
}

func matchesAny(patterns []string, id string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool { return Matches(p, id) })
}

// exclusion says how the user left a check out, or is empty.
func (s selection) exclusion(c *Check) string {
	switch {
	case matchesAny(s.Skip, c.ID):
		return "left out by --skip"
	case len(s.Only) > 0 && !matchesAny(s.Only, c.ID):
		return "left out by --only"
	case len(s.Allow) > 0 && s.forbidden(c) != 0:
		return "left out by --allow: it needs " + c.Effect().String()
	}
	return ""
}

func (s selection) forbidden(c *Check) Effect { return c.Effect() &^ s.allowed }

func (s selection) allows(e Effect) bool { return e&^s.inUse == 0 }
