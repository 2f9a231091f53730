package suite

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// choice is what a test runner's filters make of a check.
type choice int

const (
	selected choice = iota
	// unfocused is as if Only left it out: a selected rule of the wire still judges its requests.
	unfocused
	// skipped is as if Skip named it: an effect that only skipped checks need is not used.
	skipped
)

// runFiltered is Run, narrowed further by a test runner's filters.
func runFiltered(ctx context.Context, config Config, protocol *engine.Protocol, filter func(*engine.Check) choice) (*reports.Report, error) {
	own := config.settings()
	if err := engine.Validate(protocol, own); err != nil {
		return nil, err
	}
	ids := map[choice][]string{}
	for i := range protocol.Checks {
		c := &protocol.Checks[i]
		chosen := filter(c)
		if chosen == selected && len(own.Only) > 0 && !slices.ContainsFunc(own.Only, Check{ID: c.ID}.Matches) {
			continue
		}
		ids[chosen] = append(ids[chosen], c.ID)
	}
	if len(ids[selected]) == 0 {
		return nil, errors.New("the filters leave no check of the " + protocol.Name.Title() + " to run")
	}
	if len(ids[unfocused]) > 0 {
		config.Only = ids[selected]
	}
	config.Protocol, config.Skip = protocol.Name, slices.Concat(config.Skip, ids[skipped])
	return Run(ctx, config)
}
