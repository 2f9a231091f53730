// Package inject decides which faults act on which requests.
package inject

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
)

const (
	maxRules = 100
	// maxHeaders bounds the distinct header values whose counts a session keeps.
	maxHeaders     = 32
	maxHeaderBytes = 512
)

// Parse reads rules such as "NAME:times=2:endpoint=models.list, OTHER:rate=0.1".
func Parse(text string) ([]config.FaultRule, error) {
	var rules []config.FaultRule
	for spec := range strings.SplitSeq(text, ",") {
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
		_, found := faults.Lookup(rule.Name)
		switch {
		case !found:
			return fmt.Errorf("there is no fault %.60q; `mcpconform faults` lists them", rule.Name)
		case rule.Times != nil && *rule.Times < 1:
			return fmt.Errorf("%s: times must be 1 or more", rule.Name)
		case rule.Rate != nil && !(*rule.Rate >= 0 && *rule.Rate <= 1):
			return fmt.Errorf("%s: rate must be from 0 to 1", rule.Name)
		case rule.Endpoint != "":
			if err := rest.CheckEndpointID(rule.Endpoint); err != nil {
				return fmt.Errorf("%s: %w", rule.Name, err)
			}
		}
	}
	return nil
}

// armed is a rule with its counts.
type armed struct {
	config.FaultRule
	fault        *faults.Fault
	seen, struck atomic.Int64
}

func arm(rules []config.FaultRule) []*armed {
	all := make([]*armed, len(rules))
	for i, rule := range rules {
		fault, _ := faults.Lookup(rule.Name)
		all[i] = &armed{FaultRule: rule, fault: fault}
	}
	return all
}

func (a *armed) strikes(r *http.Request, seed uint64) bool {
	if a.Endpoint != "" && a.Endpoint != rest.EndpointID(r.Method, r.URL.EscapedPath()) || !a.fault.Applies(r) {
		return false
	}
	if a.Rate != nil {
		draw := fnv.New64a()
		fmt.Fprint(draw, a.Name, a.seen.Add(1))
		if rand.New(rand.NewPCG(seed, draw.Sum64())).Float64() >= *a.Rate {
			return false
		}
	}
	return a.Times == nil || a.struck.Add(1) <= int64(*a.Times)
}

// Board holds the faults of one session. The zero value has none.
type Board struct {
	rules  atomic.Pointer[[]*armed]
	memory faults.Memory

	mu sync.Mutex
	// byHeader keeps counts for each header value, so that a client's retries count as the next requests.
	byHeader map[string][]*armed
}

// Set replaces the session's rules with ones that Check has passed.
func (b *Board) Set(rules []config.FaultRule) { b.rules.Store(new(arm(rules))) }

func (b *Board) armed() []*armed {
	if rules := b.rules.Load(); rules != nil {
		return *rules
	}
	return nil
}

// Rules returns the session's rules that are not spent, each with the times that it has left.
func (b *Board) Rules() []config.FaultRule {
	rules := []config.FaultRule{}
	for _, a := range b.armed() {
		rule := a.FaultRule
		if rule.Times != nil {
			if rule.Times = new(*rule.Times - int(a.struck.Load())); *rule.Times <= 0 {
				continue
			}
		}
		rules = append(rules, rule)
	}
	return rules
}

func (b *Board) headerRules(header string) ([]*armed, error) {
	if len(header) > maxHeaderBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxHeaderBytes)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if known, found := b.byHeader[header]; found {
		return known, nil
	}
	rules, err := Parse(header)
	if err != nil {
		return nil, err
	}
	all := arm(rules)
	if slices.ContainsFunc(rules, func(rule config.FaultRule) bool { return rule.Times != nil || rule.Rate != nil }) {
		if b.byHeader == nil || len(b.byHeader) == maxHeaders {
			b.byHeader = map[string][]*armed{}
		}
		b.byHeader[header] = all
	}
	return all, nil
}

// Idle reports whether the session has no faults of its own.
func (b *Board) Idle() bool { return len(b.armed()) == 0 }

// Armed reports whether the session has a fault for that protocol.
func (b *Board) Armed(protocol faults.Protocol) bool {
	return slices.ContainsFunc(b.armed(), func(a *armed) bool { return a.fault.Protocol == protocol })
}

// Wrap returns next behind the session's faults, and inside them those of a request's header.
// Each tells note of itself as it acts; one that an outer fault pre-empts is not counted.
func (b *Board) Wrap(next http.Handler, header string, seed uint64, note func(name string)) (http.Handler, error) {
	rules := b.armed()
	if header != "" {
		own, err := b.headerRules(header)
		if err != nil {
			return nil, err
		}
		rules = slices.Concat(rules, own)
	}
	for _, rule := range slices.Backward(rules) {
		inner, faulty := next, rule.fault.Wrap(next, &b.memory)
		next = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !rule.strikes(r, seed) {
				inner.ServeHTTP(w, r)
				return
			}
			note(rule.Name)
			faulty.ServeHTTP(w, r)
		})
	}
	return next, nil
}
