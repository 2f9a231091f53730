package core

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// Pace gives the waits of one request.
type Pace struct {
	timing config.Timing
	random rand.PCG
}

var (
	// typing is the default: answers come at once, and a person sees a stream type.
	typing  = config.Timing{FirstTokenMs: new(300.0), TokensPerSecond: new(30.0)}
	noWaits = config.Timing{LatencyMs: new(0.0), FirstTokenMs: new(0.0), TokensPerSecond: new(0.0), Jitter: new(0.0)}
)

// AwaitLatency waits until a model may answer, or with nil anything else, and returns the pace of the answer.
// The request's timing wins over the session's, the model's, the server's and the file's.
// An instant server keeps only the first two.
func (r Request) AwaitLatency(ctx context.Context, model *config.Model) (Pace, error) {
	timing, service := r.timing.Over(r.OwnTiming), r.session.service
	if !service.Instant {
		if model != nil {
			timing = timing.Over(model.Timing)
		}
		timing = timing.Over(service.Timing).Over(r.Catalog.timing).Over(typing)
	}
	pace := Pace{timing: timing.Over(noWaits)}
	if *pace.timing.Jitter > 0 && (model != nil || *pace.timing.LatencyMs > 0) {
		pace.random.Seed(r.Seed, r.session.jittered.Add(1))
	}
	err := Sleep(ctx, pace.vary(*pace.timing.LatencyMs))
	return pace, err
}

// FirstToken is the wait between a stream's headers and its first token.
func (p *Pace) FirstToken() time.Duration { return p.vary(*p.timing.FirstTokenMs) }

// NextToken is the wait between two tokens.
func (p *Pace) NextToken() time.Duration {
	if *p.timing.TokensPerSecond == 0 {
		return 0
	}
	return p.vary(min(1000 / *p.timing.TokensPerSecond, float64(time.Hour.Milliseconds())))
}

func (p *Pace) vary(ms float64) time.Duration {
	spread := float64(p.random.Uint64()>>11)/(1<<52) - 1
	return time.Duration(ms * (1 + *p.timing.Jitter*spread) * float64(time.Millisecond))
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	if wait <= 0 {
		return nil
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
