// Package suite checks a server for conformance to the REST Model Control
// Protocol or the JSON-RPC Model Context Protocol.
//
// Test runs the checks as subtests, Describe adds them to a Ginkgo suite, and
// Run returns the report:
//
//	func TestConformance(t *testing.T) {
//		suite.Test(t, suite.Config{Handler: server.New(), Allow: []string{"all"}})
//	}
package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/content"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/checks"
	"github.com/mcpconform/mcpconform/suite/internal/media"
	"github.com/mcpconform/mcpconform/suite/internal/rest"
)

// Run checks a server. It is safe to call concurrently. An error means that there
// is no verdict: the configuration is wrong, or no server is there. When ctx ends,
// the server is put back as it was and the report is incomplete.
func Run(ctx context.Context, config Config) (*reports.Report, error) {
	run, err := probe(ctx, &config, false)
	if err != nil {
		return nil, err
	}
	return conclude(run, &config)
}

func conclude(run *engine.Run, config *Config) (*reports.Report, error) {
	report := run.Report(Version())
	again := func(edited *reports.Report) (*reports.Report, error) { return replay(run.Protocol, edited, run) }
	if config.Stdio != "" || config.Start != "" {
		if err := content.MaskErrors(report, again, secretsOf(config).Output); err != nil {
			return nil, err
		}
	}
	if !config.KeepContent {
		if err := content.Replace(report, again); err != nil {
			return nil, err
		}
	}
	if config.Baseline != nil {
		config.Baseline.Apply(report)
	}
	return report, nil
}

// DryRun makes a run's reads, which it needs to know the rest, and only lists what it would send besides.
func DryRun(ctx context.Context, config Config) (sent, planned []reports.Exchange, err error) {
	run, err := probe(ctx, &config, true)
	if err != nil {
		return nil, nil, err
	}
	return run.Sent(), run.Planned(), nil
}

// Detect returns the configuration's protocol. If it names none, a few reads find that out.
func Detect(ctx context.Context, config Config) (reports.Protocol, error) {
	if config.Protocol != "" || config.Stdio != "" || config.OAuth {
		return cmp.Or(config.Protocol, reports.Context), nil
	}
	config.Protocol, config.Allow, config.Only, config.Skip = reports.Control, nil, []string{"server.info"}, nil
	_, err := probe(ctx, &config, false)
	if _, other := errors.AsType[*rest.OtherProtocolError](err); other {
		return reports.Context, nil
	}
	return reports.Control, err
}

func protocolNamed(name reports.Protocol) (*engine.Protocol, error) {
	switch name {
	case reports.Control:
		return rest.Protocol(), nil
	case reports.Context:
		return checks.Protocol(), nil
	}
	return nil, fmt.Errorf("the protocol %q is neither control nor context", name)
}

// Check describes one requirement that the suite judges.
type Check struct {
	ID       string           `json:"id"`
	Protocol reports.Protocol `json:"protocol"`
	Level    reports.Level    `json:"level"`
	Section  string           `json:"section"`
	Profile  string           `json:"profile"`
	Endpoint string           `json:"endpoint,omitempty"`
	// Allow is what the check needs beyond reading, as --allow spells it.
	Allow       string `json:"allow,omitempty"`
	Requirement string `json:"requirement"`
	Reason      string `json:"reason,omitempty"`
	Source      string `json:"source"`
}

// Matches reports whether a pattern, as in Config.Only, selects the check.
func (c Check) Matches(pattern string) bool { return engine.Matches(pattern, c.ID) }

// Checks lists a protocol's checks, section by section. It is empty for an unknown protocol.
func Checks(name reports.Protocol) []Check {
	protocol, err := protocolNamed(name)
	if err != nil {
		return nil
	}
	var checks []Check
	for i := range protocol.Checks {
		c := &protocol.Checks[i]
		checks = append(checks, Check{
			ID: c.ID, Protocol: name, Level: c.Level, Section: c.Section, Profile: c.Profile, Endpoint: c.Endpoint,
			Allow: c.Effect().String(), Requirement: c.Requirement, Reason: c.Reason, Source: protocol.Source(c, ""),
		})
	}
	return checks
}

// SampleAudio is the WAV file that speech models are sent.
func SampleAudio() []byte { return slices.Clone(media.SampleWAV()) }

// version is set by the linker in a release.
var version string

// Version is the release, or else what the Go toolchain recorded of this module.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		modules := append([]*debug.Module{&info.Main}, info.Deps...)
		i := slices.IndexFunc(modules, func(m *debug.Module) bool { return m.Path == "github.com/mcpconform/mcpconform" })
		if i >= 0 && modules[i].Version != "" && modules[i].Version != "(devel)" {
			return modules[i].Version
		}
	}
	return cmp.Or(version, "devel")
}
