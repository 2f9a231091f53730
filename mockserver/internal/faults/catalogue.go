// Package faults is the catalogue of what the mock can do on purpose, and decides which faults act on which requests.
// The same entries prove each check of the suite, and let a client's developer see what a real server may do.
package faults

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults/rest"
	server "github.com/mcpconform/mcpconform/mockserver/internal/rest"
)

const maxRules = 100

// Catalogue returns every fault, theme by theme, those of the REST protocol first.
var Catalogue = sync.OnceValue(func() []kit.Fault { return slices.Concat(rest.Faults(), jsonrpc.Faults()) })

// find returns the place of a fault in the catalogue, or -1.
func find(name string) int {
	return slices.IndexFunc(Catalogue(), func(f kit.Fault) bool { return f.Name == name })
}

// Parse reads rules such as "NAME:times=2:endpoint=models.list, OTHER:rate=0.1".
func Parse(texts ...string) ([]config.FaultRule, error) {
	var rules []config.FaultRule
	for _, spec := range slices.Concat(lists.Map(texts, func(text string) []string { return strings.Split(text, ",") })...) {
		words := strings.Split(strings.TrimSpace(spec), ":")
		rule := config.FaultRule{Name: words[0]}
		for _, option := range words[1:] {
			var err error
			switch key, value, _ := strings.Cut(option, "="); key {
			case "times":
				rule.Times = new(int)
				*rule.Times, err = strconv.Atoi(value)
			case "rate":
				rule.Rate = new(float64)
				*rule.Rate, err = strconv.ParseFloat(value, 64)
			case "endpoint":
				rule.Endpoint = value
			default:
				err = strconv.ErrSyntax
			}
			if err != nil {
				return nil, fmt.Errorf("%.40q is not times=N, rate=FRACTION or endpoint=ID", option)
			}
		}
		rules = append(rules, rule)
	}
	return rules, Check(rules)
}

// Check refuses rules that name no fault, or could never act.
func Check(rules []config.FaultRule) error {
	if len(rules) > maxRules {
		return fmt.Errorf("%d faults are more than the limit of %d", len(rules), maxRules)
	}
	for _, rule := range rules {
		switch {
		case find(rule.Name) < 0:
			return fmt.Errorf("there is no fault %.60q; `mcpconform faults` lists them", rule.Name)
		case rule.Times != nil && *rule.Times < 1:
			return fmt.Errorf("%s: times must be 1 or more", rule.Name)
		case rule.Rate != nil && !(*rule.Rate >= 0 && *rule.Rate <= 1):
			return fmt.Errorf("%s: rate must be from 0 to 1", rule.Name)
		}
		if err := server.CheckEndpointID(rule.Endpoint); err != nil {
			return fmt.Errorf("%s: %w", rule.Name, err)
		}
	}
	return nil
}
