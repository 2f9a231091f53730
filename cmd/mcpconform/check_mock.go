package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// useMock makes the built-in mock the target, with whatever authorization its faults need in order to act.
func useMock(ctx context.Context, c *suite.Config, faults []string) error {
	options := mockserver.Options{Instant: true, Faults: faults}
	chosen := faultsNamed(faults)
	c.OAuth = c.OAuth || slices.ContainsFunc(chosen, func(f *mockserver.Fault) bool { return strings.HasPrefix(f.Name, "rpc-oauth-") })
	if !c.OAuth && slices.ContainsFunc(chosen, func(f *mockserver.Fault) bool {
		return f.Protocol == string(reports.Context) && f.Theme == "Authorization"
	}) {
		c.Token = cmp.Or(c.Token, rand.Text())
		options.Token = c.Token
	}
	options.OAuth, options.SkipConsent = c.OAuth, c.OAuth
	server, err := mockserver.New(options)
	if err != nil {
		return err
	}
	c.Handler, c.Browse = server, func(url string) error { return mockserver.Browse(ctx, url) }
	c.OtherAudienceToken = server.TokenFor("https://other.invalid/mcp")
	return nil
}

func faultsNamed(typed []string) []*mockserver.Fault {
	return lists.Where(mockserver.Faults(), func(f *mockserver.Fault) bool {
		return slices.ContainsFunc(typed, func(rule string) bool {
			name, _, _ := strings.Cut(rule, ":")
			return strings.EqualFold(f.Name, name)
		})
	})
}

func aimAtMock(c *suite.Config, faults []string) error {
	if c.OAuth {
		c.Protocol = cmp.Or(c.Protocol, reports.Context)
	}
	for _, fault := range faultsNamed(faults) {
		// A fault of the other protocol would never act, and the run would pass.
		protocol := reports.Protocol(fault.Protocol)
		if c.Protocol = cmp.Or(c.Protocol, protocol); c.Protocol != protocol {
			return fmt.Errorf("the fault %s belongs to the %s, which this run does not check", fault.Name, protocol.Title())
		}
	}
	if len(c.Allow) == 0 {
		c.Allow = []string{"all"}
	}
	if c.Protocol != reports.Context {
		return nil
	}
	c.URL = "/mcp"
	if len(c.Tools) == 0 {
		c.Tools = map[string]map[string]any{"calculator": {"expression": "2 + 2"}}
	}
	return nil
}
