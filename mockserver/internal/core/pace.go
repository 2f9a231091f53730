package core

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// Pace gives the waits of one request.
type Pace struct {
	latencyMs, firstTokenMs, tokensPerSecond, jitter float64
	random                                           rand.PCG
}

// typing is the default pace: answers come at once, and a person sees a stream type.
var typing = Pace{firstTokenMs: 300, tokensPerSecond: 30}

// Pace returns the pace of a request to a model, or with nil of any other request.
// The request's timing wins over the session's, the model's, the server's and the file's.
// An instant server keeps only the first two.
func (s *Session) Pace(model *Model, request config.Timing, seed uint64) Pace {
	now := s.current()
	timing, pace := request.Over(now.settings.Timing), Pace{}
	if !s.service.Instant {
		if model != nil {
			timing = timing.Over(model.Timing)
		}
		timing, pace = timing.Over(s.service.Timing).Over(now.view.timing), typing
	}
	set := func(field, value *float64) {
		if value != nil {
			*field = *value
		}
	}
	set(&pace.latencyMs, timing.LatencyMs)
	set(&pace.firstTokenMs, timing.FirstTokenMs)
	set(&pace.tokensPerSecond, timing.TokensPerSecond)
	set(&pace.jitter, timing.Jitter)
	if pace.jitter > 0 && (model != nil || pace.latencyMs > 0) {
		pace.random.Seed(seed, s.jittered.Add(1))
	}
	return pace
}

// Latency is the wait before the answer starts.
func (p *Pace) Latency() time.Duration { return p.vary(p.latencyMs) }

// FirstToken is the wait between a stream's headers and its first token.
func (p *Pace) FirstToken() time.Duration { return p.vary(p.firstTokenMs) }

// NextToken is the wait between two tokens.
func (p *Pace) NextToken() time.Duration {
	if p.tokensPerSecond == 0 {
		return 0
	}
	return p.vary(min(1000/p.tokensPerSecond, float64(time.Hour.Milliseconds())))
}

func (p *Pace) vary(ms float64) time.Duration {
	if ms == 0 {
		return 0
	}
	spread := float64(p.random.Uint64()>>11)/(1<<52) - 1
	return time.Duration(ms * (1 + p.jitter*spread) * float64(time.Millisecond))
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	if wait <= 0 {
		return nil
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
