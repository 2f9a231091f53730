// Package transport carries a run's requests: in turn or at once, at a pace that the server
// takes, again where that may help, and no longer once the server has hung or gone.
package transport

import (
	"context"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// Options say how patient a run is.
type Options struct {
	// Timeout limits a read; SlowTimeout limits every other effect.
	Timeout, SlowTimeout time.Duration
	Concurrency          int
	// Rate is requests per second, or 0 for no limit.
	Rate        float64
	RetryBudget time.Duration
	// Wait is how long the first request is repeated for a server that is starting.
	Wait time.Duration
	// Credentials is set when the user gave any.
	Credentials bool
	Progress    func(sent int, doing string)
}

// Connection makes single exchanges with a target.
type Connection interface {
	// Describe fills in x.Request and x.Curl, without secrets, and sends nothing.
	Describe(req *engine.Request, x *reports.Exchange)
	// Exchange sends the request and fills in x.Response, x.Trouble or both.
	Exchange(ctx context.Context, req *engine.Request, timeout time.Duration, x *reports.Exchange)
	// Down says why the target as a whole no longer answers, or is nil when it does.
	// It is asked after an exchange has timed out, broken, or met a gateway error or a 401.
	Down(ctx context.Context, timeout time.Duration) error
}
