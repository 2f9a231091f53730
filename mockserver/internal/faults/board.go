package faults

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
)

const (
	// maxHeaders bounds the distinct header values whose counts a session keeps.
	maxHeaders     = 32
	maxHeaderBytes = 512
)

// armed is a rule with its counts.
type armed struct {
	config.FaultRule
	fault        *kit.Fault
	seen, struck atomic.Int64
}

func arm(rules []config.FaultRule) []*armed {
	return lists.Map(rules, func(rule config.FaultRule) *armed {
		return &armed{FaultRule: rule, fault: &Catalogue()[find(rule.Name)]}
	})
}

func (a *armed) covers(r *http.Request) bool {
	return (a.Endpoint == "" || a.Endpoint == rest.Resolve(r.Method, r.URL.EscapedPath()).Endpoint) && a.fault.Applies(r)
}

// take counts a request against the rule's rate and times, and reports whether the fault is to act on it.
func (a *armed) take(seed uint64) bool {
	if a.Rate != nil {
		draw := fnv.New64a()
		fmt.Fprint(draw, a.Name, a.seen.Add(1))
		if rand.New(rand.NewPCG(seed, draw.Sum64())).Float64() >= *a.Rate {
			return false
		}
	}
	return a.Times == nil || a.struck.Add(1) <= int64(*a.Times)
}

// Board holds the faults of one session. Call Set first.
type Board struct {
	rules  atomic.Pointer[[]*armed]
	memory sync.Map

	mu sync.Mutex
	// byHeader keeps counts for each header value, so that a client's retries count as the next requests.
	byHeader map[string][]*armed
}

// Set replaces the session's rules with ones that Check has passed.
func (b *Board) Set(rules []config.FaultRule) { b.rules.Store(new(arm(rules))) }

func (b *Board) armed() []*armed { return *b.rules.Load() }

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

// ActsOnJSONRPC reports whether the session has a fault for that protocol.
func (b *Board) ActsOnJSONRPC() bool {
	return slices.ContainsFunc(b.armed(), func(a *armed) bool { return a.fault.Protocol == kit.JSONRPC })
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
		inner := next
		next = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !rule.covers(r) || !rule.take(seed) {
				inner.ServeHTTP(w, r)
				return
			}
			note(rule.Name)
			rule.fault.Do(w, &kit.Call{Request: r, Next: inner, Memory: &b.memory})
		})
	}
	return next, nil
}
